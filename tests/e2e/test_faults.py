"""Through each fault, a stream that is already open goes on byte for byte, and is validated."""
import collections
import contextlib
import ctypes
import gzip
import http.client
import itertools
import json
import mmap
import os
import resource
import select
import signal
import socket
import subprocess
import threading
import time
import unittest
from pathlib import Path

from support import (BINARY, EMPTY_OK, FINISHED, LAST_CHUNK, PATIENCE, RUN_INPUT, STARTED, STRAY,
                     STREAM_HEAD, Aborted, Agent, Peer, ProxyTest, chunk, environment, request,
                     run_request, sse, wait_until)

FAULTY_BINARY = Path(BINARY).parent / "tests/faults/agui-proxy-faulty"
FOREVER = 1 << 62
BROKE_OFF = (Aborted, ConnectionError)


class Switches(ctypes.Structure):
    """As in tests/faults/faults.c. Allocations are numbered from 1."""
    _fields_ = [(name, ctypes.c_int64) for name in (
        "allocations", "fail_from", "fail_to", "fails_admin", "lookups", "lookups_hang",
        "disk_writes", "disk_hangs", "disk_errno", "nameless_errno", "link_errno", "syncs",
        "syncs_hang")]


class FaultTest(ProxyTest):
    def start_faulty(self, *flags, **switches):
        path = self.folder() / "switches"
        path.write_bytes(bytes(Switches(**switches)))
        with path.open("r+b") as file:
            self.switches = Switches.from_buffer(mmap.mmap(file.fileno(), 0))
        self.faulty_env = {"AGUI_TEST_SWITCHES": str(path)}
        self.start(*flags, binary=FAULTY_BINARY, env=self.faulty_env)

    def open_bystander(self):
        self.bystander = self.open_stream(run_request("bystander", "/bystander"))
        self.pass_piece(*self.bystander, sse(STARTED))
        self.bystander_events = 1

    def assert_bystander_flows(self):
        self.bystander_events += 1
        event = {"type": "CUSTOM", "name": "test.beat", "value": self.bystander_events}
        self.pass_piece(*self.bystander, sse(event))

    def end_bystander(self):
        self.assert_bystander_flows()
        self.pass_piece(*self.bystander, sse(FINISHED))
        self.end_stream(*self.bystander)

    def assert_bystander_ends_well(self):
        self.end_bystander()
        line = self.proxy.wait_for("exchange", requestId="bystander")
        self.assertEqual((line["outcome"], line["events"], line["errors"]),
                         ("success", self.bystander_events + 1, 0))

    def total(self, prefix):
        return sum(value for name, value in self.proxy.metrics().items() if name.startswith(prefix))

    def count_in_process(self, folder):
        return len(os.listdir(f"/proc/{self.proxy.process.pid}/{folder}"))


class LogReader(FaultTest):
    def setUp(self):
        self.start("--log-queue-bytes", "16KiB", "--log-repeats", "1000", read_log=False)
        self.open_bystander()

    def assert_only_lines_are_lost(self):
        self.play(STARTED, *[{**STRAY, "messageId": f"m{n}"} for n in range(500)], FINISHED)
        wait_until(lambda: self.total("agui_log_dropped_total"), "a drop")
        self.end_bystander()
        succeeded = 'agui_exchanges_total{route="/bystander",outcome="success"}'
        wait_until(lambda: self.total(succeeded), "the stream to be counted")

    def test_it_blocks(self):
        self.assert_only_lines_are_lost()

    def test_it_goes_away(self):
        self.proxy.process.stdout.close()
        self.assert_only_lines_are_lost()


