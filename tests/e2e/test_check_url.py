"""`check` on a live agent, which each test plays on loopback."""
import gzip
import json
import socket
import unittest
import uuid

from check_support import BROKEN, BROKEN_FINDINGS, HEALTHY, CheckTest, findings, message, run_of
from support import LAST_CHUNK, RUN_INPUT, STREAM_HEAD, Agent, chunk, sse


class UrlTest(CheckTest):
    def call(self, *flags, **options):
        """Returns the process and the agent's end, for a request with known ids."""
        agent = Agent(self)
        process = self.start(agent.url, "--request", self.save(RUN_INPUT), *flags, **options)
        peer = agent.accept()
        self.assertEqual(json.loads(peer.read_message()[1]), RUN_INPUT)
        return process, peer

    def found(self, process, status=1):
        return findings(json.loads(self.finish(process, status)[0]))

    def test_the_probe_is_a_sound_request_and_ignores_proxy_variables(self):
        agent, decoy = Agent(self), Agent(self)
        process = self.start(f"{agent.url}/run?key=secret", "--json",
                             env={"http_proxy": decoy.url, "ALL_PROXY": decoy.url, "no_proxy": ""})
        peer = agent.accept()
        head, body = peer.read_message()
        self.assertEqual(head.line, "POST /run?key=secret HTTP/1.1")
        self.assertEqual(head.get("Accept"), "text/event-stream, application/x-ndjson")
        self.assertEqual(head.get("Content-Type"), "application/json")
        sent = json.loads(body)
        ids = {key: str(uuid.UUID(sent.pop(key))) for key in ["threadId", "runId"]}
        self.assertEqual([item["role"] for item in sent.pop("messages")], ["user"])
        self.assertEqual(sent, {"state": {}, "tools": [], "context": [], "forwardedProps": {}})
        started, finished = (event | ids for event in run_of())
        answer = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m1", "delta": "Hello"}
        peer.send(STREAM_HEAD + chunk(sse(started, answer, finished)) + LAST_CHUNK)
        report = json.loads(self.finish(process, 0)[0])
        self.assertEqual((report["diagnostics"], report["target"]), ([], f"{agent.url}/run"))

    def test_headers_are_added_and_replace_ours(self):
        agent = Agent(self)
        self.start(agent.url, "--header", "Authorization: Bearer a,b", "--header=accept:*/*",
                   "--header", "X-Empty:")
        head = agent.accept().read_head()
        self.assertEqual([head.all(name) for name in ["Authorization", "Accept", "X-Empty"]],
                         [["Bearer a,b"], ["*/*"], [""]])

    def test_a_compressed_stream_after_an_interim_head(self):
        process, peer = self.call("--json")
        head = STREAM_HEAD.replace(b"\r\n\r\n", b"\r\nContent-Encoding: gzip\r\n\r\n")
        peer.send(b"HTTP/1.1 103 Early Hints\r\n\r\n" + head + chunk(gzip.compress(sse(*BROKEN)))
                  + LAST_CHUNK)
        self.assertEqual(self.found(process), BROKEN_FINDINGS)

    def test_a_silence_is_printed_while_it_lasts(self):
        process, peer = self.call("--keepalive-window", "0.05")
        peer.send(STREAM_HEAD + chunk(sse(HEALTHY[0])))
        self.assertIn(b"AGUI506", process.stdout.readline())

    def test_a_body_of_known_length_was_buffered(self):
        process, peer = self.call("--json", "--fail-on=none")
        body = sse(*run_of(*message("m", "a", "b", "c")))
        peer.send(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
                  b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.assertEqual(self.found(process, 0), [("AGUI507", -1)])

    def test_a_dropped_connection(self):
        process, peer = self.call("--json")
        peer.send(STREAM_HEAD + chunk(sse(HEALTHY[0])))
        peer.close()
        self.assertEqual(self.found(process), [("AGUI508", -1)])

    def test_a_timeout_in_the_stream_is_a_finding(self):
        process, peer = self.call("--timeout", "3")
        peer.send(STREAM_HEAD + chunk(sse(HEALTHY[0])))
        self.assertRegex(self.finish(process, 1)[0], r"\A✖ AGUI508 .* --timeout of 3 s")

    def test_a_stream_that_did_not_end_is_not_clean_where_no_rule_objects(self):
        process, peer = self.call("--timeout=3", "--off=AGUI508")
        peer.send(STREAM_HEAD + chunk(sse(HEALTHY[0])))
        self.assertRegex(self.finish(process, 0)[0], r"\A0 errors(?s:.*)after the --timeout")
        process, peer = self.call("--profile=0.x")
        peer.send(STREAM_HEAD)
        peer.close()
        self.assertRegex(self.finish(process, 0)[0], r"\A0 errors(?s:.*)no events to check")

    def test_a_timeout_before_the_head_is_trouble(self):
        self.assert_refused(Agent(self).url, "--timeout=0.1", cause="no response within")

    def test_a_refused_connection_is_trouble_and_shows_no_secret(self):
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/?key=secret"
        self.assertNotIn("secret", self.assert_refused(url, "--fail-on=none", cause="no response"))

    def test_a_malformed_url_is_not_quoted(self):
        for rest in ["me:secret/x@127.0.0.1:1/", "me:secret#x@127.0.0.1:1/", "127.0.0.1:1/ secret"]:
            errors = self.assert_refused(f"http://{rest}", cause="not a valid URL")
            self.assertNotIn("secret", errors)

    def test_a_response_that_is_no_stream_is_trouble(self):
        for response, cause in [
            (b"HTTP/1.1 302 Found\r\nLocation: /b\r\nContent-Length: 0\r\n\r\n", "not followed"),
            (b"HTTP/1.1 500 Never Ends\r\nContent-Length: 9\r\n\r\n", "status 500"),
            (b"SSH-2.0-agent\r\n", "no response"),
            (STREAM_HEAD.replace(b"OK", b"OK\r\nContent-Encoding: lzma") + LAST_CHUNK,
             "Content-Encoding"),
        ]:
            with self.subTest(cause):
                process, peer = self.call()
                peer.send(response)
                self.assert_trouble(process, cause)


if __name__ == "__main__":
    unittest.main()
