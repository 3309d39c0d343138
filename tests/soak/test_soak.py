"""Random exchanges through two workers, while the admin port is read and the settings reload.
docs/soak.md describes the checks and the variables."""
import collections
import json
import os
import signal
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from peers import Agent, Client  # noqa: E402
from plans import Cut, plan_exchange  # noqa: E402
from support import Proxy, ProxyTest, identity, tls_context, wait_until  # noqa: E402

EXCHANGES = int(os.environ.get("AGUI_SOAK_EXCHANGES", 1500))
SEED = int(os.environ.get("AGUI_SOAK_SEED", 1))
CLIENTS = 16
ROUNDS = 5  # the first is the warm-up
MIB = 1 << 20
MEMORY_SLACK = 16 * MIB  # what the proxy may keep of freed memory before it trims its heaps

# Small, so that the warm-up fills all that the proxy keeps on purpose.
STORES = ["--max-threads", "50", "--live-exchanges", "50", "--live-bytes", "1MiB",
          "--report-findings", "20", "--capture-max-files", "10"]
ADMIN_PAGES = ["/metrics", "/report", "/report?format=sarif", "/report?format=junit",
               "/live/totals", "/live/exchanges?severity=error", "/readyz"]


def config(generation, tls_agent):
    return json.dumps({"routes": [
        {"name": "named", "path": "/named", "keepalive-window": 100 + generation % 2},
        {"name": "tls", "path": "/tls/**", "upstream": tls_agent.url,
         "upstream-ca": identity()[0]}]})


class JudgedProxy(Proxy):
    """Holds each exchange's log line against its plan, and keeps no line."""

    def __init__(self, test, *flags):
        self.unlogged, self.notices = {}, collections.Counter()
        super().__init__(test, *flags)

    def _read_log(self):
        for text in self.process.stdout:
            line = json.loads(text)
            if line["kind"] == "notice":
                self.notices[line["event"]] += 1
            elif line["kind"] == "exchange":
                self.judge(line, self.unlogged.pop(line["requestId"], None))

    def judge(self, line, plan):
        if not plan:
            self.test.note_failure(f"a line for no open exchange: {line}")
        elif plan.cut == Cut.NONE and plan.kind in ("healthy", "large", "broken"):
            is_right = (line["errors"] > 0 if plan.kind == "broken"
                        else (line["errors"], line["events"]) == (0, plan.events))
            if not (is_right and line["validated"]):
                self.test.note_failure(f"{plan} was misjudged: {line}")


class Soak(ProxyTest):
    maxDiff = None

    def setUp(self):
        self.failures, self.played, self.reloads = [], [], 0
        self.captures, self.config = self.folder(), self.folder() / "proxy.json"
        self.agent = Agent(self, self.note_failure)
        self.tls_agent = Agent(self, self.note_failure, tls_context(identity()))
        self.config.write_text(config(0, self.tls_agent))
        self.proxy = JudgedProxy(self, "--upstream", self.agent.url, "--workers", "2", *STORES,
                                 "--config", self.config, "--capture", self.captures,
                                 "--live-payloads")
        self.process = Path(f"/proc/{self.proxy.process.pid}")

    def note_failure(self, text):
        self.failures.append(f"seed {SEED}: {text}")

    def play_all(self, numbers):
        client = Client(self.proxy.address, self.agent, self.tls_agent)
        while not self.failures and (number := next(numbers, None)) is not None:
            plan = self.proxy.unlogged[str(number)] = plan_exchange(SEED, number)
            self.played.append(number)
            try:
                client.play(plan)
            except Exception as error:
                self.note_failure(f"{plan}: {error!r}")
        client.close()

    def read_admin_port(self):
        for page in ADMIN_PAGES:
            self.assertEqual(self.proxy.admin(page)[0], 200, page)
        for exchange in json.loads(self.proxy.admin("/live/exchanges")[1])["exchanges"][:4]:
            self.assertIn(self.proxy.admin(f"/live/exchange?id={exchange['id']}")[0], (200, 404))

    def reload(self):
        self.reloads += 1
        self.config.write_text(config(self.reloads, self.tls_agent))
        self.proxy.process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.proxy.notices["reloaded"] == self.reloads, "the reload")

    def play_round(self, numbers):
        with ThreadPoolExecutor(CLIENTS) as threads:
            clients = [threads.submit(self.play_all, numbers) for _ in range(CLIENTS)]
            try:
                while not self.failures:
                    self.read_admin_port()
                    self.reload()
                    if not wait(clients, 0.1).not_done:
                        break
            except BaseException as error:
                self.note_failure(repr(error))  # which stops the clients
                raise
        for client in clients:
            client.result()
        self.assertEqual(self.failures[:3], [])

    def total(self, name):
        return sum(value for series, value in self.proxy.metrics().items()
                   if series.startswith(name))

    def come_to_rest(self):
        wait_until(lambda: self.total("agui_streams_active") == 0, "the streams to end")
        self.assertEqual(self.total("agui_exchanges_total"), len(self.played))
        wait_until(lambda: not self.proxy.unlogged, "a log line for each exchange")
        self.assertEqual(self.failures[:3], [])

    def descriptors(self):
        """Without the connections that rest in the proxy's pool."""
        resting = len(self.agent.connections) + len(self.tls_agent.connections)
        return len(os.listdir(self.process / "fd")) - resting

    def settled_descriptors(self):
        counts = collections.deque(maxlen=60)  # longer than the proxy waits to tidy up
        wait_until(lambda: counts.append(self.descriptors()) or counts.count(counts[0]) == 60,
                   "the descriptors to settle")
        return counts[0]

    def memory(self):
        status = (self.process / "status").read_text().splitlines()
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("RssAnon"))

    def test_soak(self):
        began, memory, descriptors = time.monotonic(), [], None
        for index in range(ROUNDS):
            first, played = (EXCHANGES * edge // ROUNDS for edge in (index, index + 1))
            self.play_round(iter(range(first, played)))
            self.come_to_rest()
            descriptors = descriptors or self.settled_descriptors()
            wait_until(lambda: self.descriptors() <= descriptors, "the descriptors to return")
            memory.append(self.memory())
            print(f"{played} exchanges, {time.monotonic() - began:.0f} s, {self.reloads} reloads, "
                  f"{self.descriptors()} descriptors, {memory[-1] / MIB:.1f} MiB", flush=True)
        self.assertGreater(self.total("agui_captures_total"), 0)
        # A sanitizer holds freed memory back. AddressSanitizer reports leaks at the exit instead.
        if "san.so" not in (self.process / "maps").read_text():
            self.assertLess(min(memory[-2:]), memory[0] + MEMORY_SLACK)


if __name__ == "__main__":
    unittest.main()
