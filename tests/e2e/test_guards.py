"""Requests that must not be forwarded, and clients that must not use the proxy up."""
import contextlib
import os
import resource
import select
import socket
import subprocess
import time
import unittest

from support import (BINARY, EMPTY_OK, LAST_CHUNK, LIBRARIES, STARTED, Agent, ProxyTest, request,
                     sse, wait_until)

CHUNKED = "Transfer-Encoding: chunked"
MALFORMED = {
    "two lengths": request("POST", headers=["Content-Length: 1"], body=b"ab"),
    "a list of lengths": request("POST", headers=["Content-Length: 1, 2"]),
    "a signed length": request("POST", headers=["Content-Length: +1"]),
    "length and chunks": request("POST", headers=[CHUNKED], body=b"0\r\n\r\n"),
    "chunked twice": request("POST", headers=[CHUNKED, CHUNKED]),
    "another coding": request("POST", headers=["Transfer-Encoding: gzip, chunked"]),
    "chunks in HTTP/1.0": request("POST", headers=[CHUNKED], version="HTTP/1.0"),
    "a space before the colon": request("POST", headers=["Content-Length : 1"]),
    "a folded name": request("POST", headers=["Content-: 2", " Length"]) + b"ab",
    "a folded value": request(headers=["X-A: 1", "\t2", "X-B: 3"]),
    "a bare CR": request(headers=["X-A: 1\rX-B: 2"]),
    "NUL in a value": request(headers=["X-A: 1\0 2", "X-B: 3"]),
    "NUL in the last value": request(headers=["X-A: 1\0"]),
    "a header with no name": request(headers=[": 1"])[:-2] + request(target="/hidden"),
    "a lone colon": request(headers=[":", "X-B: 3"]),
    "NUL in the target": request(target="/a\0b"),
    "two hosts": request(headers=["Host: other.test"]),
    "no host": b"GET / HTTP/1.1\r\n\r\n",
    "a target without a slash": request(target="@other.test/"),
    "an absolute target": request(target="http://user:secret@other.test/"),
    "a space in the target": request(target="/a b"),
    "a fragment": request(target="/a#b"),
    "a control in the target": request(target="/a\x1bb"),
    "CONNECT": request("CONNECT", "other.test:443"),
    "a method that is no token": request("G(T"),
}
# Newer versions of libmicrohttpd answer these by themselves, as RFC 9112 allows.
OTHER_ANSWERS = {"another coding": b"501", "a space in the target": b"301",
                 "NUL in the target": b""}


