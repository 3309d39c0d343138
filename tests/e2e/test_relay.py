"""What the client sends reaches the agent, and back, unchanged and at once."""
import gzip
import socket
import time
import unittest

from support import (EMPTY_OK, FINISHED, LAST_CHUNK, STARTED, STREAM_HEAD, Agent, Proxy, ProxyTest,
                     chunk, request, sse)


class Requests(ProxyTest):
    def test_methods_and_raw_targets_pass(self):
        self.start()
        for method, target in [("GET", "/a/../b//c/./%2e%2E/%00?x=1&x=%20+y&&z"), ("PUT", "/?"),
                               ("PATCH", "//other.test/x"), ("DELETE", "/@other.test"),
                               ("PROPFIND", "/caf\xc3\xa9"), ("OPTIONS", "*"),
                               ("POST", "/metrics")]:
            with self.subTest(method):
                client, agent, head, _ = self.forward(request(method, target))
                self.assertEqual(head.line, f"{method} {target} HTTP/1.1")
                agent.send(EMPTY_OK)
                self.assertEqual(client.read_head().status, 200)

    def test_only_hop_by_hop_headers_go_and_only_forwarding_ones_come(self):
        self.start()
        kept = [("X-Twice", "1"), ("cookie", "a=1; b=2"), ("X-Twice", "2"), ("X-Empty", ""),
                ("Authorization", "Bearer x"), ("Origin", "http://app.test"), ("X-Text", "\xe9\t.")]
        dropped = ["Connection: keep-alive, X-Hop", "X-Hop: 1", "Keep-Alive: timeout=5",
                   "TE: trailers", "Proxy-Authorization: x", "Upgrade: websocket"]
        headers = [f"{name}: {value}" for name, value in kept] + dropped
        _, _, head, body = self.forward(request("POST", "/", headers, b"abc"))
        self.assertEqual(body, b"abc")
        self.assertEqual(head.fields, [
            ("Host", "app.test"), *kept, ("X-Forwarded-For", "127.0.0.1"),
            ("X-Forwarded-Proto", "http"), ("X-Forwarded-Host", "app.test"),
            ("Content-Length", "3")])

    def test_an_outer_proxy_is_believed(self):
        self.start()
        _, _, head, _ = self.forward(request(headers=[
            "X-Forwarded-For: 192.0.2.1", "X-Forwarded-For: 192.0.2.2", "X-Forwarded-Proto: https",
            "X-Forwarded-Host: outer.test", "Accept: a/b"]))
        self.assertEqual(head.all("X-Forwarded-For"), ["192.0.2.1, 192.0.2.2, 127.0.0.1"])
        self.assertEqual(head.all("X-Forwarded-Proto"), ["https"])
        self.assertEqual(head.all("X-Forwarded-Host"), ["outer.test"])
        self.assertEqual(head.all("Accept"), ["a/b"])

    def test_host_is_rewritten_on_request(self):
        self.start("--rewrite-host")
        _, _, head, _ = self.forward(request())
        self.assertEqual(head.all("Host"), [f"127.0.0.1:{self.agent.port}"])
        self.assertEqual(head.get("X-Forwarded-Host"), "app.test")

    def test_the_upstream_path_comes_first(self):
        self.agent = Agent(self)
        self.proxy = Proxy(self, "--upstream", self.agent.url + "/api/agent")
        for target, expected in [("/", "/api/agent"), ("/run?a=b", "/api/agent/run?a=b")]:
            self.assertEqual(self.forward(request("POST", target))[2].line.split()[1], expected)

    def test_the_upstream_may_be_named_localhost(self):
        self.agent = Agent(self)
        self.proxy = Proxy(self, "--upstream", f"http://localhost:{self.agent.port}")
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED, FINISHED))
        self.end_stream(client, agent)

    def test_request_bodies_stream(self):
        self.start()
        client = self.proxy.connect(request("POST", headers=["Transfer-Encoding: chunked"]))
        agent = self.agent.accept()
        self.assertEqual(agent.read_head().get("Transfer-Encoding"), "chunked")
        for piece in (b"first", b"second"):
            self.pass_piece(agent, client, piece)
        self.end_stream(agent, client)

    def test_a_body_passes_with_any_method(self):
        self.start()
        for method, body in [("GET", b"x"), ("DELETE", b"xy"), ("POST", b"")]:
            _, _, head, received = self.forward(request(method, body=body))
            self.assertEqual((head.get("Content-Length"), received), (str(len(body)), body))

    def test_white_space_around_a_value_is_no_part_of_it(self):
        self.start()
        client = self.proxy.connect()
        for framing, body in [("Content-Length:\t2 ", b"ok"), ("content-length:2\t \t", b"ok"),
                              ("Transfer-Encoding:  Chunked ", chunk(b"ok") + LAST_CHUNK)]:
            client.send(request("POST", headers=["X-A: hello ", "X-B:tight", framing, "X-C: \t"]))
            client.send(body)
            agent = self.agent.accept()
            head, received = agent.read_message()
            self.assertEqual((*map(head.get, ("X-A", "X-B", "X-C")), received),
                             ("hello", "tight", "", b"ok"))
            agent.send(EMPTY_OK)
            self.assertEqual(client.read_head().status, 200)

    def test_a_head_may_come_byte_by_byte_and_after_blank_lines(self):
        self.start()
        client = self.proxy.connect()
        for size in (10, 1000):
            for byte in b"\r\n" + request("POST", headers=["X-A: " + "a" * size]):
                client.send(bytes([byte]))
                time.sleep(0.0002)
            agent = self.agent.accept()
            self.assertEqual(agent.read_head().get("X-A"), "a" * size)
            agent.send(EMPTY_OK)
            self.assertEqual(client.read_head().status, 200)

    def test_expect_is_answered_by_the_proxy(self):
        self.start()
        for pad in ("", " "):
            client = self.proxy.connect(
                request("POST", headers=[f"Expect: 100-continue{pad}", f"Content-Length: 2{pad}"]))
            self.assertEqual(client.read_head().status, 100)
            client.send(b"ok")
            head, body = self.agent.accept().read_message()
            self.assertEqual((head.get("Expect"), body), (None, b"ok"))


