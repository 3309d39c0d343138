"""Options and results. The fields are those of the JSON report, in snake case."""
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

Severity = Literal["error", "warning", "info"]
FeatureStatus = Literal["exercised", "not-exercised", "not-inferable"]
A2uiCatalog = dict[str, Any] | str | bytes

_Record = TypeVar("_Record")


@dataclass
class ValidatorOptions:
    spec: str | None = None
    """The profile: "auto" (the default), "0.x" or "1.0"."""
    features: Sequence[str] | None = None
    severity_overrides: Mapping[str, str] | None = None
    limits: Mapping[str, int] | None = None
    """By the names of the program's flags, such as "max-event-bytes"."""
    symptoms: str | None = None
    """The severity of symptoms: "off", "info" (the default), "warning" or "error"."""
    a2ui_catalogs: Sequence[A2uiCatalog] | None = None
    """A2UI catalogs that the request does not carry, each as a dict or as JSON; not paths."""


@dataclass
class Diagnostic:
    rule: str
    severity: Severity
    message: str
    event_index: int
    """From 0; -1 for the stream as a whole or the request."""
    spec_url: str
    event_type: str | None = None
    pointer: str | None = None
    related_event_index: int | None = None
    category: str | None = None
    blames: Literal["agent", "client"] = "agent"
    breaks_client: bool = False
    profile: str | None = None
    line: int | None = None
    thread_id: str | None = None
    run_id: str | None = None
    symptom: bool = False
    """Legal traffic that breaks the chat."""
    origin: str | None = None
    """From validate_file(): which exchange of an export, such as "entry 3 (POST /agent)"."""
    file: str | None = None
    """From validate_file(): which file of a folder."""


@dataclass
class Summary:
    errors: int = 0
    warnings: int = 0
    info: int = 0
    symptoms: int = 0
    """Each is also counted under its severity."""


@dataclass
class SkippedRule:
    rule: str
    reason: str


@dataclass
class Report:
    diagnostics: list[Diagnostic] = field(default_factory=list)
    summary: Summary = field(default_factory=Summary)
    features: dict[str, FeatureStatus] = field(default_factory=dict)
    skipped: list[SkippedRule] = field(default_factory=list)
    event_count: int = 0
    internal_errors: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """Why part of the input went unjudged, such as a limit that it reached."""


def tally(diagnostics: Sequence[Diagnostic], start: Summary) -> Summary:
    """Adds them to `start`, whose `symptoms`, if it has any, include theirs already."""
    severities = [diagnostic.severity for diagnostic in diagnostics]
    return Summary(start.errors + severities.count("error"),
                   start.warnings + severities.count("warning"),
                   start.info + severities.count("info"),
                   start.symptoms or sum(diagnostic.symptom for diagnostic in diagnostics))


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def from_json(record: type[_Record], members: Mapping[str, Any]) -> _Record:
    keys = {each.name: camel_case(each.name) for each in fields(record)}
    return record(**{name: members[key] for name, key in keys.items() if key in members})


def report_from_json(members: Mapping[str, Any]) -> Report:
    return from_json(Report, {
        **members,
        "diagnostics": [from_json(Diagnostic, each) for each in members["diagnostics"]],
        "summary": from_json(Summary, members["summary"]),
        "skipped": [from_json(SkippedRule, each) for each in members["skipped"]],
    })
