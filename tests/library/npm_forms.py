"""One broken run in every form of file that `check` reads, and files that it refuses."""
import gzip
import json

import npm_installing  # noqa: F401 (it puts the modules below on the path)
from captures import capture, frame
from check_support import BROKEN, jsonl
from support import RUN_INPUT, STREAM_HEAD, sse
from test_check_files import (BOM, GZIP_HEAD, HEADER, asked, crlf, har, har_entry, in_chunks,
                              indented, seen, text_of)

SURFACE = {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": []}}

READABLE = {
    "plain.jsonl": jsonl(BROKEN),
    "windows.jsonl": BOM + crlf(jsonl(BROKEN)) + b"\r\n",
    "z\u00fcrich.sse": sse(*BROKEN),
    "array.json": indented(BROKEN),
    "indented.json": b"\n".join(map(indented, BROKEN)),
    "chunked.http": STREAM_HEAD + in_chunks(sse(*BROKEN)),
    "gzip.http": GZIP_HEAD + gzip.compress(sse(*BROKEN)),
    "session.har": indented(har(har_entry(text_of(*BROKEN)), har_entry({}))),
    "devtools.agui.jsonl": jsonl([HEADER, asked("a"), *seen("a", BROKEN)]),
    "capture.json": json.dumps(capture([*map(frame, BROKEN)], RUN_INPUT)).encode(),
    "a2ui.json": indented({"messages": [SURFACE]}),
}
REFUSED = {
    "utf16.jsonl": jsonl(BROKEN).decode().encode("utf-16"),
    "cut.json": indented(BROKEN)[:-20],
    "packed.jsonl": gzip.compress(jsonl(BROKEN)),
}
