"""For each limit of validation, a response that passes its default."""
import gzip

from support import FINISHED, STARTED, sse

MIB = 1 << 20
CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"


def run_of(*parts):
    return b"".join([sse(STARTED), *parts, sse(FINISHED)])


def state(text):
    return b'data: {"type":"STATE_SNAPSHOT","snapshot":%s}\n\n' % text


def delta(*steps):
    return sse({"type": "STATE_DELTA", "delta": steps})


def copy(source, path):
    return {"op": "copy", "from": source, "path": path}


def numbered(event, count):
    template = sse(event)
    return b"".join(template.replace(b"#", b"%d" % number) for number in range(count))


def doubling_patch():
    return state(b"{}") + delta(*(copy("", f"/{number}") for number in range(40)))


def towers():
    """Few bytes for many containers that are too large to be kept as text."""
    return b"[%s]" % b",".join([b"[" * 500 + b"]" * 500] * 10_000)


def long_call():
    call = {"toolCallId": "c"}
    return (sse({"type": "TOOL_CALL_START", "toolCallName": "f", **call})
            + sse({"type": "TOOL_CALL_ARGS", "delta": " " * 50_000, **call}) * 400
            + sse({"type": "TOOL_CALL_END", **call}))


def surfaces():
    """Bare A2UI, in which each message stays below every other limit."""
    components = [{"id": f"{n}", "component": "Divider"} for n in range(100_000)]
    template = sse(
        {"version": "v0.9", "createSurface": {"surfaceId": "s#", "catalogId": CATALOG}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s#", "components": components}})
    return b"".join(template.replace(b"#", b"%d" % number) for number in range(8))


ONE_DELTA = delta({"op": "add", "path": "/-", "value": 1})

# These bodies break a rule as well: the official client takes no event of that size.
FAULTY = {"event_size", "findings", "corrupt_encoding"}

# reason, Content-Encoding, a function that makes the body
RESPONSES = [
    ("event_size", None, lambda: run_of(state(b'"%s"' % (b"x" * 40 * MIB)))),
    ("nesting", None, lambda: run_of(state(b"[" * MIB + b"]" * MIB))),
    ("ids", None, lambda: run_of(numbered({"type": "STEP_STARTED", "stepName": "#"}, 210_000))),
    ("argument_size", None, lambda: run_of(long_call())),
    ("state_size", None, lambda: run_of(state(towers()), ONE_DELTA)),
    ("state_size", None, lambda: run_of(doubling_patch())),
    ("state_depth", None, lambda: run_of(state(b"[" * 600 + b"]" * 600), ONE_DELTA)),
    ("patch_work", None, lambda: run_of(state(b'{"a":[%s0]}' % (b"0," * 200_000)),
                                        delta(copy("/a", "/b")) * 100)),
    ("findings", None, lambda: run_of(b"data: x\n\n" * 110_000)),
    ("a2ui_size", None, surfaces),
    ("expansion", "gzip, gzip",
     lambda: gzip.compress(gzip.compress(run_of(b":\n" * 8 * MIB)))),
    ("unsupported_encoding", "compress", run_of),
    ("corrupt_encoding", "gzip", run_of),
]
