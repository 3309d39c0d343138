import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from agui_validate import ValidatorOptions, validate_file
from agui_validate.report import report_to_dict
from forms import A2UI, A2UI_CATALOG, FORMS, INPUT, JSONL, PROGRAM, UTF_16, lines


def rules(report):
    return [each.rule for each in report.diagnostics]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_programs_report(form, tmp_path):
    path = tmp_path / "run"
    path.write_bytes(FORMS[form])
    expected = json.loads(subprocess.run([*PROGRAM, path, "--json"], capture_output=True).stdout)
    report = validate_file(path)
    assert report == validate_file(str(path)) == validate_file(FORMS[form])
    ours = report_to_dict(report)
    for key in ("summary", "features", "skipped", "eventCount"):
        assert ours[key] == expected[key]
    for key in ("rule", "message", "line", "origin"):
        assert ([each.get(key) for each in ours["diagnostics"]]
                == [each.get(key) for each in expected["diagnostics"]])


def test_a_folders_findings_name_their_files(tmp_path):
    for name, contents in (("a", JSONL), ("b", FORMS["har"]), ("c", UTF_16)):
        (tmp_path / name).write_bytes(contents)
    report = validate_file(tmp_path)
    assert [Path(each.file).name for each in report.diagnostics if each.rule == "AGUI203"] == [
        "a", "b"]
    assert "UTF-16" in "".join(report.unchecked)


def test_a_path_is_never_a_flag_or_a_url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("http:")
    for name in ("-", "--help", "http://run", os.fsdecode(b"\xff")):
        Path(name).write_bytes(JSONL)
        assert rules(validate_file(name)) == ["AGUI203"]


def test_options_apply():
    def found(source, request=None, **options):
        return validate_file(source, ValidatorOptions(**options), request=request)

    assert "AGUI203" not in rules(found(JSONL, severity_overrides={"AGUI203": "off"}))
    assert found(JSONL, spec="0.x").diagnostics[0].profile == "0.x"
    assert found(JSONL, limits={"max-event-bytes": 60}).unchecked
    assert found(JSONL, request=INPUT | {"runId": "other"}) != found(JSONL, request=INPUT)
    assert "MISSING_PROPERTY" in rules(found(lines(A2UI), a2ui_catalogs=[A2UI_CATALOG]))
    twice = Path("streams/said-twice.jsonl")
    assert found(twice, symptoms="error").summary.errors == found(twice).summary.errors + 1
    delta = JSONL.splitlines(True)[0] + lines([{"type": "STATE_DELTA", "delta": []}])
    assert found(delta, features=["shared-state"]) != found(delta)


def test_a_capture_keeps_its_own_settings():
    capture = json.loads(FORMS["capture"])
    capture["settings"]["profile"] = "0.x"
    report = validate_file(json.dumps(capture).encode())
    assert {each.profile for each in report.diagnostics} == {"0.x"}


def test_what_cannot_be_checked_raises():
    with pytest.raises(FileNotFoundError):
        validate_file("missing")
    with pytest.raises(ValueError, match="UTF-16"):
        validate_file(UTF_16)
    with pytest.raises(ValueError, match="AGUI999"):
        validate_file(JSONL, ValidatorOptions(severity_overrides={"AGUI999": "off"}))


def test_an_exception_in_the_host_comes_through(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "listdir", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        validate_file(tmp_path)


def test_a_signals_exception_ends_the_wait_for_a_pipe():
    def interrupt(*_):
        raise KeyboardInterrupt

    reader, writer = os.pipe()
    previous = signal.signal(signal.SIGUSR1, interrupt)
    sender = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1])
    with open(reader), open(writer), pytest.raises(KeyboardInterrupt):
        sender.start()
        validate_file(f"/dev/fd/{reader}")
    signal.signal(signal.SIGUSR1, previous)