class Guards(ProxyTest):
    def assert_refused(self, client, name):
        status = client.stream.read()[len("HTTP/1.1 "):][:3]
        self.assertIn(status, [b"400", OTHER_ANSWERS.get(name) if LIBRARIES else None])

    def test_a_malformed_request_is_refused_after_a_good_one_too(self):
        self.start()
        for name, data in MALFORMED.items():
            with self.subTest(name):
                client, agent, head, _ = self.forward(request("POST", "/good"))
                self.assertEqual(head.line, "POST /good HTTP/1.1")
                agent.send(EMPTY_OK)
                client.read_head()
                client.send(data[:20])
                time.sleep(0.005)
                client.send(data[20:])
                self.assert_refused(client, name)
        self.assert_still_serves()

    def test_and_when_it_is_pipelined(self):
        self.start()
        for name, data in MALFORMED.items():
            with self.subTest(name):
                client = self.proxy.connect(request("POST", "/good", body=b"x") * 2 + data)
                for _ in range(2):
                    agent = self.agent.accept()
                    self.assertEqual(agent.read_message()[0].line, "POST /good HTTP/1.1")
                    agent.send(EMPTY_OK)
                    client.read_head()
                self.assert_refused(client, name)
        self.assert_still_serves()

    def test_and_when_it_trickles(self):
        self.start()
        client = self.proxy.connect()
        for byte in request(headers=["X-A: " + "a", " folded"]):
            client.send(bytes([byte]))
            time.sleep(0.0002)
        self.assert_refused(client, "a folded value")

    def test_one_that_hides_behind_chunks_never_reaches_the_agent_malformed(self):
        self.start()
        heard = []

        def serve():
            while True:
                agent = self.agent.accept()
                heard.append(agent.read_message()[0])
                agent.send(EMPTY_OK)

        self.in_background(serve)
        self.addCleanup(self.agent.listener.shutdown, socket.SHUT_RDWR)
        last = request("POST", headers=["Connection: close"])
        for data in MALFORMED.values():
            self.proxy.connect(request("POST", headers=[CHUNKED]) + LAST_CHUNK + data + last
                               ).stream.read()
        self.assertGreaterEqual(len(heard), len(MALFORMED))
        for head in heard:
            self.assertRegex(head.line, r"\A\w+ /[!-~]* HTTP/1.1\Z")
            self.assertEqual(len(head.all("Host")), 1)
            self.assertLessEqual(len(head.all("Content-Length") + head.all("Transfer-Encoding")), 1)
            for field in head.fields:
                self.assertRegex(": ".join(field), r"\A[\w-]+: [\t -~]*\Z")

    def test_a_malformed_request_gets_400_and_is_not_forwarded(self):
        self.start()
        for name, data in MALFORMED.items():
            with self.subTest(name):
                self.assert_refused(self.proxy.connect(data), name)
        self.assert_still_serves()  # and this is the first that the agent hears
        self.proxy.wait_for("exchange", path="/alive")
        refused = self.proxy.logged("exchange", reason="bad_request")
        # Newer versions refuse a bad request line before they tell of the request.
        unlogged = sum("target" in name for name in MALFORMED) if LIBRARIES else 0
        self.assertIn(len(MALFORMED) - len(refused), range(unlogged + 1))
        self.assertNotIn("secret", str(self.proxy.lines))

    def test_a_broken_chunk_ends_the_upload_as_broken(self):
        self.start()
        client = self.proxy.connect(request("POST", headers=[CHUNKED]))
        agent = self.agent.accept()
        agent.read_head()
        client.send(b"zz\r\n")
        self.assertEqual(client.read_head().status, 400)
        self.assertTrue(agent.is_closed())
        self.assertEqual(self.proxy.wait_for("exchange")["status"], 400)

    def test_a_head_past_the_limit_gets_431(self):
        big = request(headers=["Cookie: a=" + "c" * 30000])
        self.start()
        self.assertEqual(self.proxy.connect(big).read_head().status, 431)
        self.assertIn("--max-head-bytes", self.proxy.wait_for("exchange", status=431)["error"])
        self.assertEqual(self.proxy.connect(request(target="/" * 41000)).read_head().status, 414)
        self.start("--max-head-bytes", "32KiB")
        self.assertEqual(len(self.forward(big)[2].get("Cookie")), 30002)

    def test_a_query_passes_whatever_the_number_of_its_arguments(self):
        self.start()
        target = "/?" + "a=1&" * 3000
        client, agent, head, _ = self.forward(request(target=target))
        self.assertEqual(head.line, f"GET {target} HTTP/1.1")
        agent.send(EMPTY_OK)
        self.assertEqual(client.read_head().status, 200)

    def test_a_request_with_two_faults_leaves_nothing_behind(self):
        self.start()
        cookie = "Cookie: a=" + "c" * 30000
        self.proxy.connect(request("POST", headers=[cookie, "Content-Length: x"])).stream.read()
        self.assert_still_serves()

    def test_only_the_upstream_is_ever_asked(self):
        decoy = Agent(self)
        names = ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")
        self.start(env={"no_proxy": "", "NO_PROXY": "", **dict.fromkeys(names, decoy.url)})
        place = f"127.0.0.1:{decoy.port}"
        misleading = f"GET //{place}/ HTTP/1.1\r\nHost: {place}\r\n\r\n"
        client, agent, _, _ = self.forward(misleading.encode())
        agent.send(f"HTTP/1.1 307 X\r\nLocation: {decoy.url}\r\nContent-Length: 0\r\n\r\n".encode())
        self.assertEqual(client.read_head().status, 307)
        self.assertEqual(select.select([decoy.listener], [], [], 0)[0], [])

    def test_idle_and_stalled_clients_time_out_but_a_quiet_stream_does_not(self):
        self.start("--client-timeout", "1")
        watcher, agent = self.open_stream()
        served, first_agent, _, _ = self.forward(request("POST"))
        first_agent.send(EMPTY_OK)
        served.read_head()
        for client in [served, *map(self.proxy.connect, (
                b"", b"GET / HT", request()[:-2], request("POST", body=b"body")[:-2]))]:
            self.assertTrue(client.is_closed())
        self.pass_piece(watcher, agent, sse(STARTED))
        wait_until(lambda: len(self.proxy.logged("exchange", status=408)) == 2, "both log lines")
        self.assertEqual(self.proxy.metrics()['agui_requests_refused_total{reason="timeout"}'], 2)
        self.assertIn("--client-timeout", self.proxy.wait_for("exchange", status=408)["error"])
        stalled_upload = self.proxy.wait_for("exchange", status=408, method="POST")
        self.assertEqual(stalled_upload["outcome"], "client_abort")

    def test_a_trickling_head_times_out(self):
        self.start("--client-timeout", "0.3")
        client = self.proxy.connect(b"GET / HTTP/1.1\r\nX-Slow: ")
        with contextlib.suppress(ConnectionError):
            for _ in range(2000):
                if select.select([client.socket], [], [], 0.02)[0]:
                    break
                client.send(b"x")
            else:
                self.fail("each byte renewed the timeout")
        self.assertTrue(client.is_closed())

    def test_past_the_connection_limit_comes_503(self):
        self.start("--max-connections", "2")
        streams = [self.open_stream() for _ in range(2)]
        refused = self.proxy.connect(request("POST", body=b"x" * 100000))
        self.assertEqual(refused.read_message()[0].status, 503)
        self.assertTrue(refused.is_closed())
        silent = [self.proxy.connect() for _ in range(40)]
        head, body = silent[-1].read_message()
        self.assertEqual((head.status, body), (503, b"agui-proxy: too many connections\n"))
        for client, agent in streams:
            self.pass_piece(client, agent, sse(STARTED))
        before = self.proxy.metrics()["process_open_fds"]
        for client in [*silent, *streams[0]]:
            client.close()
        wait_until(lambda: self.proxy.metrics()["process_open_fds"] <= before - 34, "the closes")
        self.assert_still_serves()

    def test_the_connection_limit_fits_the_descriptors(self):
        self.start("--max-connections", "1000",
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 512)))
        self.proxy.wait_for("notice", event="connections_lowered")
        for _ in range(self.proxy.startup["maxConnections"]):
            self.open_stream()
        self.assertEqual(self.proxy.connect(request()).read_head().status, 503)

    def test_running_out_of_descriptors_is_survived(self):
        self.start()
        stream = self.open_stream()
        connected, agent, _, _ = self.forward(request("POST"))
        agent.send(EMPTY_OK)
        connected.read_head()
        pid = self.proxy.process.pid
        limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        waiting = self.proxy.connect(request("POST"))
        connected.send(request("POST"))
        head, body = connected.read_message()
        self.assertEqual(head.status, 503)
        self.assertIn(b"Too many open files", body)
        self.pass_piece(*stream, sse(STARTED))
        resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)
        self.agent.accept().send(EMPTY_OK)
        self.assertEqual(waiting.read_head().status, 200)

    def test_a_head_that_needs_more_memory_gets_503_without_descriptors(self):
        self.start()
        client, agent, _, _ = self.forward(request("POST"))
        agent.send(EMPTY_OK)
        client.read_head()
        pid = self.proxy.process.pid
        limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        client.send(request("POST", headers=["X-A: " + "a" * 15000]))
        self.assertEqual(client.read_head().status, 503)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)

    def test_the_program_is_hardened(self):
        elf = subprocess.run(["readelf", "-W", "--segments", "--dynamic", "--dyn-syms", BINARY],
                             env={**os.environ, "LC_ALL": "C"}, capture_output=True, text=True,
                             check=True).stdout
        for mark in (r"Flags:.* NOW.* PIE", "GNU_RELRO", r"GNU_STACK.* RW ", "__stack_chk_fail"):
            self.assertRegex(elf, mark)
        if "libasan" not in elf and "libtsan" not in elf and "__asan" not in elf:
            self.assertIn("printf_chk", elf)


if __name__ == "__main__":
    unittest.main()
