"""The requests and event streams that the relay benchmarks send. All are healthy."""
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Json = dict[str, object]

# The load generator puts each stream's number in place of the marks.
IDS: Json = {"threadId": "thread-########", "runId": "run-########"}
STAMP: Json = {"timestamp": 1767225600000}
WORDS = ["The", " forecast", " for", " São Paulo", " is", ' "mild"', ",", " with", " rain", ".\n"]
HISTORY_BYTES = 50_000


@dataclass(frozen=True)
class Script:
    request: bytes
    response: bytes
    event_count: int


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


def script(request: Json, events: list[Json]) -> Script:
    version: Json = {"protocolVersion": "1.0"}
    started: Json = {"type": "RUN_STARTED", **IDS, **version}
    finished: Json = {"type": "RUN_FINISHED", **IDS}
    run: list[Json] = [started, *events, finished]
    frames = (b"data: %s\n\n" % encode(event | STAMP) for event in run)
    return Script(encode({**IDS, **version, **request}), b"".join(frames), len(run))


def words(count: int) -> Iterator[str]:
    return itertools.islice(itertools.cycle(WORDS), count)


def text_message(message_id: str, deltas: int) -> Iterator[Json]:
    yield {"type": "TEXT_MESSAGE_START", "messageId": message_id, "role": "assistant"}
    for word in words(deltas):
        yield {"type": "TEXT_MESSAGE_CONTENT", "messageId": message_id, "delta": word}
    yield {"type": "TEXT_MESSAGE_END", "messageId": message_id}


def tool_call(call_id: str, parent_id: str) -> Iterator[Json]:
    call: Json = {"toolCallId": call_id}
    yield {"type": "TOOL_CALL_START", **call, "toolCallName": "find", "parentMessageId": parent_id}
    for piece in ['{"query', '":"hotels', ' in Lisbon"', ',"nights":', '3,"stars"', ":[4,5]}"]:
        yield {"type": "TOOL_CALL_ARGS", **call, "delta": piece}
    yield {"type": "TOOL_CALL_END", **call}
    yield {"type": "TOOL_CALL_RESULT", **call, "messageId": f"result-{call_id}",
           "content": '{"hotels":[{"name":"Avenida","price":140}]}'}


def mixed_turn(turn: int) -> Iterator[Json]:
    yield from text_message(f"text-{turn}", 15)
    yield from tool_call(f"call-{turn}", f"text-{turn}")
    for step in range(4):
        yield {"type": "STATE_DELTA", "delta": [
            {"op": "replace", "path": "/progress", "value": turn},
            {"op": "add", "path": f"/stops/{step}/note", "value": {"done": True, "by": "agent"}},
        ]}
    for word in words(10):
        yield {"type": "TEXT_MESSAGE_CHUNK", "messageId": f"chunks-{turn}", "delta": word}


def long_request() -> Json:
    messages: list[Json] = []
    request: Json = {
        "state": {"progress": 0, "stops": [{"name": f"stop {n}", "day": n} for n in range(20)]},
        "tools": [{"name": "confirm", "description": "Asks the user",
                   "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}}],
        "messages": messages,
    }
    roles = itertools.cycle(["user", "assistant"])
    while len(encode(request)) < HISTORY_BYTES:
        messages.append(
            {"id": f"history-{len(messages)}", "role": next(roles), "content": "".join(words(80))})
    return request


def text(events: int) -> Script:
    """One message, of `events` events, in answer to one short question."""
    question = {"id": "question", "role": "user", "content": "How is the weather?"}
    return script({"messages": [question]}, list(text_message("answer", events - 2)))


def mixed(events: int) -> Script:
    """Whole turns, until there are `events` events, in answer to a long conversation."""
    stream: list[Json] = []
    turns = itertools.count()
    while len(stream) < events:
        stream.extend(mixed_turn(next(turns)))
    return script(long_request(), stream)


@dataclass(frozen=True)
class Workload:
    write_script: Callable[[int], Script]
    streams: int
    events: int  # in each stream, between RUN_STARTED and RUN_FINISHED
    gap_ms: int  # between the events of a stream; 0 is flat out
    brief_streams: int = 0  # further ones, each opened, answered and closed among the paced events
    uses_tls: bool = False  # between the proxy and the agent


WORKLOADS = {
    "text-500": Workload(text, streams=500, events=40, gap_ms=50),
    "text-5000": Workload(text, streams=5000, events=8, gap_ms=500),
    "text-5000-churn": Workload(text, streams=5000, events=8, gap_ms=500, brief_streams=2000),
    "text-flat-out": Workload(text, streams=8, events=200_000, gap_ms=0),
    "https-500": Workload(text, streams=500, events=40, gap_ms=50, uses_tls=True),
    "https-5000": Workload(text, streams=5000, events=8, gap_ms=500, uses_tls=True),
    "https-flat-out": Workload(text, streams=8, events=200_000, gap_ms=0, uses_tls=True),
    "mixed-500": Workload(mixed, streams=500, events=40, gap_ms=50),
    "mixed-flat-out": Workload(mixed, streams=8, events=40_000, gap_ms=0),
}
