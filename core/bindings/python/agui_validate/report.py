"""A report in the formats of `agui-proxy check`, rendered by the library."""
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_char_p
from dataclasses import asdict
from typing import Any

from ._library import SEVERITY_ERROR, Format, library, take_string
from .types import Diagnostic, Report, Summary, camel_case, tally

_ONLY_IF_SET = ("symptom", "symptoms")


def report_to_dict(report: Report) -> dict[str, Any]:
    return asdict(report, dict_factory=lambda members: {
        camel_case(name): value for name, value in members
        if value is not None and (value or name not in _ONLY_IF_SET)})


@contextmanager
def _native(report: Report, target: str | None = None) -> Iterator[int]:
    text = json.dumps(report_to_dict(report) | {"target": target}).encode()
    cause = c_char_p()
    native = library.agui_report_from_json(text, len(text), cause)
    if not native:
        raise ValueError((cause.value or b"").decode())
    try:
        yield native
    finally:
        library.agui_report_free(native)


def _render(report: Report, form: Format, target: str | None = None, color: bool = False) -> str:
    with _native(report, target) as native:
        return take_string(library.agui_report_render(native, form, color))


def _render_diagnostics(diagnostics: Sequence[Diagnostic], form: Format, color: bool) -> str:
    report = Report(list(diagnostics), tally(diagnostics, Summary()))
    # A blank line parts the findings from the summary.
    return _render(report, form, color=color).rpartition("\n\n")[0]


def passes(report: Report, max_warnings: int | None = None) -> bool:
    """Whether it has no error, and no more warnings than allowed."""
    if max_warnings is not None and max_warnings < 0:
        raise ValueError("max_warnings cannot be negative")
    with _native(report) as native:
        return bool(library.agui_report_passes(native, SEVERITY_ERROR,
                                               -1 if max_warnings is None else max_warnings))


def format_diagnostic_line(diagnostic: Diagnostic, color: bool = False) -> str:
    return _render_diagnostics([diagnostic], Format.TEXT, color)


def format_grouped_diagnostics(diagnostics: Sequence[Diagnostic], color: bool = False) -> str:
    return _render_diagnostics(diagnostics, Format.GROUPED, color)


def format_report(report: Report, color: bool = False) -> str:
    return _render(report, Format.TEXT, color=color).rstrip("\n")


def format_report_summary(report: Report, color: bool = False) -> str:
    return _render(report, Format.SUMMARY, color=color).rstrip("\n")


def to_json_report(report: Report, target: str | None = None) -> dict[str, Any]:
    return dict(json.loads(_render(report, Format.JSON, target)))


def to_sarif(report: Report, tool_version: str | None = None,
             artifact_uri: str | None = None) -> dict[str, Any]:
    """Results are located in the recording at `artifact_uri`. `tool_version` is ignored."""
    return dict(json.loads(_render(report, Format.SARIF, artifact_uri)))


def to_junit(report: Report, name: str | None = None) -> str:
    return _render(report, Format.JUNIT, name)
