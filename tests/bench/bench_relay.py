"""`serve` beside nginx and HAProxy, on each of the workloads."""
import dataclasses
import json
import resource
import socket
import subprocess
from collections.abc import Callable
from functools import partial

import proxies
import validation
from harness import Benchmark, BenchmarkError, Figures, Options, compare
from workloads import WORKLOADS, Script, Workload

PROXIES = {"nginx": proxies.nginx, "HAProxy": proxies.haproxy, "agui-proxy": proxies.agui_proxy}
SPARE_CONNECTIONS = 256


def shrunk(workload: Workload) -> Workload:
    return dataclasses.replace(workload, streams=min(workload.streams, 50),
                               events=min(workload.events, 2000), gap_ms=min(workload.gap_ms, 2),
                               brief_streams=min(workload.brief_streams, 20))


def allow_connections(connections: int) -> None:
    needed = proxies.files_for(connections)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < needed:
        raise BenchmarkError(f"this load needs {needed} open files, and `ulimit -Hn` is {hard}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, needed), hard))


def drive(setup: proxies.Setup, pid: int, agent: socket.socket, workload: Workload) -> Figures:
    scratch = setup.options.scratch
    arguments = [setup.options.build / "tests/bench/bench_load", pid, setup.listen_port,
                 agent.fileno(), workload.streams, workload.brief_streams, workload.gap_ms * 1000,
                 scratch / "request.json", scratch / "response.sse", setup.identity]
    load = subprocess.run(list(map(str, arguments)), pass_fds=[agent.fileno()],
                          stdout=subprocess.PIPE, check=False)
    if load.returncode != 0:
        raise BenchmarkError(f"the load generator ended with status {load.returncode}")
    figures: Figures = json.loads(load.stdout)
    return figures


def measure(command_for: Callable[[proxies.Setup], list[str]], options: Options,
            workload: Workload, events_per_stream: int) -> Figures:
    connections = workload.streams + SPARE_CONNECTIONS
    allow_connections(connections)
    with socket.create_server((proxies.HOST, 0)) as agent:
        listen_port, admin_port = proxies.free_ports(2)
        setup = proxies.Setup(options, connections, agent.getsockname()[1], listen_port, admin_port,
                              proxies.write_identity(options) if workload.uses_tls else "")
        with proxies.running(command_for(setup), setup.listen_port) as pid:
            figures = drive(setup, pid, agent, workload)
            if command_for is proxies.agui_proxy:
                streams = workload.streams + workload.brief_streams
                validation.confirm(setup.admin_port, streams, streams * events_per_stream)
    return figures


def write_load(workload: Workload, options: Options) -> tuple[Workload, Script]:
    """Writes the files that drive() reads. Returns the workload, which a quick run shrinks."""
    workload = shrunk(workload) if options.quick else workload
    script = workload.write_script(workload.events)
    (options.scratch / "request.json").write_bytes(script.request)
    (options.scratch / "response.sse").write_bytes(script.response)
    return workload, script


def run(name: str, options: Options) -> None:
    workload, script = write_load(WORKLOADS[name], options)
    pace = f"{workload.gap_ms} ms apart" if workload.gap_ms else "flat out"
    if workload.brief_streams:
        pace += f", while {workload.brief_streams:,} others open and close"
    compare(f"{name}: {workload.streams:,} streams of {script.event_count:,} events, {pace}",
            {proxy: partial(measure, command_for, options, workload, script.event_count)
             for proxy, command_for in PROXIES.items()},
            options.rounds)


BENCHMARKS: dict[str, Benchmark] = {name: partial(run, name) for name in WORKLOADS}
