"""How far a stream is delayed while another brings a large snapshot and many deltas on it."""
import contextlib
import json
import multiprocessing
import select
import socket
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial

import proxies
import validation
from bench_relay import PROXIES
from bench_scaling import completion, records
from harness import Benchmark, BenchmarkError, Figures, Options, compare

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
IDS = {"threadId": "t", "runId": "r"}
TOKEN = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "role": "assistant", "delta": "a"}
READ_BYTES = 1 << 20
GAP_SECONDS = 0.001


def chunk_of(events: Iterable[Mapping[str, object]]) -> bytes:
    data = b"".join(b"data: %s\n\n" % json.dumps(event).encode() for event in events)
    return b"%x\r\n%s\r\n" % (len(data), data)


class Stream:
    """Both ends of one exchange."""

    def __init__(self, stack: contextlib.ExitStack, listener: socket.socket, port: int) -> None:
        self.client = stack.enter_context(
            socket.create_connection((proxies.HOST, port), proxies.PATIENCE_SECONDS))
        self.client.sendall(b"GET /agent HTTP/1.1\r\nHost: app.test\r\n\r\n")
        self.agent = stack.enter_context(listener.accept()[0])
        self.agent.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.agent.recv(READ_BYTES)
        self.agent.setblocking(False)
        self.carry(HEAD + chunk_of([{"type": "RUN_STARTED", **IDS}]), b"}\n\n\r\n")

    def carry(self, data: bytes, ending: bytes) -> None:
        """Returns once the client has been sent all of it, and has read up to `ending`."""
        unsent, tail = memoryview(data), b""
        while unsent or not tail.endswith(ending):
            readable, writable, _ = select.select(
                [self.client], [self.agent] if unsent else [], [], proxies.PATIENCE_SECONDS)
            received = self.client.recv(READ_BYTES) if readable else b""
            if not writable and not received:
                raise BenchmarkError("a stream broke off")
            tail = (tail + received)[-len(ending):]
            unsent = unsent[self.agent.send(unsent) if writable else 0:]

    def finish(self, data: bytes) -> None:
        self.carry(data + chunk_of([{"type": "RUN_FINISHED", **IDS}]) + b"0\r\n\r\n",
                   b"\r\n0\r\n\r\n")


def delays_ms(quiet: Stream, goes_on: Callable[[], bool]) -> list[float]:
    token, delays = chunk_of([TOKEN]), []
    while not delays or goes_on():
        time.sleep(GAP_SECONDS)
        sent_at = time.perf_counter()
        quiet.carry(token, b"}\n\n\r\n")
        delays.append((time.perf_counter() - sent_at) * 1000)
    return delays


def measure(command_for: Callable[[proxies.Setup], list[str]], options: Options, heavy: bytes,
            heavy_events: int) -> Figures:
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(socket.create_server((proxies.HOST, 0)))
        listener.settimeout(proxies.PATIENCE_SECONDS)
        listen_port, admin_port = proxies.free_ports(2)
        setup = proxies.Setup(options, 64, listener.getsockname()[1], listen_port, admin_port)
        stack.enter_context(proxies.running(command_for(setup), setup.listen_port))
        quiet, large = (Stream(stack, listener, setup.listen_port) for _ in range(2))
        # A process of its own, so that it does not hold the interpreter's lock.
        sender = multiprocessing.get_context("fork").Process(target=large.finish, args=[heavy])
        until = time.monotonic() + (0 if options.quick else 1)
        sender.start()
        delays = delays_ms(quiet, lambda: sender.is_alive() or time.monotonic() < until)
        quiet.finish(b"")
        if sender.exitcode != 0:
            raise BenchmarkError("the large stream did not pass")
        if command_for is proxies.agui_proxy:
            validation.confirm(setup.admin_port, 2, heavy_events + len(delays) + 4)
    return {"median_delay_ms": statistics.median(delays), "worst_delay_ms": max(delays)}


def run(options: Options) -> None:
    count, deltas = (3000, 10) if options.quick else (110_000, 5000)
    snapshot = chunk_of([{"type": "STATE_SNAPSHOT", "snapshot": records(count)}])
    heavy = snapshot + chunk_of(map(completion, range(deltas)))
    compare(f"neighbour: beside a snapshot of {len(snapshot) / 1e6:.1f} MB and {deltas:,} deltas",
            {proxy: partial(measure, command_for, options, heavy, 1 + deltas)
             for proxy, command_for in PROXIES.items()}, options.rounds)


BENCHMARKS: dict[str, Benchmark] = {"neighbour": run}
