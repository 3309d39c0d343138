"""The history: how its filters scale, and what it adds to the cost of an exchange."""
import contextlib
import http.client
import json
import socket
import sqlite3
import statistics
import subprocess
import time
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

import bench_relay
import proxies
import validation
from harness import Benchmark, BenchmarkError, Figures, Options, compare
from workloads import WORKLOADS, Workload, text

SMALL, LARGE = 10_000, 1_000_000
QUICK_SMALL, QUICK_LARGE = 300, 600
ASKS = 15
LAST_BATCH_SECONDS = 0.8
NO_SIZE_LIMIT = ["--history-max-bytes", str(1 << 36)]

# fill_history.c has the traffic. What is rare is only in the oldest exchanges, and the thread
# "shared" has one exchange in seven. {old} and {later} are 100 exchanges apart, near the start.
FILTERS = [
    "", "route=/plan", "route=/rare", "route=/none", "severity=error", "severity=symptom",
    "rule=AGUI101", "rule=AGUI006", "outcome=run_error", "outcome=cancelled", "problem=true",
    "open=true", "since={old}", "since={end}", "until={later}", "since={old}&until={later}",
    "before={cursor}", "threadId=thread-3", "threadId=shared", "threadId=none", "thread=run-3",
    "thread=request-3", "thread=ab", "thread=none", "route=/plan&problem=true",
    "threadId=shared&rule=AGUI006", "threadId=shared&until={later}&outcome=success",
    "problem=true&thread=none",
    "outcome=truncated&since={old}&until={later}",
]

COST_WORKLOADS = {
    "brief": Workload(text, streams=500, events=8, gap_ms=600, brief_streams=10_000),
    # Long enough for a full file to be trimmed once, and for its log to be moved into it.
    "slow": Workload(text, streams=10, events=8, gap_ms=6000, brief_streams=990),
    "text-500": WORKLOADS["text-500"],
    "text-5000": WORKLOADS["text-5000"],
}


def filled(options: Options, count: int) -> Path:
    path = options.scratch / f"history-{count}.db"
    if not path.exists():
        command = [options.build / "tests/bench/bench_fill_history", count, "--history", path,
                   "--upstream", "http://agent.test", "--max-threads", 0, *NO_SIZE_LIMIT]
        if subprocess.run(list(map(str, command)), check=False).returncode != 0:
            raise BenchmarkError("the history could not be filled")
    return path


def landmarks(path: Path) -> dict[str, object]:
    with contextlib.closing(sqlite3.connect(path)) as database:
        ids = [row[0] for row in database.execute("SELECT id FROM exchanges ORDER BY id")]
    times = {"old": ids[100], "later": ids[200], "end": ids[-100]}
    return {"cursor": ids[250],
            **{name: f"{datetime.fromtimestamp(at / 1e6, timezone.utc):%Y-%m-%dT%H:%M:%S.%fZ}"
               for name, at in times.items()}}


def serving(flags: list[str], setup: proxies.Setup) -> list[str]:
    return [*proxies.agui_proxy(setup), *flags]


def time_answer(connection: http.client.HTTPConnection, query: str, count: int) -> float:
    start = time.perf_counter()
    connection.request("GET", f"/live/exchanges?{query}")
    answer = connection.getresponse().read()
    seconds = time.perf_counter() - start
    # history-cost may have had the file, and a full one loses a thousandth at a time.
    if json.loads(answer).get("kept", 0) < 0.999 * count:
        raise BenchmarkError(f"{query} was not answered from {count:,} exchanges: {answer[:200]!r}")
    return seconds


def time_filters(options: Options, count: int) -> Figures:
    path = filled(options, count)
    marks = landmarks(path)
    agent_port, listen_port, admin_port = proxies.free_ports(3)
    setup = proxies.Setup(options, 0, agent_port, listen_port, admin_port, "")
    connection = http.client.HTTPConnection(proxies.HOST, setup.admin_port, timeout=60)
    command = serving(["--history", str(path), *NO_SIZE_LIMIT], setup)
    with proxies.running(command, setup.listen_port), contextlib.closing(connection):
        return {f"µs for {query or 'no filter'}": 1e6 * statistics.median(
            time_answer(connection, query.format(**marks), count)
            for _ in range(1 if options.quick else ASKS)) for query in FILTERS}


def run_filters(options: Options) -> None:
    counts = (QUICK_SMALL, QUICK_LARGE) if options.quick else (SMALL, LARGE)
    compare("history-filters: the time to answer /live/exchanges",
            {f"{count:,}": partial(time_filters, options, count) for count in counts},
            options.rounds)


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def measure_cost(flags: list[str], options: Options, workload: Workload) -> Figures:
    """All of the proxy's threads count, up to the batch that follows the last exchange."""
    exchanges = workload.streams + workload.brief_streams
    bench_relay.allow_connections(workload.streams + bench_relay.SPARE_CONNECTIONS)
    for file in options.scratch.glob("new.db*"):
        file.unlink()
    with socket.create_server((proxies.HOST, 0)) as agent:
        listen_port, admin_port = proxies.free_ports(2)
        setup = proxies.Setup(options, 0, agent.getsockname()[1], listen_port, admin_port, "")
        with proxies.running(serving(flags, setup), listen_port) as pid:
            validation.scrape(admin_port)
            before = cpu_seconds(pid)
            bench_relay.drive(setup, pid, agent, workload)
            time.sleep(0 if options.quick else LAST_BATCH_SECONDS)
            spent = cpu_seconds(pid) - before
            validation.confirm(admin_port, exchanges, exchanges * (workload.events + 2))
    return {"cpu_us_per_exchange": 1e6 * spent / exchanges}


def run_cost(options: Options) -> None:
    count = QUICK_LARGE if options.quick else LARGE
    new = ["--history", str(options.scratch / "new.db")]
    contenders = {
        "in memory": [],
        "off": ["--live-exchanges", "0"],
        "new file": new,
        "full file": ["--history", str(filled(options, count)), "--live-exchanges", str(count),
                      *NO_SIZE_LIMIT],
        "record all": [*new, "--record", "all"],
    }
    for name, workload in list(COST_WORKLOADS.items())[:1 if options.quick else None]:
        workload = bench_relay.write_load(workload, options)[0]
        compare(f"history-cost: {name}, {workload.streams + workload.brief_streams:,} exchanges",
                {contender: partial(measure_cost, flags, options, workload)
                 for contender, flags in contenders.items()
                 if name != "slow" or contender not in ("off", "record all")},
                options.rounds)


BENCHMARKS: dict[str, Benchmark] = {"history-filters": run_filters, "history-cost": run_cost}
