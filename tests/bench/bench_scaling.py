"""How the time and memory of validation grow: each workload at a size, and at ten times that."""
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import bench_check
from harness import Benchmark, Figures, Options, compare

Json = Mapping[str, object]
Workload = Callable[[int], Iterable[Json]]


def events(size: int) -> Iterator[Json]:
    for _ in range(25 * size):
        yield {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "role": "assistant", "delta": "a"}


def open_ids(size: int) -> Iterator[Json]:
    for number in range(size):
        yield {"type": "TEXT_MESSAGE_START", "messageId": f"message-{number}", "role": "assistant"}
    for number in range(size):
        yield {"type": "TEXT_MESSAGE_END", "messageId": f"message-{number}"}


def state(size: int) -> Iterator[Json]:
    yield {"type": "STATE_SNAPSHOT", "snapshot": records(size)}
    yield from map(completion, range(size))


def records(count: int) -> list[Json]:
    return [{"id": number, "title": f"Item number {number}", "done": False, "tags": ["a", "b"]}
            for number in range(count)]


def completion(number: int) -> Json:
    return {"type": "STATE_DELTA",
            "delta": [{"op": "replace", "path": f"/{number}/done", "value": True}]}


def turns(size: int) -> list[Json]:
    """At the larger size, 10,000 messages and 10 MB."""
    return [{"id": f"m{number}", "role": "user" if number % 2 else "assistant",
             "content": f"Message {number}: " + "some words " * 90} for number in range(size // 9)]


def history(size: int) -> Iterator[Json]:
    """Follows a request with those turns."""
    yield {"type": "TEXT_MESSAGE_CHUNK", "messageId": "new", "delta": "Yes."}
    yield {"type": "MESSAGES_SNAPSHOT",
           "messages": [*turns(size), {"id": "new", "role": "assistant", "content": "Yes."}]}


def parallel_calls(size: int) -> Iterator[Json]:
    ids = [f"call-{number}" for number in range(size // 2)]
    yield {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "Searching."}
    for call in ids:
        yield {"type": "TOOL_CALL_CHUNK", "toolCallId": call, "toolCallName": "find",
               "parentMessageId": "m", "delta": "{}"}
    for call in ids:
        yield {"type": "TOOL_CALL_RESULT", "toolCallId": call, "messageId": f"of-{call}",
               "content": "found"}


WORKLOADS: list[Workload] = [events, open_ids, state, history, parallel_calls]


def checker(options: Options, workload: Workload, size: int) -> Callable[[], Figures]:
    ids = {"threadId": "t", "runId": "r"}
    run_events = [{"type": "RUN_STARTED", **ids}, *workload(size), {"type": "RUN_FINISHED", **ids}]
    path = options.scratch / f"{workload.__name__}-{size}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(event | {"timestamp": 1_760_000_000_000}) + "\n"
                        for event in map(dict, run_events))
    command: list[str | Path] = [options.build / "agui-proxy", "check", "--json", path]
    if workload is history:
        request = path.with_suffix(".request.json")
        request.write_text(json.dumps({**ids, "messages": turns(size)}), encoding="utf-8")
        command += ["--request", request, "--off", "AGUI1901"]
    return partial(bench_check.measure, command, len(run_events))


def measure(idle: Callable[[], Figures], checkers: Mapping[str, Callable[[], Figures]]) -> Figures:
    start_up = idle()
    spent = {name: check() for name, check in checkers.items()}
    return {f"{name} {figure}": spent[name][figure] - start_up[figure]
            for name in checkers for figure in ("wall ms", "peak MiB")}


def run(options: Options) -> None:
    small = 10 if options.quick else 9_000
    idle = checker(options, events, 0)
    compare("scaling: by size, less the cost of an empty run", {
        f"{size:,}": partial(measure, idle, {workload.__name__: checker(options, workload, size)
                                             for workload in WORKLOADS})
        for size in (small, 10 * small)
    }, options.rounds)


BENCHMARKS: dict[str, Benchmark] = {"scaling": run}
