"""What the users of ag-ui-validate import."""
import asyncio
import json
import subprocess
from pathlib import Path

import pytest

import agui_validate
from agui_validate.rules.catalog import CATALOG, RULES
from agui_validate.transport import TransportError, TransportOptions, validate_body
from forms import EVENTS, INPUT, JSONL, PROGRAM, SSE

SSE_TYPE = "text/event-stream"
FRAMES = [f"data: {line}\n\n".encode()
          for line in Path("streams/healthy.jsonl").read_text("utf-8").splitlines()]


async def arriving(*pieces):
    for piece in pieces:
        if isinstance(piece, Exception):
            raise piece
        yield await piece() if callable(piece) else piece


def judge(pieces, content_type=SSE_TYPE, **options):
    return asyncio.run(validate_body(arriving(*pieces), content_type, TransportOptions(**options)))


def rules(result):
    return [each.rule for each in result.report.diagnostics]


def skipped(result):
    return {each.rule for each in result.report.skipped}


def test_the_catalog_has_the_programs_rules():
    assert (agui_validate.CATALOG, agui_validate.RULES) == (CATALOG, RULES)
    assert (CATALOG.catalog_version, CATALOG.spec) == (agui_validate.__version__, "0.x")
    assert tuple(RULES.values()) == CATALOG.rules
    listing = subprocess.run([PROGRAM[0], "rules"], capture_output=True, text=True).stdout
    assert all(rule.id in listing and rule.title in listing for rule in CATALOG.rules)
    rule = RULES["AGUI203"]
    assert (rule.severity, rule.category, rule.since, rule.checked_in) == (
        "error", "toolcall", "0.x", "core")
    assert rule.spec_url.startswith("https://")
    assert RULES["AGUI505"].checked_in == "transport"


def test_a_body_is_judged_however_it_is_cut():
    result = judge([bytes([byte]) for byte in SSE.encode()], recorded=True)
    assert (rules(result), result.event_count) == (["AGUI203"], 3)
    assert (result.status, result.content_type, result.transport_error) == (None, SSE_TYPE, None)
    assert {"AGUI506", "AGUI507", "AGUI508"} <= skipped(result)


def test_the_content_type_is_judged_if_there_is_one():
    assert "AGUI505" in rules(judge(FRAMES, "text/plain"))
    for body in (JSONL, SSE.encode()):
        result = judge(body.splitlines(True), None)
        assert "AGUI203" in rules(result) and "AGUI505" not in rules(result)
        assert "AGUI505" in skipped(result) and "AGUI506" not in skipped(result)


def test_the_request_is_used():
    assert rules(judge([SSE.encode()], recorded=True, input=INPUT)) != rules(
        judge([SSE.encode()], recorded=True, input=INPUT | {"runId": "other"}))


def test_a_failing_body_is_a_finding_unless_it_is_a_recording():
    result = judge([FRAMES[0], RuntimeError("reset")])
    assert ("AGUI508" in rules(result), result.transport_error) == (True, "reset")
    with pytest.raises(TransportError, match="disk"):
        judge([FRAMES[0], OSError("disk")], recorded=True)


def test_text_in_place_of_bytes_is_the_callers_fault():
    with pytest.raises(TypeError, match="str"):
        judge([SSE])


def test_a_silence_is_reported_while_it_lasts():
    told = []

    async def after_a_finding():
        while not told:
            await asyncio.sleep(0.01)
        return FRAMES[1]

    result = judge([FRAMES[0], after_a_finding, *FRAMES[2:]], keepalive_window_ms=50,
                   on_diagnostic=told.append, timeout_ms=20_000)
    assert (told[0].rule, result.transport_error) == ("AGUI506", None)


def test_a_given_clock_measures_silences():
    clock = [0]

    async def a_minute_later():
        clock[0] += 60_000
        return FRAMES[1]

    assert "AGUI506" in rules(judge([FRAMES[0], a_minute_later, *FRAMES[2:]], now=lambda: clock[0]))
    assert "AGUI506" not in rules(judge(FRAMES, now=lambda: clock[0]))


def test_each_event_comes_with_its_findings():
    seen = []
    judge([SSE.encode()], recorded=True,
          on_event=lambda text, found: seen.append((json.loads(text), [f.rule for f in found])))
    assert seen == [(EVENTS[0], []), (EVENTS[1], []), (EVENTS[2], ["AGUI203"])]
