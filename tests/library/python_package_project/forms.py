"""One broken run in every form of file, and the program that the package is compared with."""
import gzip
import json
import os
from pathlib import Path

PROGRAM = [os.environ["AGUI_TEST_BINARY"], "check"]

JSONL = Path("streams/broken.jsonl").read_bytes()
EVENTS = [json.loads(line) for line in JSONL.splitlines()]
SSE = "".join(f"data: {json.dumps(event)}\n\n" for event in EVENTS)
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
INPUT = {"threadId": "t1", "runId": "r1", "state": {}, "messages": [], "tools": [], "context": [],
         "forwardedProps": {}}
A2UI = [
    {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "shop"}},
    {"version": "v0.9", "updateComponents": {
        "surfaceId": "s", "components": [{"id": "root", "component": "Price"}]}},
]
A2UI_CATALOG = {"catalogId": "shop", "components": {"Price": {
    "type": "object", "properties": {"amount": {"type": "number"}}, "required": ["amount"]}}}


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def har():
    def headers(content_type):
        return [{"name": "Content-Type", "value": content_type}]

    return json.dumps({"log": {"version": "1.2", "entries": [{
        "request": {"method": "POST", "url": "http://agent.test/agent",
                    "headers": headers("application/json"),
                    "postData": {"mimeType": "application/json", "text": json.dumps(INPUT)}},
        "response": {"status": 200, "headers": headers("text/event-stream"),
                     "content": {"mimeType": "text/event-stream", "size": len(SSE), "text": SSE}},
    }]}}, indent=1).encode()


# Each has a finding.
FORMS = {
    "jsonl": JSONL,
    "windows": b"\xef\xbb\xbf" + JSONL.replace(b"\n", b"\r\n\r\n"),
    "sse": SSE.encode(),
    "curl": HEAD + b"\r\n" + SSE.encode(),
    "curl-gzip": HEAD + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(SSE.encode()),
    "array": json.dumps(EVENTS, indent=1).encode(),
    "indented": "\n".join(json.dumps(event, indent=1) for event in EVENTS).encode(),
    "har": har(),
    "devtools": lines([
        {"kind": "header", "schemaVersion": 1, "redacted": []},
        {"kind": "request", "connId": "c", "tMs": 0, "method": "POST", "url": "/agent",
         "input": INPUT},
        *({"kind": "event", "connId": "c", "tMs": 1, "event": event} for event in EVENTS)]),
    "capture": Path("streams/capture-v1.json").read_bytes(),
    "a2ui": lines(A2UI[1:]),
}
UTF_16 = JSONL.decode().encode("utf-16")