class Responses(ProxyTest):
    def test_status_and_headers_pass_in_order(self):
        self.start()
        kept = [("Location", "http://elsewhere.test/"), ("Set-Cookie", "a=1"), ("x-empty", ""),
                ("Set-Cookie", "b=2"), ("Access-Control-Allow-Origin", "*")]
        fields = "".join(f"{name}: {value}\r\n" for name, value in kept)
        for status in (200, 302, 401, 418, 503, 799):
            client, agent, _, _ = self.forward(request("POST"))
            agent.send(f"HTTP/1.1 {status} X\r\n{fields}Date: then\r\nConnection: x-hop\r\n"
                       "X-Hop: 1\r\nKeep-Alive: max=1\r\nContent-Length: 2\r\n\r\nhi".encode())
            head, body = client.read_message()
            self.assertEqual((head.status, body), (status, b"hi"))
            self.assertEqual(head.fields, [*kept, ("Date", "then"), ("Content-Length", "2")])

    def test_interim_heads_and_trailers_go_and_folded_lines_are_joined(self):
        self.start()
        client, agent, _, _ = self.forward(request())
        agent.send(b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"
                   b"HTTP/1.1 200 OK\r\nX-Long: a\r\n  b\r\nTransfer-Encoding: chunked\r\n\r\n"
                   + chunk(b"hi") + b"0\r\nX-Trailer: 1\r\n\r\n")
        head, body = client.read_message()
        self.assertEqual((head.status, head.get("X-Long"), head.get("Link"), body),
                         (200, "a b", None, b"hi"))

    def test_the_head_and_each_byte_leave_at_once(self):
        self.start()
        client, agent = self.open_stream()
        for byte in sse(STARTED, FINISHED):
            self.pass_piece(client, agent, bytes([byte]))
        self.end_stream(client, agent)

    def test_a_body_of_known_length_streams_too(self):
        self.start()
        client, agent, _, _ = self.forward(request())
        agent.send(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n")
        self.assertEqual(client.read_head().get("Content-Length"), "3")
        for byte in (b"a", b"b", b"c"):
            agent.send(byte)
            self.assertEqual(client.read(1), byte)

    def test_a_compressed_body_stays_compressed(self):
        self.start()
        packed = gzip.compress(sse(STARTED, FINISHED))
        client, agent, _, _ = self.forward(request())
        agent.send(STREAM_HEAD[:-2] + b"Content-Encoding: gzip\r\n\r\n")
        agent.send(chunk(packed) + LAST_CHUNK)
        head, body = client.read_message()
        self.assertEqual((head.get("Content-Encoding"), body), ("gzip", packed))

    def test_responses_without_a_body_keep_both_connections_in_step(self):
        self.start()
        client, agent = self.proxy.connect(), None
        for method, answer, length in [
                ("HEAD", "200 OK\r\nContent-Length: 42", "42"),
                ("HEAD", "200 OK\r\nTransfer-Encoding: chunked", "0"),
                ("GET", "204 No Content", None),
                ("GET", "304 Not Modified\r\nContent-Length: 7", "7"),
                ("GET", "304 Not Modified", "0"),
                ("GET", "200 OK\r\nContent-Length: 0", "0")]:
            client.send(request(method))
            agent = agent or self.agent.accept()
            agent.read_head()
            agent.send(f"HTTP/1.1 {answer}\r\n\r\n".encode())
            head = client.read_head()
            self.assertEqual((head.line[:12], head.get("Content-Length")),
                             (f"HTTP/1.1 {answer[:3]}", length))

    def test_pipelined_requests_are_answered_in_order(self):
        self.start()
        client = self.proxy.connect(b"".join(request("POST", f"/{i}", ["Content-Length: 1 "]) + b"x"
                                             for i in range(3)))
        for _ in range(3):
            agent = self.agent.accept()
            target = agent.read_message()[0].line.split()[1]
            agent.send(STREAM_HEAD + chunk(target.encode()) + LAST_CHUNK)
        self.assertEqual([client.read_message()[1] for _ in range(3)], [b"/0", b"/1", b"/2"])

    def test_a_pipelined_request_may_be_cut_anywhere(self):
        self.start()
        client = self.proxy.connect()
        second = request("POST", "/second", ["X-A: " + "a" * 9000], b"xy")
        for cut in (*range(1, 45), len(second) - 3, len(second) - 1):
            client.send(request("POST", "/first") + second[:cut])
            for target, rest in [("/first", second[cut:]), ("/second", b"")]:
                agent = self.agent.accept()
                self.assertEqual(agent.read_message()[0].line, f"POST {target} HTTP/1.1")
                agent.send(EMPTY_OK)
                self.assertEqual(client.read_head().status, 200)
                client.send(rest)

    def test_the_agents_head_may_be_cut_anywhere(self):
        self.start()
        answer = b"HTTP/1.1 100\r\n\r\nHTTP/1.1 200 OK\r\nX-A: 1\r\nContent-Length: 2\r\n\r\nok"
        client, agent, _, _ = self.forward(request())
        for byte in answer:
            agent.send(bytes([byte]))
            time.sleep(0.001)
        head, body = client.read_message()
        self.assertEqual((head.status, head.get("X-A"), body), (200, "1", b"ok"))

    def test_an_http_1_0_client_gets_no_chunks(self):
        self.start()
        client, agent = self.open_stream(b"GET / HTTP/1.0\r\n\r\n")
        agent.send(chunk(b"first"))
        self.assertEqual(client.read(5), b"first")
        agent.send(chunk(b"last") + LAST_CHUNK)
        self.assertEqual(client.stream.read(), b"last")

    def test_ipv6_on_both_sides(self):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this machine has no IPv6 loopback")
        self.start("--listen", "[::1]:0", "--admin", "[::1]:0", agent=Agent(self, "::1"))
        self.assertEqual(self.forward(request())[2].get("X-Forwarded-For"), "::1")
        self.assertEqual(self.proxy.admin("/healthz")[0], 200)

    def test_workers_share_the_port_and_the_metrics(self):
        self.start("--workers", "3")
        streams = [self.open_stream() for _ in range(200)]
        self.assertEqual(self.proxy.metrics()["agui_streams_active"], 200)
        for number, (client, agent) in enumerate(streams):
            self.pass_piece(client, agent, b": %d\n\n" % number)
            self.end_stream(client, agent)


class Tunnels(ProxyTest):
    OFFER = request(headers=["Connection: keep-alive, Upgrade", "Upgrade: websocket",
                             "Sec-WebSocket-Key: k", "X-Request-Id: ws"])
    AGREEMENT = (b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                 b"Connection: Upgrade\r\nSec-WebSocket-Accept: a\r\n\r\n")

    def open_tunnel(self):
        client, agent, offer, _ = self.forward(self.OFFER + b"early")
        self.assertEqual(list(map(offer.get, ("Connection", "Upgrade", "Transfer-Encoding"))),
                         ["Upgrade", "websocket", None])
        agent.send(self.AGREEMENT + b"hello")
        head = client.read_head()
        self.assertEqual((head.status, head.get("Upgrade"), head.get("Connection").lower(),
                          head.get("Sec-WebSocket-Accept")), (101, "websocket", "upgrade", "a"))
        self.assertEqual((client.read(5), agent.read(5)), (b"hello", b"early"))
        return client, agent

    def test_bytes_pass_both_ways_up_to_the_close_of_either_side(self):
        self.start()
        data = bytes(range(256)) * 40000
        for order in (1, -1):
            first, second = self.open_tunnel()[::order]
            self.in_background(second.send, data)
            self.assertTrue(first.read(len(data)) == data)
            self.in_background(lambda: (first.send(data), first.close()))
            self.assertTrue(second.stream.read() == data)
        line = self.proxy.wait_for("exchange", requestId="ws")
        self.assertEqual((line["status"], line["outcome"]), (101, "passthrough"))

    def test_an_open_tunnel_ends_with_the_proxy(self):
        self.start()
        client, agent = self.open_tunnel()
        self.proxy.stop()
        self.assertTrue(client.is_closed() and agent.is_closed())

    def test_a_declined_offer_is_an_ordinary_exchange(self):
        self.start()
        for answer in (b"HTTP/1.1 403 No\r\nContent-Length: 2\r\n\r\nno",
                       STREAM_HEAD + chunk(b"no") + LAST_CHUNK):
            client, agent, _, _ = self.forward(self.OFFER)
            agent.send(answer)
            self.assertEqual(client.read_message()[1], b"no")

    def test_http_2_is_not_offered(self):
        self.start()
        head = self.forward(request(headers=["Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c",
                                             "HTTP2-Settings: AA"]))[2]
        self.assertEqual((head.get("Upgrade"), head.get("HTTP2-Settings")), (None, None))

    def test_a_switch_that_nobody_asked_for_is_502(self):
        self.start()
        client, agent, _, _ = self.forward(request())
        agent.send(self.AGREEMENT)
        self.assertEqual(client.read_head().status, 502)


class ResponsesOverTls(Responses):
    uses_tls = True


class TunnelsOverTls(Tunnels):
    uses_tls = True


if __name__ == "__main__":
    unittest.main()
