"""An agent may send its head before it has read the request."""
import gzip
import json
import time
import unittest

from capture_support import essence, logged, run_check
from support import FINISHED, RUN_INPUT, STARTED, STRAY, STREAM_HEAD, ProxyTest, run_request, sse

BAD_DELTA = {"type": "STATE_DELTA", "delta": [{"op": "remove", "path": "/absent"}]}
REQUEST = run_request(run_input={**RUN_INPUT, "state": {"present": 1}})
HELD_BACK = 10
SKIPS = 'agui_validation_skipped_total{reason="early_response"}'


class EarlyHead(ProxyTest):
    def begin(self, *flags, head=STREAM_HEAD, data=REQUEST):
        self.captures = self.folder()
        self.start("--capture", str(self.captures), *flags)
        self.client = self.proxy.connect(data[:-HELD_BACK])
        self.upstream = self.agent.accept()
        self.upstream.read(int(self.upstream.read_head().get("Content-Length")) - HELD_BACK)
        self.upstream.send(head)
        self.assertEqual(self.client.read_head().status, 200)

    def end_request(self):
        self.client.send(REQUEST[-HELD_BACK:])
        self.upstream.read(HELD_BACK)

    def send(self, data):
        self.pass_piece(self.client, self.upstream, data)

    def end_exchange(self):
        self.end_stream(self.client, self.upstream)
        self.client.close()
        return self.proxy.wait_for("exchange")

    def conclude(self):
        """The rules that were broken, which the capture must show too."""
        line = self.end_exchange()
        [capture] = self.captures.iterdir()
        self.replay = run_check(capture, "--json").stdout
        self.assertEqual(essence(json.loads(self.replay)["diagnostics"]), logged(self.proxy, line))
        return [finding["rule"] for finding in logged(self.proxy, line)]

    def test_a_request_that_ends_before_the_body_begins_is_judged(self):
        self.begin()
        self.end_request()
        self.send(sse(STARTED, BAD_DELTA, FINISHED))
        self.assertIn("AGUI302", self.conclude())
        self.assertEqual(self.proxy.logged("skipped"), [])

    def test_the_head_s_encoding_is_kept_meanwhile(self):
        self.begin(head=STREAM_HEAD[:-2] + b"Content-Encoding: gzip\r\n\r\n")
        self.end_request()
        self.send(gzip.compress(sse(STARTED, BAD_DELTA, FINISHED)))
        self.assertIn("AGUI302", self.conclude())

    def test_waiting_for_the_request_is_no_silence_of_the_agent(self):
        self.begin("--keepalive-window", "1")
        time.sleep(1.4)
        self.end_request()
        self.send(sse(STARTED, BAD_DELTA, FINISHED))
        self.assertNotIn("AGUI506", self.conclude())

    def assert_skipped(self):
        self.assertEqual([line["reason"] for line in self.proxy.logged("skipped")],
                         ["early_response"])
        self.assertEqual(self.proxy.metrics()[SKIPS], 1)
        for report in [self.proxy.admin("/report")[1], self.replay]:
            self.assertIn("the response began before the request had ended", report)

    def test_a_request_that_the_body_overtakes_is_skipped(self):
        self.begin()
        self.send(sse(STARTED))
        self.end_request()
        self.send(sse(BAD_DELTA, STRAY, FINISHED))
        self.assertNotIn("AGUI302", self.conclude())
        self.assert_skipped()

    def test_a_request_that_never_ends_is_skipped(self):
        self.begin()
        self.send(sse(STARTED, STRAY, FINISHED))
        self.conclude()
        self.assert_skipped()

    def test_so_is_one_whose_response_does_not_look_like_a_run(self):
        as_text = STREAM_HEAD.replace(b"text/event-stream", b"text/plain")
        for head, body in [(STREAM_HEAD, b""), (STREAM_HEAD, sse({"error": "x"})),
                           (as_text, sse(STARTED, FINISHED))]:
            with self.subTest(head=head, body=body):
                self.begin(head=head)
                if body:
                    self.send(body)
                self.end_exchange()
                self.assertEqual(self.proxy.metrics()[SKIPS], 1)

    def test_other_traffic_counts_no_skip(self):
        self.begin(data=run_request(run_input={"model": "m", "messages": [], "stream": True}))
        self.send(sse({"choices": []}))
        self.assertEqual(self.end_exchange()["reason"], "not_ag_ui")
        self.assertEqual(self.proxy.metrics()[SKIPS], 0)


if __name__ == "__main__":
    unittest.main()
