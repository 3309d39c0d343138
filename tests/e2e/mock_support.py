"""Runs `agui-proxy mock` on a free loopback port, and writes captures for it."""
import base64
import json
import re
import signal
import socket
import subprocess
import tempfile

from support import BINARY, PATIENCE, Peer, environment, request, without_loader_remarks


class Mock:
    """It must exit with 0, having warned of what `warnings` matches and of nothing else."""

    def __init__(self, test, *arguments, speed=0, warnings=""):
        self.test, self.warnings = test, warnings
        self.errors = test.enterContext(tempfile.TemporaryFile("w+"))
        self.process = subprocess.Popen(
            [BINARY, "mock", *map(str, arguments), "--listen", "127.0.0.1:0", f"--speed={speed}"],
            stdout=subprocess.PIPE, stderr=self.errors, text=True, env=environment())
        test.addCleanup(self.stop)
        self.notes = ""
        for line in self.process.stdout:
            if found := re.search(r"listens on (http://127.0.0.1:(\d+))", line):
                self.url, self.port = found[1], int(found[2])
                break
            self.notes += line

    def send(self, data):
        peer = Peer(socket.create_connection(("127.0.0.1", self.port), PATIENCE))
        self.test.addCleanup(peer.close)
        peer.send(data)
        return peer

    def post(self, body, target="/agent", headers=()):
        return self.send(request("POST", target, headers, json.dumps(body).encode()))

    def ask(self, *arguments, **options):
        return self.post(*arguments, **options).read_message()

    def next_line(self):
        return self.process.stdout.readline().rstrip("\n")

    def stop(self):
        if self.process.stdout.closed:
            return
        self.process.send_signal(signal.SIGTERM)
        try:
            status = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()
        self.errors.seek(0)
        errors = without_loader_remarks(self.errors.read())
        self.test.assertEqual(status, 0, errors)
        self.test.assertRegex(errors, rf"(?s)\A{self.warnings}\Z")


def run_input(*said, thread="t1", run="r1", **more):
    """Each of `said` is a message, or the text of a user's."""
    messages = [{"role": "user", "content": item} if isinstance(item, str) else item
                for item in said]
    return {"threadId": thread, "runId": run, **more,
            "messages": [{"id": f"{thread}.{n}", **item} for n, item in enumerate(messages)]}


def capture(body, *reads, path="/agent", status=200, headers=None, ending="complete", cut=False,
            has_length=False, time="2026-01-01T12:00:00.000Z", gap_ms=0):
    """The text of a capture. With no status, it has no response."""
    response = status and {
        "status": status, "headers": {"content-type": "text/event-stream", **(headers or {})},
        "hasContentLength": has_length, "began": {"atMs": 1}, "cut": cut,
        "reads": [{"atMs": 1 + n * gap_ms, "base64": base64.b64encode(data).decode()}
                  for n, data in enumerate(reads, 1)]}
    return json.dumps({
        "format": "agui-proxy-capture", "version": 1, "exchange": {"time": time}, "settings": {},
        "request": {"method": "POST", "path": path, "headers": {"content-type": "application/json"},
                    "body": {"text": json.dumps(body)}, "cut": False, "sent": {"atMs": 0}},
        "response": response, "ending": {"kind": ending, "atMs": 1 + len(reads) * gap_ms}})
