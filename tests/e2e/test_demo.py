"""`agui-proxy demo`, as a newcomer meets it."""
import contextlib
import itertools
import json
import re
import signal
import socket
import subprocess
import tempfile
import threading
import unittest

from support import BINARY, PATIENCE, Peer, environment, request

FREE_PORTS = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"]

# What each run draws: its symptoms, warnings and errors, and its outcome.
EXPECTED = {
    "/chat": ([], "success"),
    "/content-after-end": (["AGUI101"], "success"),
    "/no-terminal-event": (["AGUI003"], "truncated"),
    "/tool": ([], "success"),
    "/text-twice": (["AGUI2005"], "success"),
    "/bad-patch": (["AGUI302"], "success"),
    "/event-after-finish": (["AGUI004"], "success"),
    "/state": ([], "success"),
    "/answer-vanishes": (["AGUI2004"], "success"),
    "/crlf": (["AGUI1501"], "success"),
    "/dropped-connection": (["AGUI508"], "truncated"),
    "/buffered": ([], "success"),
    "/a2ui-missing-child": (["MISSING_CHILD"], "success"),
}


class DemoTest(unittest.TestCase):
    def start(self, *flags):
        self.process = self.enterContext(subprocess.Popen(
            [BINARY, "demo", *FREE_PORTS, *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True, env=environment()))
        self.addCleanup(self.process.kill)
        watchdog = threading.Timer(PATIENCE, self.process.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.log = map(json.loads, self.process.stdout)
        self.startup = next(self.log)

    def next_exchange(self):
        findings = []
        for line in self.log:
            if line["kind"] == "exchange":
                return line, findings
            if line["kind"] == "finding":
                findings.append(line)
        self.fail("the log ended")

    def fetch(self, which, data):
        host, port = self.startup[which].rsplit(":", 1)
        with contextlib.closing(Peer(socket.create_connection((host, int(port))))) as peer:
            peer.send(data)
            head, body = peer.read_message()
        return head.status, body.decode()

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        errors = self.process.communicate(timeout=PATIENCE)[1]
        self.assertEqual(self.process.returncode, 0, errors)
        return errors

    def test_each_run_draws_what_it_is_there_to_show(self):
        self.start()
        drawn = {}
        for _ in EXPECTED:
            exchange, findings = self.next_exchange()
            self.assertTrue(exchange["validated"], exchange)
            serious = [line["rule"] for line in findings if line["level"] != "info"]
            drawn[exchange["path"]] = (serious, exchange["outcome"])
            if exchange["path"] == "/buffered":
                self.assertEqual([line["rule"] for line in findings], ["AGUI507"])
        self.assertEqual(drawn, EXPECTED)
        self.assertEqual(self.next_exchange()[0]["path"], "/chat")
        self.assertRegex(self.fetch("admin", request(target="/metrics"))[1],
                         r'agui_findings_total\{rule="AGUI101".*\} [1-9]')
        listing = self.fetch("listen", request())[1]
        self.assertEqual(re.findall(r"^  (/\S+)", listing, re.MULTILINE), list(EXPECTED))
        self.stop()

    def test_the_suggested_command_works_and_flags_apply(self):
        self.start("--rule", "AGUI101=warning")
        welcome = "".join(itertools.takewhile(lambda line: "Ctrl-C" not in line,
                                              self.process.stderr))
        command = re.search(r"curl -N .*\\\n.*", welcome)[0]
        stream = subprocess.run(command, shell=True, capture_output=True, text=True, check=True,
                                env=environment(no_proxy="*"), timeout=PATIENCE).stdout
        self.assertIn('"type":"RUN_FINISHED","threadId":"t1","runId":"r1"', stream)
        finding = next(line for line in self.log
                       if line.get("runId") == "r1" and line.get("rule") == "AGUI101")
        self.assertEqual(finding["severity"], "warning")
        self.stop(signal.SIGINT)

    def live(self, path):
        data = request(target=f"/live/{path}", headers=["Authorization: Bearer s3cret"])
        return json.loads(self.fetch("admin", data.replace(b"app.test", b"localhost"))[1])

    def test_it_records_its_runs(self):
        self.start()
        self.next_exchange()
        first = self.live("exchanges")["exchanges"][-1]
        messages = self.live(f"conversation?id={first['id']}")["messages"]
        self.assertEqual([message["content"] for message in messages],
                         ["Weather?", "It is 18 degrees in Lisbon."])
        self.stop()

    def test_beyond_loopback_it_records_only_with_a_token(self):
        token = self.enterContext(tempfile.NamedTemporaryFile(buffering=0))
        token.write(b"s3cret")
        public = ["--admin", "0.0.0.0:0"]
        for flags, record in [(public, "off"), ([*public, "--admin-token-file", token.name], "all"),
                              (["--record", "off"], "off")]:
            with self.subTest(flags):
                self.start("--drain-timeout", "0", *flags)
                self.startup["admin"] = self.startup["admin"].replace("0.0.0.0", "127.0.0.1")
                self.assertEqual(self.live("exchanges")["record"], record)
                self.assertEqual("--admin-token-file" in self.stop(), flags == public)

    def test_its_healthy_chat_stays_so_on_a_second_turn(self):
        self.start()
        check = subprocess.run([BINARY, "check", f"http://{self.startup['listen']}/chat",
                                "--scenarios=second-turn"], capture_output=True, text=True,
                               timeout=PATIENCE, env=environment())
        self.assertRegex(check.stdout, "✔ second-turn +passed")
        self.stop()

    def test_the_agent_refuses_what_is_no_run(self):
        self.start()
        for target, body, status in [("/chat", b"{", 400), ("/chat", b'{"threadId":1}', 400),
                                     ("/chat", b" " * (2**20 + 1), 413), ("/other", b"{}", 404)]:
            with self.subTest(target=target, status=status):
                answer = self.fetch("listen", request("POST", target, body=body))
                self.assertEqual(answer[0], status)
        self.stop()

    def test_it_stops_cleanly_in_the_middle_of_a_run(self):
        self.start("--drain-timeout", "0")
        next(line for line in self.process.stderr if line.startswith("demo: /chat"))
        self.stop()

    def test_bad_flags_and_taken_ports_are_named(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            address = f"127.0.0.1:{taken.getsockname()[1]}"
            for flag, value in [("--upstream", f"http://{address}"), ("--listen", address)]:
                with self.subTest(flag):
                    result = subprocess.run([BINARY, "demo", *FREE_PORTS, flag, value], text=True,
                                            capture_output=True, timeout=PATIENCE, check=False)
                    self.assertEqual(result.returncode, 2)
                    self.assertIn(flag, result.stderr)


if __name__ == "__main__":
    unittest.main()
