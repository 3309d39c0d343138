"""`check` and the npm package on a recording of text, beside a Node script that only parses and
checks the schema; and the package's size and memory."""
import json
import shutil
import subprocess
import tarfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Benchmark, BenchmarkError, Figures, Options, compare, print_table

HERE = Path(__file__).resolve().parent
EVENTS = 1_000_000
QUICK_EVENTS = 10_000
EVENTS_PER_MESSAGE = 500
VALIDATORS = 10_000
QUICK_VALIDATORS = 100
WORDS = ["The", " weather", " in", " Zürich", " is", " mild", ",", " about", " 18", "°C", ".\n"]


def text_run(count: int) -> Iterator[dict[str, object]]:
    ids = {"threadId": "thread-1", "runId": "run-1"}
    yield {"type": "RUN_STARTED", **ids}
    for first in range(1, count - 1, EVENTS_PER_MESSAGE):
        message = {"messageId": f"7d1f3c52-9b0e-4a6d-8c24-{first:012}"}
        yield {"type": "TEXT_MESSAGE_START", **message, "role": "assistant"}
        for index in range(min(EVENTS_PER_MESSAGE, count - 1 - first) - 2):
            yield {"type": "TEXT_MESSAGE_CONTENT", **message, "delta": WORDS[index % len(WORDS)]}
        yield {"type": "TEXT_MESSAGE_END", **message}
    yield {"type": "RUN_FINISHED", **ids}


def write_recording(path: Path, count: int) -> Path:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    with path.open("w", encoding="utf-8") as file:
        for index, event in enumerate(text_run(count)):
            file.write(encode(event | {"timestamp": 1_760_000_000_000 + index}) + "\n")
    return path


def measure(command: list[str | Path], count: int) -> Figures:
    # A child's peak memory starts at its parent's, so the parent must be a small one.
    started = time.perf_counter()
    result = subprocess.run(["time", "-f", "%U %S %M", *command], capture_output=True,
                            text=True, check=False)
    seconds = time.perf_counter() - started
    if result.returncode != 0:
        raise BenchmarkError(f"{command[0]} failed: {result.stdout}{result.stderr}")
    report = json.loads(result.stdout)
    if report["eventCount"] != count or report.get("diagnostics") or report.get("unchecked"):
        raise BenchmarkError(f"{command[0]} did not pass all {count} events: {result.stdout}")
    user, system, peak_kib = map(float, result.stderr.split()[-3:])
    return {"wall ms": seconds * 1000, "CPU ms": (user + system) * 1000,
            "peak MiB": peak_kib / 1024}


def run(options: Options) -> None:
    count = QUICK_EVENTS if options.quick else EVENTS
    whole = write_recording(options.scratch / "whole.jsonl", count)
    tenth = write_recording(options.scratch / "tenth.jsonl", count // 10)
    check: list[str | Path] = [options.build / "agui-proxy", "check", "--json"]
    compare(f"check: {count:,} events of text, {whole.stat().st_size / 1e6:.0f} MB of JSONL", {
        "check": partial(measure, [*check, whole], count),
        "node": partial(measure, ["node", HERE / "schema-only.mjs", whole], count),
        "check on a tenth": partial(measure, [*check, tenth], count // 10),
    }, options.rounds)


def unpack(archive: Path, scratch: Path) -> Path:
    """Returns the package's folder. A script there imports the package by its name."""
    with tarfile.open(archive) as tar:
        tar.extractall(scratch)
    for script in HERE.glob("npm-*.mjs"):
        shutil.copy(script, scratch / "package")
    return scratch / "package"


def print_memory(package: Path, count: int) -> None:
    marks = [count // 10, count, count * 10]
    rows = [["MiB resident, after this many", *(f"{mark:,}" for mark in marks)]]
    for way in ["finalized", "dropped", "dropped, then collected"]:
        result = subprocess.run(
            ["node", "--expose-gc", package / "npm-memory.mjs", way, *map(str, marks)],
            capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise BenchmarkError(f"the validators failed: {result.stderr}")
        rows.append([way, *(f"{size / 2**20:.1f}" for size in json.loads(result.stdout))])
    print_table(rows)


def run_npm(options: Options) -> None:
    archive = options.build / "agui-validate.tgz"
    if not archive.exists():
        print("npm: skipped, as this build has no agui-validate.tgz\n")
        return
    package = unpack(archive, options.scratch)
    count = QUICK_EVENTS if options.quick else EVENTS
    whole = write_recording(options.scratch / "whole.jsonl", count)
    commands: dict[str, list[str | Path]] = {
        "node": ["node", HERE / "schema-only.mjs", whole],
        "command": ["node", package / "bin/agui-validate.cjs", "--json", whole],
        **{way: ["node", package / "npm-api.mjs", way, whole]
           for way in ["validateRecording", "validateBody", "createValidator"]},
    }
    compare(f"npm: {count:,} events of text; the archive has {archive.stat().st_size:,} bytes",
            {name: partial(measure, command, count) for name, command in commands.items()},
            options.rounds)
    print_memory(package, QUICK_VALIDATORS if options.quick else VALIDATORS)


BENCHMARKS: dict[str, Benchmark] = {"check": run, "npm": run_npm}
