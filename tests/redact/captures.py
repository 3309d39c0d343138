"""Builds captures by hand, and runs the commands that read them."""
import base64
import json
import os
import subprocess

BINARY = os.environ["AGUI_TEST_BINARY"]
SSE = "text/event-stream"
RUN = {"threadId": "t1", "runId": "r1"}


def bytes_member(data):
    return {"base64": base64.b64encode(data).decode()}


def bytes_of(holder):
    return holder["text"].encode() if "text" in holder else base64.b64decode(holder["base64"])


def frame(event):
    text = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
    return f"data: {text}\n\n".encode()


def capture(reads, request=RUN | {"messages": []}, status=200, headers=(), request_headers=()):
    """A read is bytes, or a moment with them. A request is bytes or JSON."""
    body = request if isinstance(request, bytes) else json.dumps(request).encode()
    reads = [{"atMs": 1, **bytes_member(read)} if isinstance(read, bytes) else read
             for read in reads]
    return {
        "format": "agui-proxy-capture", "version": 1, "settings": {},
        "request": {"method": "POST", "path": "/agent", "body": bytes_member(body), "cut": False,
                    "headers": {"content-type": "application/json", "accept": SSE,
                                **dict(request_headers)},
                    "sent": {"atMs": 0}},
        "response": {"status": status, "headers": {"content-type": SSE, **dict(headers)},
                     "hasContentLength": False, "began": {"atMs": 0}, "reads": reads, "cut": False},
        "ending": {"kind": "complete", "atMs": reads[-1]["atMs"] if reads else 1},
    }


def response_of(capture):
    return b"".join(map(bytes_of, capture["response"]["reads"]))


def run(*arguments, given):
    data = given if isinstance(given, bytes) else json.dumps(given).encode()
    return subprocess.run([BINARY, *arguments], input=data, capture_output=True, timeout=120)


def redact(capture):
    """The redacted capture, and the warnings."""
    result = run("redact", "-", given=capture)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout), result.stderr.decode()


def findings(capture):
    result = run("check", "-", "--json", given=capture)
    found = json.loads(result.stdout)["diagnostics"] if result.stdout else []
    assert result.stdout or b"capture is" not in result.stderr, result.stderr
    return [(each["rule"], each["severity"], each.get("eventIndex"), each.get("pointer"))
            for each in found]
