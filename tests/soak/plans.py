"""What each exchange of the soak is to do, from the seed and its number alone."""
import enum
import functools
import gzip
import json
import random
from dataclasses import dataclass, field

from support import LAST_CHUNK, RUN_INPUT, STRAY, chunk, sse

KIB = 1024
NOISE = random.Random(0).randbytes(2048 * KIB)


class Cut(enum.Enum):
    NONE = enum.auto()
    CLIENT_IN_UPLOAD = enum.auto()
    CLIENT_IN_RESPONSE = enum.auto()
    AGENT_IN_UPLOAD = enum.auto()
    AGENT_IN_HEAD = enum.auto()
    AGENT_IN_BODY = enum.auto()


@dataclass
class Message:
    """`framing` is chunked, counted, close (it ends with the connection) or none."""
    lines: list
    body: bytes = b""
    framing: str = "none"
    is_read_slowly: bool = False

    def head(self):
        framing = {"chunked": ["Transfer-Encoding: chunked"],
                   "counted": [f"Content-Length: {len(self.body)}"]}.get(self.framing, [])
        return "\r\n".join([*self.lines, *framing, "", ""]).encode()

    def wire(self, dice, size=None):
        """The framed body, or only as much as carries its first `size` bytes."""
        if self.framing != "chunked":
            return self.body[:size]
        whole = b"".join(map(chunk, split(dice, self.body[:size])))
        if size is None:
            return whole + LAST_CHUNK
        return whole + dice.choice([b"", b"1", b"1\r", b"1\r\n"])


@dataclass
class Plan:
    number: int
    kind: str
    request: Message
    response: Message
    events: int = 0
    uses_tls: bool = False
    is_early: bool = False  # the response's head comes before the upload is read
    cut: Cut = Cut.NONE
    cut_at: int = 0  # in the body or head that `cut` names
    resets: bool = False  # the side that cuts; otherwise it hangs up
    seed: int = field(default=0, repr=False)

    def __str__(self):
        sides = (f"{m.lines[0]}, {len(m.body)} bytes, {m.framing}"
                 for m in (self.request, self.response))
        return (f"exchange {self.number} ({self.kind}; {'; '.join(sides)}; early={self.is_early}; "
                f"cut {self.cut.name} at {self.cut_at}, resets={self.resets})")


def split(dice, data):
    """Up to seven pieces, none of them empty."""
    edges = sorted({0, len(data), *(dice.randint(0, len(data)) for _ in range(dice.randrange(7)))})
    return [data[start:end] for start, end in zip(edges, edges[1:])]


def noise(dice):
    most = dice.choices([0, 100, 20 * KIB, 1024 * KIB], [1, 8, 8, 2])[0]
    start = dice.randrange(1024 * KIB)
    return NOISE[start:start + dice.randint(0, most)]


@functools.cache
def conversation(variant):
    """The frames between a run's first and last."""
    dice = random.Random(variant)
    events = [{"type": "STATE_SNAPSHOT", "snapshot": {"count": 0}}]
    for turn in range(dice.randint(1, 3)):
        message, call = {"messageId": f"m{turn}"}, {"toolCallId": f"c{turn}"}
        events += [
            {"type": "TEXT_MESSAGE_START", **message, "role": "assistant"},
            *({"type": "TEXT_MESSAGE_CONTENT", **message, "delta": "wörd " * dice.randint(1, 9)}
              for _ in range(dice.randint(1, 12))),
            {"type": "TEXT_MESSAGE_END", **message},
            {"type": "TOOL_CALL_START", **call, "toolCallName": "search"},
            {"type": "TOOL_CALL_ARGS", **call, "delta": '{"query":'},
            {"type": "TOOL_CALL_ARGS", **call, "delta": '"x"}'},
            {"type": "TOOL_CALL_END", **call},
            {"type": "TOOL_CALL_RESULT", **call, "messageId": f"r{turn}", "content": "found"},
            {"type": "STATE_DELTA", "delta": [{"op": "replace", "path": "/count", "value": turn}]}]
    return [sse(event) for event in events]


