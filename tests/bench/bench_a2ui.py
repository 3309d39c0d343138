"""How the time to judge A2UI grows: each workload at one size, and at ten times that size."""
import functools
import json
import resource
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from harness import Benchmark, BenchmarkError, Figures, Options, compare

Json = Mapping[str, object]
Workload = Callable[[int], Iterable[Json]]

CATALOG_ID = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
CREATE: Json = {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": CATALOG_ID}}


def batch(*components: Json) -> Json:
    return {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}}


def chain_of(size: int) -> list[Json]:
    """Its last link is missing, which shows that all of it was judged."""
    ids = ["root", *(f"card{number}" for number in range(size))]
    return [{"id": own, "component": "Card", "child": child} for own, child in zip(ids, ids[1:])]


def activity(kind: str, **members: object) -> Json:
    return {"type": f"ACTIVITY_{kind}", "messageId": "a", "activityType": "a2ui-surface", **members}


def snapshot(*messages: Json) -> Json:
    return activity("SNAPSHOT", content={"a2ui_operations": messages})


def addition(path: str, value: Json) -> Json:
    return activity("DELTA", patch=[{"op": "add", "path": path, "value": value}])


def chain(size: int) -> Iterator[Json]:
    yield snapshot(CREATE, batch(*chain_of(size)))


def missing_children(size: int) -> Iterator[Json]:
    cards = ({**card, "child": f"cart{number}"} for number, card in enumerate(chain_of(size)))
    yield snapshot(CREATE, batch(*cards))


def snapshots(size: int) -> Iterator[Json]:
    components_each = 10
    for _ in range(size // components_each):
        yield from chain(components_each)


def appending_deltas(size: int) -> Iterator[Json]:
    yield snapshot(CREATE)
    for card in chain_of(size):
        yield addition("/a2ui_operations/-", batch(card))


def editing_deltas(size: int) -> Iterator[Json]:
    root, *cards = chain_of(size)
    yield snapshot(CREATE, batch(root))
    for card in cards:
        yield addition("/a2ui_operations/1/updateComponents/components/-", card)


def update(path: str, value: object) -> Json:
    return {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": path, "value": value}}


def rows_with(binding: str) -> Json:
    return batch({"id": "root", "component": "Column", "children": ["list", "gone"]},
                 {"id": "list", "component": "List",
                  "children": {"componentId": "row", "path": "/rows"}},
                 {"id": "row", "component": "Text", "text": {"path": binding}})


def blank_rows(size: int) -> Iterator[Json]:
    rows = [{"name": f"row {number}"} for number in range(size)]
    yield snapshot(CREATE, rows_with("absent"), update("/rows", rows))


def data_updates(size: int) -> Iterator[Json]:
    updates = (update(f"/users/u{number // 2}/name", number) for number in range(size))
    yield snapshot(CREATE, rows_with("name"), *updates)


def checked_inputs(size: int) -> Iterator[Json]:
    call = {"call": "length", "args": {"value": {"path": "/name"}, "min": 2}}
    fields: list[Json] = [
        {"id": f"field{number}", "component": "TextField", "label": "Name",
         "checks": [{"condition": call, "message": "Too short"}]} for number in range(size)]
    ids = [*(field["id"] for field in fields), "gone"]
    yield snapshot(CREATE, batch({"id": "root", "component": "Column", "children": ids}))
    for first in range(0, size, 100):
        yield addition("/a2ui_operations/-", batch(*fields[first:first + 100]))


WORKLOADS: list[Workload] = [chain, missing_children, snapshots, appending_deltas, editing_deltas,
                             blank_rows, data_updates, checked_inputs]


def record(folder: Path, workload: Workload, size: int) -> Path:
    ids = {"threadId": "t", "runId": "r"}
    events = [{"type": "RUN_STARTED", **ids}, *workload(size), {"type": "RUN_FINISHED", **ids}]
    path = folder / f"{workload.__name__}-{size}.jsonl"
    path.write_text("".join(json.dumps(event) + "\n" for event in events), encoding="utf-8")
    return path


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def check_cpu_ms(build: Path, recording: Path) -> float:
    command = [str(build / "agui-proxy"), "check", str(recording), "--json",
               "--max-findings", "100"]
    before = children_cpu_ms()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    spent = children_cpu_ms() - before
    if result.returncode != 1 or "is not on the surface" not in result.stdout:
        raise BenchmarkError(f"{recording.name} drew no MISSING_CHILD: {result.stderr}")
    return spent


def measure(build: Path, idle: Path, recordings: Mapping[str, Path]) -> Figures:
    start_up_ms = min(check_cpu_ms(build, idle) for _ in range(3))
    return {f"{name}_cpu_ms": check_cpu_ms(build, path) - start_up_ms
            for name, path in recordings.items()}


def run(options: Options) -> None:
    small = 10 if options.quick else 10_000
    idle = record(options.scratch, chain, 1)
    contenders = {
        f"{size:,}": functools.partial(
            measure, options.build, idle,
            {workload.__name__: record(options.scratch, workload, size) for workload in WORKLOADS})
        for size in (small, 10 * small)
    }
    compare("a2ui-scaling: by number of components", contenders, options.rounds)


BENCHMARKS: dict[str, Benchmark] = {"a2ui-scaling": run}
