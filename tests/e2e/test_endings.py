"""Each side learns at once, and truthfully, how the other ended."""
import contextlib
import os
import select
import socket
import time
import unittest

from support import (LAST_CHUNK, PATIENCE, STARTED, STREAM_HEAD, Aborted, Peer, Proxy, ProxyTest,
                     chunk, request, run_request, sse, wait_until)


class ClientLeaves(ProxyTest):
    def test_before_the_head(self):
        self.start()
        client, agent, _, _ = self.forward(run_request())
        client.close()
        self.assertTrue(agent.is_closed())
        line = self.proxy.wait_for("exchange")
        self.assertEqual((line["status"], line["errors"], line["level"]), (499, 0, "info"))

    def test_during_a_silence(self):
        self.start()
        for leave in ("close", "reset"):
            client, agent = self.open_stream(run_request(leave))
            self.pass_piece(client, agent, sse(STARTED))
            getattr(client, leave)()
            self.assertTrue(agent.is_closed())
            line = self.proxy.wait_for("exchange", requestId=leave)
            self.assertEqual((line["outcome"], line["level"]), ("client_abort", "info"))

    def test_during_a_body_of_known_length(self):
        self.start()
        client, agent, _, _ = self.forward(request())
        agent.send(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n")
        client.read_head()
        client.close()
        self.assertTrue(agent.is_closed())

    def test_during_its_upload_which_must_not_look_whole(self):
        self.start()
        client = self.proxy.connect(request("POST", headers=["Transfer-Encoding: chunked"]))
        agent = self.agent.accept()
        agent.read_head()
        self.pass_piece(agent, client, b"half")
        client.close()
        self.assertRaises(Aborted, agent.read_chunk)


class Leftovers(ProxyTest):
    def test_no_ending_keeps_a_descriptor(self):
        self.start("--client-timeout", "600")
        self.assert_still_serves()
        self.proxy.wait_for("exchange")
        self.proxy.connect()  # libmicrohttpd tidies up the oldest connection by itself
        self.assert_still_serves()

        def descriptors():
            return len(os.listdir(f"/proc/{self.proxy.process.pid}/fd"))

        before = descriptors()
        for head in (b"", STREAM_HEAD, b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"):
            for first in (0, 1):
                for leave in (Peer.close, Peer.reset) * 2:
                    ends = self.forward(run_request())[:2]
                    if head:
                        ends[1].send(head)
                        ends[0].read_head()
                    leave(ends[first])
                    select.select([ends[1 - first].socket], [], [], PATIENCE)
                    ends[1 - first].close()
        client, agent = self.open_stream(request("POST", version="HTTP/1.0"))
        agent.send(LAST_CHUNK)
        self.assertTrue(client.is_closed())
        for size in (5, 30, -5):
            client = self.proxy.connect()
            client.socket.send(run_request()[:size], socket.MSG_MORE)  # leaves with the FIN
            client.socket.shutdown(socket.SHUT_WR)
            self.assertTrue(client.is_closed())
        wait_until(lambda: descriptors() <= before, "the descriptors to close")
        wait_until(lambda: self.proxy.metrics()["agui_streams_active"] == 0, "the gauge")

    def test_nor_does_a_close_that_ends_the_body_while_another_client_uploads(self):
        self.start()
        self.proxy.connect(request("POST", headers=["Content-Length: 1"]))
        self.agent.accept().read_head()
        before = self.proxy.metrics()["process_open_fds"]
        for _ in range(5):
            client = self.proxy.connect(
                request("POST", headers=["Content-Length: 1"], version="HTTP/1.0"))
            agent = self.agent.accept()
            client.send(b"x")
            agent.read_message()
            agent.send(STREAM_HEAD)
            client.read_head()
            agent.send(LAST_CHUNK)
            self.assertTrue(client.is_closed())
        wait_until(lambda: self.proxy.metrics()["process_open_fds"] <= before + 1, "the closes", 20)


class AgentFails(ProxyTest):
    def test_an_abort_stays_an_abort_after_all_that_came_before(self):
        self.start()
        client, agent, _, _ = self.forward(run_request())
        agent.send(STREAM_HEAD + chunk(sse(STARTED)))
        agent.close()
        client.read_head()
        self.assertEqual(client.read_chunk(), sse(STARTED))
        self.assertRaises(Aborted, client.read_chunk)
        self.assertEqual(self.proxy.wait_for("exchange")["outcome"], "truncated")

    def test_all_that_came_before_a_reset_arrives(self):
        self.start()
        client, agent = self.open_stream(request())
        agent.send(chunk(b"x" * 30000))
        agent.reset()
        self.assertEqual(client.read_chunked(30000), b"x" * 30000)
        self.assertRaises(Aborted, client.read_chunk)

    def test_a_malformed_chunk_is_an_abort(self):
        self.start()
        for number, rest in enumerate([b"data: no size\r\n", b"1\nx\n0\n\n", b"1 1\r\nx\r\n",
                                       b"0\r\n1\r\nx\r\n" + LAST_CHUNK]):
            for method in ("GET", "POST"):
                name = f"{method}{number}"
                client, agent = self.open_stream(request(method, headers=[f"X-Request-Id: {name}"]))
                agent.send(chunk(b"good") + rest)
                self.assertEqual(client.read_chunk(), b"good")
                self.assertRaises(Aborted, client.read_chunk)
                self.assertIn("chunk", self.proxy.wait_for("exchange", requestId=name)["error"])

    def test_only_a_close_in_good_order_ends_a_body_that_has_no_framing(self):
        self.start()
        for leave in (Peer.close, Peer.reset):
            client, agent, _, _ = self.forward(request("POST"))
            agent.send(b"HTTP/1.1 200 OK\r\n\r\nbody")
            client.read_head()
            self.assertEqual(client.read_chunk(), b"body")
            leave(agent)
            if leave is Peer.close:
                self.assertEqual(client.read_chunk(), b"")
            else:
                self.assertRaises(Aborted, client.read_chunk)

    def test_a_reset_cuts_no_other_stream(self):
        self.start()
        streams = [self.open_stream() for _ in range(12)]
        for client, agent in streams[::2]:
            agent.reset()
            self.assertRaises(Aborted, client.read_chunk)
            streams.append(self.open_stream())  # it gets the descriptors that were just freed
        for client, agent in streams[1:12:2] + streams[12:]:
            self.pass_piece(client, agent, sse(STARTED))
            self.end_stream(client, agent)

    def test_a_short_body_stays_short(self):
        self.start()
        client, agent, _, _ = self.forward(request())
        agent.send(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")
        agent.close()
        client.read_head()
        self.assertEqual(client.stream.read(), b"half")

    def test_an_http_1_0_client_gets_a_reset(self):
        self.start()
        client, agent = self.open_stream(request(version="HTTP/1.0"))
        agent.close()
        self.assertRaises(ConnectionResetError, client.stream.read)

    def test_an_unreachable_agent_is_502_with_the_cause(self):
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        proxy = Proxy(self, "--upstream", f"http://127.0.0.1:{closed.getsockname()[1]}")
        client = proxy.connect()
        for data in (run_request(), request("POST", body=b"x" * 3_000_000), request()):
            client.send(data)
            head, body = client.read_message()
            self.assertEqual(head.status, 502)
            self.assertIn(b"Connection refused", body)
            self.assertNotIn(b"127.0.0.1", body)
        line = proxy.wait_for("exchange", requestId="run")
        self.assertEqual((line["outcome"], line["level"]), ("upstream_unreachable", "error"))
        self.assertIn("Connection refused", line["error"])

    def test_a_head_that_cannot_be_relayed_is_502(self):
        self.start()
        for answer in (b"", b"SSH-2.0-x\r\n", b"HTTP/1.1 200 OK\r\nX-Half: a",
                       b"HTTP/1.1 200 OK\r\nBad Name: 1\r\n\r\n",
                       b"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n",
                       STREAM_HEAD[:-2] + b"Transfer-Encoding: chunked\r\n\r\n" + LAST_CHUNK,
                       STREAM_HEAD[:-2] + b"Transfer-Encoding: gzip\r\n\r\n" + LAST_CHUNK,
                       STREAM_HEAD[:-2] + b"Content-Length: 5\r\n\r\n" + LAST_CHUNK,
                       b"HTTP/1.1 2000 OK\r\n\r\n", b"HTTP/2 200\r\n\r\n", b"HTTP/1.1 20\r\n\r\n",
                       b"HTTP/1.1 200 OK\r\n\rX: a\r\n\r\n",
                       b"HTTP/1.1 200 OK\r\nX: a\rb\r\n\r\n",
                       b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
                       b"HTTP/1.1 200 OK\r\nX: " + b"x" * 50000 + b"\r\n\r\n"):
            with self.subTest(answer[:40]):
                client, agent, _, _ = self.forward(request("POST"))
                with contextlib.suppress(OSError):  # the proxy does not wait for the rest
                    agent.send(answer)
                agent.close()
                self.assertEqual(client.read_head().status, 502)

    def test_a_response_head_of_any_size_is_relayed_or_502(self):
        self.start("--max-head-bytes", "4096")
        statuses = set()
        for fields in range(800, 1200, 7):
            client, agent, _, _ = self.forward(request("POST"))
            with contextlib.suppress(OSError):  # the proxy does not wait for the rest
                agent.send(STREAM_HEAD[:-2] + b"X-A: 12345678\r\n" * fields + b"\r\n" + LAST_CHUNK)
            statuses.add(client.read_message()[0].status)
        self.assertEqual(statuses, {200, 502})

    def test_a_post_is_never_sent_twice(self):
        self.start()
        client, pooled, _, _ = self.forward(request())
        pooled.send(b"HTTP/1.1 204 No Content\r\n\r\n")
        client.read_head()
        client.send(request("POST", "/once", body=b"x"))
        agent = self.agent.accept()
        agent.read_message()
        agent.close()
        self.assertEqual(client.read_head().status, 502)
        self.assert_still_serves()


class EarlyAnswers(ProxyTest):
    UPLOAD = request("POST", body=b"u" * 32_000_000)

    def answer_early(self, answer):
        client = self.proxy.connect()
        upload = self.in_background(client.send, self.UPLOAD)
        agent = self.agent.accept()
        agent.read_head()
        agent.send(answer)
        return client, agent, upload

    def test_the_answer_arrives_and_the_rest_of_the_upload_is_discarded(self):
        self.start()
        for status in (413, 200):
            for rest in (b"Content-Length: 2\r\n\r\nno",
                         b"Transfer-Encoding: chunked\r\n\r\n" + chunk(b"no") + LAST_CHUNK):
                with self.subTest(status=status, rest=rest):
                    client, _, upload = self.answer_early(b"HTTP/1.1 %d X\r\n" % status + rest)
                    head, body = client.read_message()
                    self.assertEqual((head.status, body), (status, b"no"))
                    upload.result()
                    self.assertEqual(head.get("Connection"), "close")
                    self.assertTrue(client.is_closed())
        wait_until(lambda: len(self.proxy.logged("exchange")) == 4, "the exchanges to end")

    def start_upload(self, **options):
        """Returns both ends of a request whose body of 9 bytes has yet to be sent."""
        client = self.proxy.connect(request("POST", headers=["Content-Length: 9"], **options))
        agent = self.agent.accept()
        agent.read_head()
        return client, agent

    def test_the_answer_does_not_wait_for_the_upload(self):
        self.start()
        client, agent = self.start_upload()
        agent.send(b"HTTP/1.1 401 X\r\nB: 1\r\nKeep-Alive: 5\r\nB:\r\nContent-Length: 2\r\n\r\nno")
        head, body = client.read_message()
        self.assertEqual((head.line, body), ("HTTP/1.1 401 Unauthorized", b"no"))
        self.assertEqual(head.fields, [("B", "1"), ("B", ""), ("Content-Length", "2"),
                                       ("Connection", "close")])
        client.close()
        line = self.proxy.wait_for("exchange")
        self.assertEqual((line["status"], line["outcome"]), (401, "http_error"))

    def test_both_bodies_flow_at_once(self):
        self.start()
        client, agent = self.start_upload()
        agent.send(STREAM_HEAD)
        client.read_head()
        for piece in (b"one", b"two", b"end"):
            client.send(piece)
            self.assertEqual(agent.read(3), piece)
            self.pass_piece(client, agent, piece)
        self.end_stream(client, agent)
        self.assertTrue(client.is_closed())
        self.assertEqual(self.proxy.wait_for("exchange")["outcome"], "passthrough")

    def test_an_echo_larger_than_all_buffers_is_whole(self):
        self.start()
        client, agent, _ = self.answer_early(STREAM_HEAD)
        client.read_head()
        echo = self.in_background(client.read_chunked, 32_000_000)
        for _ in range(320):
            agent.send(chunk(agent.read(100_000)))
        self.assertEqual(echo.result().count(b"u"), 32_000_000)
        self.end_stream(client, agent)

    def test_an_abort_stays_an_abort(self):
        self.start()
        for version in ("HTTP/1.1", "HTTP/1.0"):
            client, agent = self.start_upload(version=version)
            agent.send(STREAM_HEAD)
            head = client.read_head()
            agent.close()
            if head.get("Transfer-Encoding"):
                self.assertRaises(Aborted, client.read_chunk)
            else:
                self.assertRaises(ConnectionResetError, client.stream.read)

    def test_a_client_that_leaves_closes_the_agent(self):
        self.start()
        client, agent = self.start_upload()
        agent.send(STREAM_HEAD)
        client.read_head()
        client.close()
        self.assertTrue(agent.is_closed())

    def test_an_agent_that_ends_its_half_without_an_answer_is_502(self):
        self.start()
        client = self.proxy.connect()
        self.in_background(client.send, self.UPLOAD)
        agent = self.agent.accept()
        agent.read_head()
        agent.socket.shutdown(socket.SHUT_WR)
        self.assertEqual(client.read_head().status, 502)

    def test_the_answer_survives_the_reset_that_follows_it(self):
        self.start()
        client = self.proxy.connect(self.UPLOAD[:1000])
        agent = self.agent.accept()
        sent = 1000 + client.send_until_blocked(b"u" * 65536, len(self.UPLOAD) - 100_000)
        agent.send(STREAM_HEAD + chunk(b"no") + LAST_CHUNK)
        agent.reset()
        client.send(self.UPLOAD[sent:])
        self.assertEqual(client.read_message()[1], b"no")

    def test_an_upload_that_has_left_the_proxy_is_not_taken_back(self):
        self.start()
        client = self.proxy.connect(request("POST", body=b"u" * 400_000))
        agent = self.agent.accept()
        agent.read_head()
        time.sleep(0.3)  # for all of it to reach the kernel's queues
        agent.send(b"HTTP/1.1 202 X\r\nContent-Length: 0\r\n\r\n")
        self.assertEqual(client.read_head().status, 202)
        self.proxy.wait_for("exchange")
        self.assertEqual(agent.read(400_000).count(b"u"), 400_000)

    def test_a_stream_from_an_agent_that_ignores_the_upload_goes_on(self):
        self.start()
        client, agent, _ = self.answer_early(STREAM_HEAD)
        client.read_head()
        self.pass_piece(client, agent, b"still here")
        self.end_stream(client, agent)

    def test_an_agent_that_answers_first_and_reads_on_gets_the_whole_upload(self):
        self.start()
        client, agent, _ = self.answer_early(STREAM_HEAD)
        self.assertEqual(agent.read(32_000_000).count(b"u"), 32_000_000)
        client.read_head()
        self.end_stream(client, agent)


class ClientLeavesOverTls(ClientLeaves):
    uses_tls = True


class LeftoversOverTls(Leftovers):
    uses_tls = True


class AgentFailsOverTls(AgentFails):
    uses_tls = True


class EarlyAnswersOverTls(EarlyAnswers):
    uses_tls = True


if __name__ == "__main__":
    unittest.main()
