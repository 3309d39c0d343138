import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from agui_validate import Summary, ValidatorOptions, create_validator
from agui_validate import report as formats
from agui_validate.pytest_plugin import assert_valid_agui, validate_agui

HEALTHY = Path("streams/healthy.jsonl").read_text("utf-8")
BROKEN = Path("streams/broken.jsonl").read_text("utf-8")


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


def from_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n\r\n")


class Model:
    def __init__(self, members):
        self.members = members

    def model_dump(self, **options):
        assert options == {"mode": "json", "by_alias": True, "exclude_none": True}
        return self.members


FORMS = {
    "dicts": parsed,
    "strings": str.splitlines,
    "models": lambda text: map(Model, parsed(text)),
    "jsonl": str,
    "windows text": from_windows,
    "windows bytes": lambda text: from_windows(text).encode(),
    "windows file": lambda text: io.StringIO(from_windows(text)),
    "sse": lambda text: "".join(f"data: {line}\n\n" for line in text.splitlines()),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gets_the_same_verdict(form):
    assert_valid_agui(form(HEALTHY), max_warnings=0)
    with pytest.raises(AssertionError, match=r"AGUI203 +error +event 2 .*call_7.*\n.*https://"):
        assert_valid_agui(form(BROKEN))


@pytest.mark.parametrize("nothing", [[], "", "\ufeff\r\n", [""]])
def test_no_events_are_not_valid(nothing):
    with pytest.raises(AssertionError):
        assert_valid_agui(nothing)


def test_feed_finalize_and_report():
    validator = create_validator()
    assert validator.feed(parsed(BROKEN)[0]) == []
    [malformed] = validator.feed("{\0\ud800")
    assert (malformed.rule, malformed.event_index, malformed.line) == ("AGUI502", 1, 2)
    assert validator.report() == validator.report()
    assert validator.report().diagnostics == [malformed]
    assert [each.rule for each in validator.finalize()] == ["AGUI003"]
    assert validator.finalize() == validator.feed("{") == []
    report = validator.report()
    assert (report.summary, report.event_count) == (Summary(errors=2), 2)
    assert "AGUI506" in [each.rule for each in report.skipped]


def test_overrides_and_max_warnings():
    demoted = {"AGUI203": "warning"}
    assert_valid_agui(BROKEN, severity_overrides=demoted)
    assert_valid_agui(BROKEN, severity_overrides=demoted, max_warnings=1)
    with pytest.raises(AssertionError, match="max_warnings=0"):
        assert_valid_agui(BROKEN, severity_overrides=demoted, max_warnings=0)


@pytest.mark.parametrize("options, rule", [
    ({"features": ["shared-state"]}, "AGUI305"),
    ({"request": {"threadId": "t1", "runId": "other", "messages": []}}, "AGUI1001"),
])
def test_options_reach_the_core(options, rule):
    assert rule in [each.rule for each in validate_agui(HEALTHY, **options).diagnostics]


def test_a_catalog_may_be_a_dict_or_json():
    catalog = {"catalogId": "shop", "components": {"Price": {"required": ["amount"]}}}
    components = [{"id": "root", "component": "Price"}]
    stream = [{"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "shop"}},
              {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}}]
    assert validate_agui(stream).diagnostics == []
    for form in (catalog, json.dumps(catalog), json.dumps(catalog).encode("utf-8-sig")):
        report = validate_agui(stream, a2ui_catalogs=[form])
        assert [each.rule for each in report.diagnostics] == ["MISSING_PROPERTY"]


def test_a_stream_past_a_limit_is_not_called_valid():
    with pytest.raises(AssertionError, match="(?s)checked in full.*max-event-bytes"):
        assert_valid_agui(HEALTHY, limits={"max-event-bytes": 70})


def test_totals_count_findings_that_are_not_listed():
    report = validate_agui(["{"] * 5, spec="0.x", limits={"max-findings": 2})
    assert len(report.diagnostics) == 2
    assert report.summary == validate_agui(["{"] * 5, spec="0.x").summary


@pytest.mark.parametrize("options, cause", [
    ({"spec": "2"}, "unknown spec '2'"),
    ({"features": ["flying"]}, "unknown feature 'flying'"),
    ({"features": "shared-state"}, "list of names"),
    ({"severity_overrides": {"AGUI0": "off"}}, "AGUI0"),
    ({"severity_overrides": {"AGUI203": "loud"}}, "loud"),
    ({"limits": {"max-fun": 1}}, "unknown limit 'max-fun'"),
    ({"limits": {"max-ids": 2**64 + 1}}, "max-ids cannot be"),
    ({"a2ui_catalogs": {"catalogId": "shop"}}, "list of catalogs"),
    ({"a2ui_catalogs": ['{"catalogId": 7}']}, r"catalogs\[0\]: line 1, column 15: '/catalogId'"),
])
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        create_validator(ValidatorOptions(**options))


@pytest.mark.parametrize("received", [None, {"type": "RUN_STARTED"}, [object()]])
def test_what_is_no_recording_is_a_type_error(received):
    with pytest.raises(TypeError):
        assert_valid_agui(received)


def test_formats():
    report = validate_agui(from_windows(BROKEN))
    [result] = formats.to_sarif(report, artifact_uri="run.jsonl")["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 5}
    suite = ElementTree.fromstring(formats.to_junit(report, "<run>"))[0]
    assert (suite.get("name"), suite.get("failures")) == ("<run>", "1")
    assert formats.to_json_report(report)["diagnostics"][0]["relatedEventIndex"] == 1
    assert formats.format_report_summary(report).startswith("1 error, 0 warnings, 0 info across 3")
    assert len(formats.format_diagnostic_line(report.diagnostics[0]).splitlines()) == 2
    assert "×2" in formats.format_grouped_diagnostics(report.diagnostics * 2)


def test_a_symptom_is_marked_and_fails_only_if_it_is_raised():
    said_twice = Path("streams/said-twice.jsonl").read_text("utf-8")
    report = validate_agui(said_twice)
    assert [each.rule for each in report.diagnostics if each.symptom] == ["AGUI2005"]
    assert report.summary == Summary(info=2, symptoms=1)
    silenced = formats.report_to_dict(validate_agui(said_twice, symptoms="off"))
    assert silenced["summary"] == {"errors": 0, "warnings": 0, "info": 1}
    assert_valid_agui(said_twice, max_warnings=0)
    with pytest.raises(AssertionError, match=r"AGUI2005  symptom \(error\)"):
        assert_valid_agui(said_twice, symptoms="error")
    with pytest.raises(AssertionError, match="AGUI2005  symptom event"):
        assert_valid_agui(said_twice, severity_overrides={"AGUI902": "error"})
    with pytest.raises(ValueError, match="symptoms"):
        validate_agui(said_twice, symptoms="loud")