class Scrapers(FaultTest):
    def stall(self, data):
        stalled = self.enterContext(socket.socket())
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        stalled.settimeout(PATIENCE)
        stalled.connect(self.proxy.admin_address)
        stalled.sendall(data)
        return stalled

    def test_one_that_stops_reading_holds_nothing_up(self):
        self.start()
        self.open_bystander()
        self.play(STARTED, *[{**STRAY, "messageId": f"m{n}"} for n in range(1000)], FINISHED)
        for page in (b"/metrics", b"/report", b"/live/exchanges"):
            stalled = self.stall(b"GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n" % page * 20)
            self.assertEqual(stalled.recv(12), b"HTTP/1.1 200")
            self.play(STARTED, STRAY, FINISHED)
            self.assert_bystander_flows()
            self.assertEqual(self.proxy.admin("/metrics")[0], 200)
        self.assert_bystander_ends_well()

    def test_hundreds_that_stall_leave_room_for_a_probe(self):
        self.start()
        self.open_bystander()
        before = self.count_in_process("fd")
        stalled = [self.stall(b"GET /metr") for _ in range(300)]
        self.assertEqual(self.proxy.admin("/healthz")[0], 200)
        wait_until(lambda: self.count_in_process("fd") - before <= 64, "the oldest to close")
        self.assertTrue(Peer(stalled[0]).is_closed())
        newest = Peer(stalled[-1])  # it would have timed out, had the probe waited for a place
        newest.send(b"ics HTTP/1.1\r\nHost: localhost\r\n\r\n")
        self.assertEqual(newest.read_head().status, 200)
        self.assert_still_serves()
        self.assert_bystander_ends_well()


class HangingLookup(FaultTest):
    def hang_lookups(self, connect_timeout="100"):
        """Of the name that the route /agent has for a second agent."""
        self.named, config = Agent(self), self.folder() / "proxy.json"
        config.write_text(json.dumps({"routes": [
            {"name": "a", "path": "/agent", "upstream": f"http://agent.test:{self.named.port}"}]}))
        self.start_faulty("--connect-timeout", connect_timeout, "--drain-timeout", "100",
                          "--config", config)
        self.open_bystander()
        self.switches.lookups_hang = 1

    def ask(self, request_id, seconds=PATIENCE):
        """Returns the client, and whether a lookup began for it."""
        before, client = self.switches.lookups, self.proxy.connect(run_request(request_id))
        deadline = time.monotonic() + seconds
        spin_until(lambda: self.switches.lookups > before or time.monotonic() > deadline
                   or self.proxy.logged("exchange", requestId=request_id))
        return client, self.switches.lookups > before

    def hang_request(self):
        client, has_lookup = self.ask("hung")
        self.assertTrue(has_lookup)
        self.assert_bystander_flows()
        return client

    def test_the_request_goes_on_when_the_answer_comes(self):
        self.hang_lookups()
        client = self.hang_request()
        self.switches.lookups_hang = 0
        self.named.accept().send(EMPTY_OK)
        self.assertEqual(client.read_head().status, 200)
        self.assert_bystander_ends_well()

    def test_it_times_out(self):
        self.hang_lookups(connect_timeout="2")
        head, body = self.hang_request().read_message()
        self.assertEqual(head.status, 502)
        self.assertIn(b"Timeout", body)
        self.assert_bystander_ends_well()

    def test_its_client_leaves(self):
        self.hang_lookups()
        self.hang_request().close()
        self.assertEqual(self.proxy.wait_for("exchange", requestId="hung")["status"], 499)
        self.assert_bystander_ends_well()

    def test_the_proxy_stops(self):
        self.hang_lookups()
        client = self.hang_request()
        self.proxy.process.send_signal(signal.SIGTERM)
        self.proxy.wait_for("notice", event="draining")
        self.assert_bystander_ends_well()
        self.proxy.process.send_signal(signal.SIGTERM)
        self.assertTrue(client.is_closed())
        self.assertEqual(self.proxy.process.wait(PATIENCE), 0)

    def test_check_exits_at_its_timeout(self):
        self.hang_lookups()
        result = subprocess.run(
            [FAULTY_BINARY, "check", f"http://agent.test:{self.named.port}", "--timeout", "0.2"],
            env=environment(**self.faulty_env), capture_output=True, timeout=PATIENCE, check=False)
        self.assertEqual((result.returncode, self.switches.lookups > 0), (2, True))

    def test_abandoned_lookups_do_not_pile_up(self):
        self.hang_lookups()
        began, threads, refusals = time.monotonic(), self.count_in_process("task"), []
        for number in range(100):
            client, _ = self.ask(str(number), 0.1)  # a newer libcurl queues some of them
            is_refused = self.proxy.logged("exchange", requestId=str(number))
            refusals += [client.read_message()] if is_refused else []
            client.close()
            self.proxy.wait_for("exchange", requestId=str(number))
        self.assertLessEqual(self.count_in_process("task") - threads, 64 + time.monotonic() - began)
        self.assertEqual(refusals[0][0].status, 502)
        self.assertIn(b"lookups of its name hang", refusals[0][1])
        self.assert_bystander_flows()

        self.switches.lookups_hang = 0
        numbers = itertools.count(100)
        wait_until(lambda: self.ask(str(next(numbers)))[1], "another lookup")
        self.named.accept().send(EMPTY_OK)
        self.assert_still_serves()
        self.assert_bystander_ends_well()


