"""What a client costs that has stopped reading, while its agent sends all that it can."""
import contextlib
import os
import socket
import ssl
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import proxies
from harness import Benchmark, BenchmarkError, Figures, Options, compare

REQUEST = b"POST / HTTP/1.1\r\nHost: bench\r\nContent-Length: 0\r\n\r\n"
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
COMMENT = b": " + b"x" * 60000 + b"\n\n"
CHUNK = b"%x\r\n%s\r\n" % (len(COMMENT), COMMENT)
MOST_CHUNKS = 1000


def resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def queued_bytes(setup: proxies.Setup) -> int:
    """In the kernel, on the proxy's own sockets."""
    total = 0
    for row in Path("/proc/net/tcp").read_text().splitlines()[1:]:
        _, local, remote, _, queues, *_ = row.split()
        if local.endswith(f":{setup.listen_port:04X}") or remote.endswith(
                f":{setup.agent_port:04X}"):
            total += sum(int(queue, 16) for queue in queues.split(":"))
    return total


def stall(setup: proxies.Setup, agent: socket.socket, tls: ssl.SSLContext | None,
          sockets: contextlib.ExitStack) -> None:
    sockets.enter_context(socket.create_connection((proxies.HOST, setup.listen_port))).send(REQUEST)
    peer = agent.accept()[0]
    peer = sockets.enter_context(tls.wrap_socket(peer, server_side=True) if tls else peer)
    peer.recv(4096)
    peer.sendall(HEAD)
    peer.settimeout(0.02)
    with contextlib.suppress(TimeoutError):
        for _ in range(MOST_CHUNKS):
            peer.sendall(CHUNK)
        raise BenchmarkError("the proxy did not hold the agent back")


def measure(command_for: Callable[[proxies.Setup], list[str]], options: Options, identity: str,
            streams: int) -> Figures:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) if identity else None
    if tls:
        tls.load_cert_chain(identity)
    with socket.create_server((proxies.HOST, 0)) as agent, contextlib.ExitStack() as sockets:
        agent.settimeout(proxies.PATIENCE_SECONDS)
        listen_port, admin_port = proxies.free_ports(2)
        setup = proxies.Setup(options, streams + 16, agent.getsockname()[1], listen_port,
                              admin_port, identity)
        with proxies.running(command_for(setup), listen_port) as pid:
            stall(setup, agent, tls, sockets)  # the first pays for what all of them share
            resident, queued = resident_bytes(pid), queued_bytes(setup)
            for _ in range(streams):
                stall(setup, agent, tls, sockets)
            time.sleep(0.1)
            return {"kib_per_stream": (resident_bytes(pid) - resident) / 1024 / streams,
                    "kernel_kib_per_stream": (queued_bytes(setup) - queued) / 1024 / streams}


def run(name: str, uses_tls: bool, options: Options) -> None:
    streams = 10 if options.quick else 100
    identity = proxies.write_identity(options) if uses_tls else ""
    compare(f"{name}: {streams} clients that do not read",
            {proxy: partial(measure, command_for, options, identity, streams)
             for proxy, command_for in (("nginx", proxies.nginx),
                                        ("agui-proxy", proxies.agui_proxy))},
            options.rounds)


BENCHMARKS: dict[str, Benchmark] = {"stalled": partial(run, "stalled", False),
                                    "https-stalled": partial(run, "https-stalled", True)}
