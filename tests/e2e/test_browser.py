"""What a browser would block is found alike by the proxy, in its capture and in a HAR export."""
import json
import subprocess
import unittest
from pathlib import Path

from capture_support import logged, replayed
from support import BINARY, FINISHED, RUN_INPUT, STARTED, ProxyTest, request, sse

ORIGIN = "https://page.test"
ALLOWED = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "content-type"}
ASKS = {"Origin": ORIGIN, "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type,x-tenant"}
POSTS = {"Origin": ORIGIN, "Sec-Fetch-Site": "same-site", "Content-Type": "application/json",
         "Cookie": "session=secret", "Authorization": "Bearer secret",
         "X-Forwarded-For": "secret", "Forwarded": "for=secret"}
STREAM = {"Content-Type": "text/event-stream", "Set-Cookie": "session=secret"}
RUN = sse({**STARTED, "timestamp": 1}, FINISHED)
SNAKE_CASE = {"thread_id": "t1", "run_id": "r1", "messages": []}


def lines(headers):
    return [f"{name}: {value}" for name, value in headers.items()]


def har_headers(headers):
    return [{"name": name, "value": value} for name, value in headers.items()]


def har_entry(path, asked, answered):
    (method, headers, run_input), (status, answer_headers, answer) = asked, answered
    return {"request": {"method": method, "url": f"https://app.test{path}",
                        "headers": har_headers(headers),
                        "postData": {"text": json.dumps(run_input) if run_input else ""}},
            "response": {"status": status, "headers": har_headers(answer_headers),
                         "content": {"text": answer.decode()}}}


def har_of(*entries):
    return json.dumps({"log": {"entries": entries}})


OTHER_THREAD = {"threadId": "other", "runId": "other"}
HEALTHY = har_entry(
    "/agent", ("POST", {"Content-Type": "application/json"}, RUN_INPUT | OTHER_THREAD),
    (200, STREAM, sse(STARTED | OTHER_THREAD | {"timestamp": 1}, FINISHED | OTHER_THREAD)))


class Browser(ProxyTest):
    def assert_found_everywhere(self, rule, asked, answered):
        """`asked` is a method, headers and JSON; `answered` is a status, headers and bytes."""
        (method, headers, run_input), (status, answer_headers, answer) = asked, answered
        body = json.dumps(run_input) if run_input else ""
        self.start("--capture", str(self.folder()), "--off", "AGUI1901")
        client, agent, _, _ = self.forward(
            request(method, "/agent", [*lines(headers), "X-Request-Id: it"], body.encode()))
        head = [f"HTTP/1.1 {status} Any", *lines(answer_headers), f"Content-Length: {len(answer)}"]
        agent.send("\r\n".join([*head, "", ""]).encode() + answer)
        self.assertEqual(client.read_message()[1], answer)

        line = self.proxy.wait_for("exchange", requestId="it")
        findings = logged(self.proxy, line)
        self.assertEqual([each["rule"] for each in findings], [rule])
        self.assertEqual(sum(count for series, count in self.proxy.metrics().items()
                             if series.startswith("agui_findings_total") and rule in series), 1)
        self.assertEqual(replayed(line["capture"]), findings)
        self.assertNotIn("secret", Path(line["capture"]).read_text("ascii"))

        export = self.folder() / "export.har"
        export.write_text(har_of(har_entry("/agent", asked, answered), HEALTHY))
        self.assertEqual(replayed(export, "--off", "AGUI1901"), findings)

    def test_a_har_is_judged_only_for_the_preflights_of_its_runs(self):
        export = self.folder() / "export.har"
        ours, theirs = (har_entry(path, ("OPTIONS", ASKS, None), (200, ALLOWED, b""))
                        for path in ["/agent", "/collect"])
        for entries, count in [((theirs, HEALTHY, theirs), 0), ((HEALTHY, theirs, ours), 1)]:
            export.write_text(har_of(*entries))
            self.assertEqual(len(replayed(export, "--off", "AGUI1901")), count)

    def test_a_symptom_does_not_make_a_har_without_runs_pass(self):
        export = self.folder() / "export.har"
        export.write_text(har_of(har_entry("/agent", ("OPTIONS", ASKS, None), (200, ALLOWED, b""))))
        result = subprocess.run([BINARY, "check", export], capture_output=True, text=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn("AGUI2019", result.stdout)

    def test_a_preflight_that_leaves_out_a_header(self):
        self.assert_found_everywhere("AGUI2019", ("OPTIONS", ASKS, None), (200, ALLOWED, b""))

    def test_a_wildcard_for_a_run_with_cookies(self):
        self.assert_found_everywhere("AGUI2020", ("POST", POSTS, RUN_INPUT),
                                     (200, STREAM | ALLOWED, RUN))

    def test_a_refused_request_in_snake_case(self):
        json_type = {"Content-Type": "application/json"}
        self.assert_found_everywhere("AGUI2018", ("POST", json_type, SNAKE_CASE),
                                     (422, json_type, b"{}"))


if __name__ == "__main__":
    unittest.main()