class AgentRestarts(FaultTest):
    def test_its_streams_abort_and_the_next_requests_find_the_new_one(self):
        self.start()
        self.open_bystander()  # the old agent still finishes this one
        client, agent = self.open_stream(run_request("cut"))
        self.pass_piece(client, agent, sse(STARTED))
        pooling, pooled, _, _ = self.forward(request())
        pooled.send(EMPTY_OK.replace(b"close", b"keep-alive"))
        pooling.read_head()

        self.agent.listener.close()
        agent.reset()
        pooled.reset()
        self.assertRaises(BROKE_OFF, client.read_chunk)
        self.assertEqual(self.proxy.wait_for("exchange", requestId="cut")["outcome"], "truncated")
        self.assertEqual(self.proxy.connect(run_request()).read_head().status, 502)
        self.assert_bystander_flows()

        self.agent = Agent(self, port=self.agent.port)
        pooling.send(request())
        self.agent.accept().send(EMPTY_OK)
        self.assertEqual(pooling.read_head().status, 200)
        self.assert_still_serves()
        self.assert_bystander_ends_well()


class NoDescriptors(FaultTest):
    @contextlib.contextmanager
    def no_descriptors(self):
        pid = self.proxy.process.pid
        limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        try:
            yield
        finally:
            resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)

    def test_both_ports_wait_without_spinning(self):
        self.start()
        self.open_bystander()
        with self.no_descriptors():
            client = self.proxy.connect(request("POST"))
            probe = Peer(self.enterContext(socket.create_connection(self.proxy.admin_address)))
            probe.send(request(target="/healthz"))
            before = self.proxy.processor_seconds()
            time.sleep(0.7)
            self.assertLess(self.proxy.processor_seconds() - before, 0.15)
            self.assert_bystander_flows()
        self.assertEqual(probe.read_head().status, 200)
        self.agent.accept().send(EMPTY_OK)
        self.assertEqual(client.read_head().status, 200)
        self.assert_bystander_ends_well()

    def test_a_stream_begins_and_ends_and_only_its_capture_is_lost(self):
        self.start("--capture", self.folder())
        self.open_bystander()
        client, agent, _, _ = self.forward(run_request())
        with self.no_descriptors():
            agent.send(STREAM_HEAD)
            client.read_head()
            self.pass_piece(client, agent, sse(STARTED, STRAY, FINISHED))
            self.end_stream(client, agent)
            line = self.proxy.wait_for("exchange", requestId="run")
            self.assertEqual((line["errors"], line.get("capture")), (1, None))
            self.assert_bystander_ends_well()


def run_events(ids, rows=2):
    message, call = {"messageId": "m"}, {"toolCallId": "c"}
    return [{**STARTED, **ids},
            {"type": "STATE_SNAPSHOT", "snapshot": {"rows": ["x" * 1000] * rows}},
            {"type": "STATE_DELTA", "delta": [{"op": "copy", "from": "/rows/0", "path": "/top"}]},
            {"type": "TEXT_MESSAGE_START", **message, "role": "assistant"},
            {"type": "TEXT_MESSAGE_CONTENT", **message, "delta": "hello"},
            {"type": "TEXT_MESSAGE_END", **message},
            {"type": "TOOL_CALL_START", **call, "toolCallName": "search"},
            {"type": "TOOL_CALL_ARGS", **call, "delta": "{}"},
            {"type": "TOOL_CALL_END", **call},
            {"type": "TOOL_CALL_RESULT", **call, "messageId": "r", "content": "found"},
            {**FINISHED, **ids}]


