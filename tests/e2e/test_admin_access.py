"""Who may read what on the admin port."""
import base64
import json
import socket
import subprocess
import unittest

from live_support import LiveTest
from support import BINARY, PATIENCE, Peer, environment

GUARDED = ["/", "/live/main.js", "/live/exchanges", "/live/totals", "/live/rules", "/report",
           "/report?format=junit"]
OPEN = ["/metrics", "/healthz", "/readyz"]
TOKEN = "s3cret:with a colon"


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


class Guard(LiveTest):
    def fetch(self, path, host, method="GET"):
        return self.ask(path, method, Host=host, Origin="http://other.test")

    def test_only_addresses_localhost_and_configured_names_are_answered(self):
        self.start("--admin-host", "proxy.test,second.test")
        trusted = ["localhost", "LOCALHOST:9464", "127.0.0.1:1", "192.0.2.7", "[::1]", "[::1]:9464",
                   "proxy.test", "Second.Test:443"]
        others = ["other.test", "other.test:9464", "localhost.other.test", "127.0.0.1.other.test",
                  "a.proxy.test", "proxy.tes", "localhost:1@other.test", "[other.test]", "[", "[]",
                  ":9464", "", "1" * 300]
        for host in trusted + others:
            with self.subTest(host):
                self.assertEqual({self.fetch(path, host)[0] for path in GUARDED},
                                 {200 if host in trusted else 403})
        self.assertIn("--admin-host", self.fetch("/", "other.test")[2])

    def test_a_request_with_no_host_is_refused(self):
        self.start()
        peer = Peer(socket.create_connection(self.proxy.admin_address, PATIENCE))
        self.addCleanup(peer.close)
        peer.send(b"GET /report HTTP/1.0\r\n\r\n")
        self.assertEqual(peer.read_head().status, 403)

    def test_scrapes_and_probes_may_use_any_name(self):
        self.start()
        for path in OPEN:
            self.assertEqual(self.fetch(path, "other.test")[0], 200)

    def test_no_answer_is_shared_with_another_origin(self):
        self.start()
        for method, path in [("OPTIONS", "/live/exchanges"), *(("GET", path) for path in GUARDED)]:
            headers = self.fetch(path, "localhost", method)[1]
            self.assertEqual([name for name in headers if "access-control" in name.lower()], [])
            self.assertEqual(headers["Cross-Origin-Resource-Policy"], "same-origin")
            policy = headers["Content-Security-Policy"]
            self.assertRegex(policy, "^default-src 'none';.*frame-ancestors 'none'")
            self.assertNotIn("unsafe", policy)


class Token(LiveTest):
    def token_flags(self, content=TOKEN.encode()):
        path = self.folder() / "token"
        path.write_bytes(content)
        return "--admin-token-file", str(path)

    def refusal(self, *flags):
        result = subprocess.run(
            [BINARY, "serve", "--upstream", "http://127.0.0.1:1", "--listen", "127.0.0.1:0",
             "--admin", "127.0.0.1:0", *flags],
            env=environment(), text=True, capture_output=True, timeout=PATIENCE)
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        return result.stderr

    def test_only_the_whole_token_opens_the_pages(self):
        self.start(*self.token_flags())
        right = [f"Bearer {TOKEN}", f"bearer  {TOKEN}", basic(f"anyone:{TOKEN}"),
                 basic(f":{TOKEN}"), basic(f"x:{TOKEN}").replace("Basic", "BASIC")]
        wrong = ["", "Bearer", "Bearer ", TOKEN, f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x",
                 f"Bearer {TOKEN.upper()}", f"Basic {TOKEN}", f"Digest {TOKEN}", basic(TOKEN),
                 basic(f"{TOKEN}:"), basic("anyone:"), basic(f"x:{TOKEN}\0"), basic("x" * 4000),
                 "Bearer " + "x" * 4000]
        for value in right + wrong:
            with self.subTest(value[:40]):
                self.assertEqual({self.ask(path, Authorization=value)[0] for path in GUARDED},
                                 {200 if value in right else 401})
        self.assertNotIn("s3cret", json.dumps([self.proxy.startup, self.proxy.lines]))

    def test_a_browser_is_told_to_ask_but_not_under_a_strangers_name(self):
        self.start(*self.token_flags())
        for path in ("/", "/live/capture?id=1", "/nothing"):
            status, headers, body = self.ask(path)
            self.assertEqual((status, headers["WWW-Authenticate"].split()[0]), (401, "Basic"))
            self.assertIn("--admin-token-file", body)
        status, headers, _ = self.ask("/", Host="other.test")
        self.assertEqual((status, headers["WWW-Authenticate"]), (403, None))

    def test_probes_and_scrapes_need_none(self):
        flags = self.token_flags()
        self.start(*flags)
        self.assertEqual({self.ask(path)[0] for path in OPEN}, {200})
        health = subprocess.run(
            [BINARY, "health", "--admin", self.proxy.startup["admin"]], capture_output=True,
            env=environment(AGUI_PROXY_ADMIN_TOKEN_FILE=flags[1]), timeout=PATIENCE)
        self.assertEqual((health.returncode, health.stdout), (0, b"ok\n"))

    def test_a_file_works_as_an_editor_saves_it(self):
        self.start(*self.token_flags("\ufeff\r\n\r\n  p\u00e4ss \r\n\r\n".encode()))
        self.assertEqual(self.ask("/report", Authorization=basic("me:p\u00e4ss"))[0], 200)

    def test_a_file_with_no_token_stops_the_start(self):
        for content, cause in [(b"", "empty"), (b"\xef\xbb\xbf \r\n\n", "empty"),
                               (b"s3cret\nmore\n", "more than one line"),
                               ("s3cret".encode("utf-16"), "UTF-8"), (b"s3cret" * 200, "longer")]:
            with self.subTest(cause):
                message = self.refusal(*self.token_flags(content))
                self.assertRegex(message, f"--admin-token-file: .*{cause}")
                self.assertNotIn("s3cret", message)
        self.assertIn("No such file", self.refusal("--admin-token-file", self.folder() / "none"))
        self.assertIn("directory", self.refusal("--admin-token-file", self.folder()))

    def test_recording_beyond_loopback_needs_it(self):
        for address in ("0.0.0.0:0", ":0", "[::ffff:0.0.0.0]:0"):
            self.assertRegex(self.refusal("--record", "problems", "--admin", address),
                             "--record .*loopback.*--admin-token-file")
        self.start("--record", "all", "--admin", "0.0.0.0:0", *self.token_flags())
        self.assertEqual(self.ask("/")[0], 401)

    def test_recording_on_loopback_does_not(self):
        for address in ("127.8.9.10:0", "localhost:0", "[::1]:0", "[::ffff:127.0.0.1]:0"):
            with self.subTest(address):
                self.start("--record", "all", "--admin", address)
                self.assertEqual(self.ask("/")[0], 200)


if __name__ == "__main__":
    unittest.main()