@functools.cache
def large_state(size):
    """A snapshot of about `size` bytes, and deltas that apply only to it and only in order."""
    rows = [{"id": row, "text": f"{row:0>226}"} for row in range(size // 250)]
    deltas = [[{"op": "test", "path": "/step", "value": step},
               {"op": "replace", "path": "/step", "value": step + 1},
               {"op": "remove", "path": f"/rows/{step * 7}/text"}] for step in range(40)]
    return [sse({"type": "STATE_SNAPSHOT", "snapshot": {"step": 0, "rows": rows}}),
            *(sse({"type": "STATE_DELTA", "delta": delta}) for delta in deltas)]


def plan_run(dice, number, kind):
    ids = {"threadId": f"t{number // 3}", "runId": f"r{number}"}
    middle = (large_state(dice.choice([300, 500, 1000, 2000]) * KIB) if kind == "large"
              else conversation(dice.randrange(50)))
    frames = [sse({"type": "RUN_STARTED", **ids}), *middle, sse({"type": "RUN_FINISHED", **ids})]
    if kind == "broken":
        frames.insert(dice.randrange(1, len(frames)), dice.choice(
            [sse(STRAY), b'data: {"type":\n\n', sse({"type": "TOOL_CALL_END"})]))
    body = b"".join(frames)
    if kind == "garbled":
        at = dice.randrange(len(body))
        body = body[:at] + dice.randbytes(dice.randint(1, 40)) + body[at + dice.randrange(40):]
    lines = ["HTTP/1.1 200 OK", "Content-Type: text/event-stream"]
    if dice.random() < 0.1:
        lines.append("Content-Encoding: gzip")
        body = gzip.compress(body, 1, mtime=0)
    request = Message([f"POST /{dice.choice(['agent', 'named'])}?{number} HTTP/1.1",
                       "Content-Type: application/json", "Accept: text/event-stream"],
                      json.dumps({**RUN_INPUT, **ids}).encode(),
                      dice.choice(["counted", "counted", "chunked"]))
    framing = dice.choices(["chunked", "counted", "close"], [8, 1, 1])[0]
    return Plan(number, kind, request, Message(lines, body, framing), events=len(frames))


def plan_other(dice, number, kind):
    response = Message(["HTTP/1.1 200 OK", "Content-Type: application/octet-stream"], noise(dice),
                       dice.choices(["chunked", "counted", "close"], [3, 3, 1])[0])
    if kind == "download":
        return Plan(number, kind, Message([f"GET /file?{number} HTTP/1.1"]), response)
    if kind == "upload":
        request = Message([f"PUT /file?{number} HTTP/1.1"], noise(dice),
                          dice.choice(["counted", "chunked"]))
        # With no body, the head would end the answer, and with that the upload.
        is_early = dice.random() < 0.3 and len(response.body) > 0
        return Plan(number, kind, request, response, is_early=is_early)
    upgrade = ["Connection: Upgrade", "Upgrade: websocket"]
    return Plan(number, kind, Message([f"GET /socket?{number} HTTP/1.1", *upgrade], noise(dice)),
                Message(["HTTP/1.1 101 Switching Protocols", *upgrade], response.body, "close"))


def choose_cut(dice, plan):
    """Only a cut that the other side can tell from a proper end."""
    sizes = {Cut.CLIENT_IN_RESPONSE: len(plan.response.body),
             Cut.AGENT_IN_BODY: len(plan.response.body),
             Cut.CLIENT_IN_UPLOAD: len(plan.request.body)}
    if not plan.is_early:
        sizes[Cut.AGENT_IN_UPLOAD] = len(plan.request.body)
        sizes[Cut.AGENT_IN_HEAD] = len(plan.response.head()) - len("\r\n")
    cut = dice.choice(list(sizes))
    if sizes[cut]:
        plan.cut = cut
        plan.cut_at = dice.choice([0, sizes[cut] - 1, *dice.choices(range(sizes[cut]), k=4)])
        plan.resets = dice.random() < 0.5 or (cut, plan.response.framing) == (
            Cut.AGENT_IN_BODY, "close")


KINDS = {"healthy": 45, "broken": 8, "garbled": 4, "large": 1, "download": 22, "upload": 17,
         "tunnel": 3}


def plan_exchange(seed, number):
    dice = random.Random(seed << 32 | number)
    kind = dice.choices(list(KINDS), KINDS.values())[0]
    is_run = kind in ("healthy", "broken", "garbled", "large")
    plan = (plan_run if is_run else plan_other)(dice, number, kind)
    plan.seed = dice.getrandbits(32)
    request = plan.request
    if kind != "tunnel" and request.framing != "chunked" and dice.random() < 0.05:
        request.lines[0] = request.lines[0].replace("HTTP/1.1", "HTTP/1.0")
    plan.uses_tls = number // 3 % 3 == 0  # so that each thread stays with one agent
    if plan.uses_tls:
        request.lines[0] = request.lines[0].replace(" /", " /tls/")
    request.lines += ["Host: soak.test", f"X-Request-Id: {number}"]
    for message in (request, plan.response):
        message.is_read_slowly = dice.random() < (0.5 if len(message.body) > 100 * KIB else 0.03)
    if kind != "tunnel" and dice.random() < 0.25:
        choose_cut(dice, plan)
    return plan