class Script:
    """An exchange with headers that the proxy must join, drop and extend."""
    numbers = itertools.count()

    def __init__(self, method="POST", rows=2, is_broken=False, is_gzipped=False, is_counted=False,
                 is_early=False, is_tunnel=False):
        self.id = f"victim{next(self.numbers)}"
        self.is_early, self.is_tunnel = is_early, is_tunnel
        ids = {"threadId": self.id, "runId": self.id}
        events = run_events(ids, rows)
        events[1:1] = [STRAY] * is_broken
        self.body = gzip.compress(sse(*events)) if is_gzipped else sse(*events)
        self.upload = json.dumps({**RUN_INPUT, **ids}).encode() if method == "POST" else b""
        hop = ["Connection: X-Hop" + ", Upgrade" * is_tunnel, "X-Hop: 1",
               *["Upgrade: websocket"] * is_tunnel]
        self.request = request(method, "/agent", [
            "Content-Type: application/json", "Accept: application/json",
            "Accept: text/event-stream", "Connection: keep-alive", *hop, f"X-Request-Id: {self.id}",
            "X-Forwarded-For: 192.0.2.1", "X-Forwarded-For: 192.0.2.2"], self.upload or None)
        if is_tunnel:
            lines, self.wire = ["HTTP/1.1 101 Switching Protocols"], self.body
        elif is_counted:
            lines, self.wire = ["HTTP/1.1 200 OK", f"Content-Length: {len(self.body)}"], self.body
        else:
            lines = ["HTTP/1.1 200 OK", "Transfer-Encoding: chunked"]
            self.wire = chunk(self.body) + LAST_CHUNK
        lines += ["Content-Type: text/event-stream", "Connection: close", *hop,
                  *["Content-Encoding: identity", "Content-Encoding: gzip"] * is_gzipped]
        self.head = "\r\n".join([*lines, "", ""]).encode()
        self.has_head_arrived = threading.Event()


