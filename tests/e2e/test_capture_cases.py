"""Each case in ../shared/cases that has a warning, error or symptom gives the same findings from
its capture. Skipped where that folder is absent."""
import base64
import contextlib
import json
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from capture_support import logged, replayed
from support import LAST_CHUNK, ROOT, Aborted, ProxyTest, chunk, request

CASES = ROOT.parent / "shared" / "cases"
DEFAULT_REQUEST = {"threadId": "t1", "runId": "r1", "messages": [], "tools": [], "context": [],
                   "forwardedProps": {}}


def request_of(name, case):
    headers = ["Content-Type: application/json", f"X-Request-Id: {name}",
               f"Accept: {case.get('accept', 'text/event-stream')}"]
    body = json.dumps(case.get("request", DEFAULT_REQUEST)).encode()
    return request("POST", case.get("path", "/agent"), headers, body)


def writes_of(case):
    """Each write, with the seconds before it."""
    for event in case.get("events", []):
        yield 0, f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
    for piece in case.get("chunks", []):
        data = piece["text"].encode() if "text" in piece else base64.b64decode(piece["base64"])
        yield piece.get("gapMs", 0) / 1000, data


def answer(agent, case):
    headers = case.get("headers", {"content-type": "text/event-stream"}) | {"connection": "close"}
    is_chunked = "content-length" not in headers
    if is_chunked:
        headers["transfer-encoding"] = "chunked"
    lines = [f"HTTP/1.1 {case.get('status', 200)} Case", *map(": ".join, headers.items()), "", ""]
    agent.send("\r\n".join(lines).encode())
    for gap, data in writes_of(case):
        time.sleep(gap)
        agent.send(chunk(data) if is_chunked and data else data)
    if is_chunked and case.get("end") != "reset":
        agent.send(LAST_CHUNK)
    agent.close()


def listen(client):
    with contextlib.suppress(Aborted, ConnectionError, ValueError):
        client.read_message()


@unittest.skipUnless(CASES.is_dir(), "there are no cases beside the checkout")
class Cases(ProxyTest):
    def test_captures_replay_to_the_logged_findings(self):
        self.start("--capture", str(self.folder()), "--max-threads", "0", "--log-repeats", "100000")
        cases = {str(path.relative_to(CASES)): json.loads(path.read_bytes())
                 for path in sorted(CASES.glob("*/*.json"))}
        with ThreadPoolExecutor(2 * len(cases)) as pool:
            jobs = []
            for name, case in cases.items():
                client, agent, _, _ = self.forward(request_of(name, case))
                jobs += [pool.submit(listen, client), pool.submit(answer, agent, case)]
            for job in jobs:
                job.result()
        lines = [self.proxy.wait_for("exchange", requestId=name) for name in cases]
        faulty = [line for line in lines if line["errors"] or line["warnings"]
                  or line.get("symptoms")]
        self.assertTrue(faulty)
        for line in faulty:
            with self.subTest(line["requestId"]):
                skips = [skip["message"]
                         for skip in self.proxy.logged("skipped", requestId=line["requestId"])]
                self.assertEqual(replayed(line["capture"], skips=skips), logged(self.proxy, line))
        print(f"{len(faulty)} of {len(cases)} cases had a capture")


if __name__ == "__main__":
    unittest.main()