class FailingAllocations(FaultTest):
    """Fails an exchange's first allocation, then the second of the next, and so on to the last;
    and then again, with all later ones failing too."""

    def setUp(self):
        self.start_faulty("--capture", self.folder(), "--capture-max-files", "2", "--live-payloads",
                          "--config", self.write_config())
        self.open_bystander()
        self.scripts, self.agent_faults = {}, []

    def write_config(self):
        path = self.folder() / "proxy.json"
        path.write_text(json.dumps({"off": ["AGUI902"], "routes": [
            {"name": "named", "path": ["/a", "/b/*"], "rule": {"AGUI506": "info"}}]}))
        return path

    def serve_scripts(self):
        with contextlib.suppress(OSError):
            while True:
                with contextlib.closing(Peer(self.agent.listener.accept()[0])) as agent:
                    try:
                        self.answer(agent)
                    except BROKE_OFF:
                        pass
                    except Exception as error:
                        self.agent_faults.append(repr(error))

    def answer(self, agent):
        head = agent.read_head()
        script = self.scripts[head.get("X-Request-Id")]
        self.assertEqual([head.get(name) for name in ("X-Forwarded-For", "X-Hop", "Upgrade")],
                         ["192.0.2.1, 192.0.2.2, 127.0.0.1", None,
                          "websocket" if script.is_tunnel else None])
        agent.send(script.head if script.is_early else b"")
        self.assertEqual(b"".join(agent.pieces(head)), script.upload)
        agent.send((b"" if script.is_early else script.head) + script.wire[:100])
        script.has_head_arrived.wait(PATIENCE)  # so that the rest is read in a later turn
        agent.send(script.wire[100:])

    def ask(self, script):
        """Returns whether the response was whole."""
        self.scripts[script.id] = script
        held_back = script.upload if script.is_early else b""
        received = b""
        with contextlib.closing(self.proxy.connect()) as client, contextlib.suppress(*BROKE_OFF):
            try:
                client.send(script.request.removesuffix(held_back))
                if held_back:  # the proxy's own answer waits for the upload
                    select.select([client.socket], [], [], 0.05)
                    client.send(held_back)
                head = client.read_head()
            finally:
                script.has_head_arrived.set()
            if head.status == 503:
                return False
            self.assertEqual((head.line.encode(), head.get("X-Hop")),
                             (script.head.split(b"\r\n")[0], None))
            pieces = iter(client.stream.read1, b"") if script.is_tunnel else client.pieces(head)
            for piece in pieces:
                received += piece
                self.assertTrue(script.body.startswith(received))
            self.assertTrue(received == script.body or script.is_tunnel, "a cut looks whole")
        return received == script.body

    def sweep(self, attempt):
        """`attempt` returns once an allocation has failed or its work is done."""
        for fail_to in (None, FOREVER):
            for number in itertools.count(1):
                self.switches.allocations, self.switches.fail_to = 0, fail_to or number
                self.switches.fail_from = number
                try:
                    attempt()
                except AssertionError as error:
                    error.add_note(f"with allocations {number} to {self.switches.fail_to} failing")
                    raise
                finally:
                    self.switches.fail_from = 0
                # The second piece passes only after the first was validated, and is no event.
                self.assert_bystander_flows()
                self.pass_piece(*self.bystander, b": a comment\n\n")
                if self.switches.allocations < number:
                    break
            self.assertGreater(number, 1)
        self.assert_bystander_ends_well()

    def has_failed(self):
        return self.switches.allocations >= self.switches.fail_from

    def sweep_exchange(self, **options):
        self.in_background(self.serve_scripts)
        self.addCleanup(self.agent.listener.shutdown, socket.SHUT_RDWR)

        def attempt():
            script, before = Script(**options), self.counts
            is_whole = self.ask(script)
            spin_until(lambda: self.has_failed() or self.proxy.logged("exchange",
                                                                      requestId=script.id))
            spin_until(lambda: self.recount()["agui_streams_active"] == 1)
            self.assertEqual(self.agent_faults, [])
            self.assertTrue(is_whole or self.has_failed())
            added = self.counts - before
            if options.get("is_broken"):
                self.assertTrue(added["alarms"] or added["agui_validation_skipped_total"]
                                or not is_whole, "it passed for clean")
            else:
                self.assertFalse(added["alarms"], self.proxy.logged("finding")[-1:])

        self.recount()
        self.sweep(attempt)

    def recount(self):
        """Each metric without its labels, and as `alarms` the findings above info."""
        self.counts = collections.Counter()
        for series, value in self.proxy.metrics().items():
            is_alarm = 'severity="error"' in series or 'severity="warning"' in series
            self.counts["alarms" if is_alarm else series.partition("{")[0]] += value
        return self.counts

    def test_a_healthy_run(self):
        self.sweep_exchange()

    def test_a_broken_run_and_its_capture(self):
        self.sweep_exchange(is_broken=True)

    def test_a_compressed_run(self):
        self.sweep_exchange(is_gzipped=True)

    def test_a_large_snapshot(self):
        self.sweep_exchange(rows=400)

    def test_a_download_of_known_length(self):
        self.sweep_exchange(method="GET", is_counted=True)

    def test_an_early_answer(self):
        self.sweep_exchange(is_early=True)

    def test_a_tunnel(self):
        self.sweep_exchange(method="GET", is_tunnel=True)

    def test_a_reload(self):
        def outcomes():
            return (len(self.proxy.logged("notice", event="reloaded"))
                    + len(self.proxy.logged("notice", event="reload_failed"))
                    + self.total("agui_log_dropped_total"))

        def attempt():
            before = outcomes()
            self.proxy.process.send_signal(signal.SIGHUP)
            spin_until(lambda: outcomes() > before)

        self.sweep(attempt)

    def test_the_admin_port(self):
        self.play(STARTED, STRAY, FINISHED)
        self.proxy.wait_for("exchange", requestId="run")
        newest = json.loads(self.proxy.admin("/live/exchanges")[1])["exchanges"][0]["id"]
        self.switches.fails_admin = 1

        def attempt():
            for page in ("/report", "/report?format=sarif", "/live/totals", "/live/exchanges",
                         f"/live/exchange?id={newest}"):
                with contextlib.suppress(ConnectionError, http.client.HTTPException):
                    status, text = self.proxy.admin(page)
                    self.assertTrue(status == 503 or status == 200 and json.loads(text), page)

        self.sweep(attempt)


def spin_until(condition):
    """As wait_until(), for the hundreds of short waits of a sweep."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.001)


if __name__ == "__main__":
    unittest.main()
