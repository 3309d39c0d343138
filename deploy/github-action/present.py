"""A JSON report as GitHub's annotations and job summary. Text from the agent stays text."""
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

Json = Mapping[str, Any]

SEVERITIES = ("error", "warning", "info")
TOTALS = ("errors", "warnings", "info")
# GitHub keeps 50 annotations a job, and drops a summary above 1 MiB.
MAX_ANNOTATIONS = 50
MAX_ROWS = 100


def _percent_escaped(text: str, characters: str) -> str:
    return "".join(f"%{ord(each):02X}" if each in characters else each for each in text)


def command(name: str, message: str, **properties: object) -> str:
    """A workflow command on one line."""
    listed = ",".join(key + "=" + _percent_escaped(str(value), "%\r\n:,")
                      for key, value in properties.items())
    return f"::{name} {listed}::" + _percent_escaped(message, "%\r\n")


def _worst_first(report: Json) -> list[Json]:
    return sorted(report["diagnostics"],
                  key=lambda each: ("known" in each, SEVERITIES.index(each["severity"]),
                                    "symptom" not in each))


def _kind(diagnostic: Json) -> str:
    severity: str = diagnostic["severity"]
    if "symptom" not in diagnostic:
        return severity
    return "symptom" if severity == "info" else f"symptom ({severity})"


def _known(diagnostic: Json) -> str:
    return "known " if "known" in diagnostic else ""


def gone_entries(report: Json) -> list[str]:
    """As the baseline's file has them."""
    return [json.dumps(entry, separators=(",", ":"))
            for entry in report.get("baseline", {}).get("gone", [])]


def _gone_label(report: Json) -> str:
    if report["baseline"]["partial"]:
        return "in the baseline but not seen, as not everything was checked"
    return "gone from the baseline"


def _place(diagnostic: Json) -> str:
    index = diagnostic["eventIndex"]
    return f"event {index}" if index >= 0 else "stream"


def _message(diagnostic: Json) -> str:
    return ": ".join(diagnostic[key] for key in ("file", "origin", "message") if key in diagnostic)


def annotations(report: Json, path_of: Callable[[Json], str | None],
                are_accepted: bool) -> Iterator[str]:
    for reason in report.get("unchecked", [])[:1]:
        yield command("warning", reason, title="AG-UI: not fully checked")
    # A scenario may fail on a status, which is no finding.
    for row in report.get("scenarios", []):
        if row["result"] == "failed":
            yield command("warning" if are_accepted else "error", row.get("detail", ""),
                          title=f"AG-UI scenario {row['name']}")
    if gone := gone_entries(report):
        yield command("notice", "\n".join(gone[:MAX_ROWS]),
                      title=f"AG-UI: {len(gone)} {_gone_label(report)}")
    for each in _worst_first(report)[:MAX_ANNOTATIONS]:
        if _kind(each) != "info":
            path = path_of(each)
            where = {"file": path, "line": each.get("line", 1)} if path else {}
            name = _known(each) + each["rule"] + (" symptom" if "symptom" in each else "")
            level = "error" if each["severity"] == "error" else "warning"
            yield command("notice" if are_accepted or _known(each) else level,
                          f"{_message(each)}\n{each['specUrl']}",
                          title=f"{name} ({_place(each)})", **where)


def _code(text: str) -> str:
    """A code span: the one place where GitHub makes no link, mention, emoji or markup of text."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {' '.join(text.splitlines())} {fence}"


def _table(heads: list[str], rows: Iterable[Iterable[object]]) -> str:
    # A backslash before the bar's own would cancel it in some renderers, so a space parts them.
    cells = ([str(cell).replace("\\|", "\\ |").replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *cells])


def _categories(report: Json) -> str:
    counts = Counter((each["category"], each["severity"]) for each in report["diagnostics"])
    return _table(["Category", "Errors", "Warnings", "Info"],
                  ([category, *(counts[category, severity] for severity in SEVERITIES)]
                   for category in sorted({category for category, _ in counts})))


def _findings(report: Json) -> str:
    return _table(["Rule", "Severity", "Where", "Message"],
                  ([f"[{each['rule']}]({each['specUrl']})", _known(each) + _kind(each),
                    _place(each), _code(_message(each))]
                   for each in _worst_first(report)[:MAX_ROWS]))


def _scenarios(report: Json) -> str:
    return _table(["Scenario", "Result", "Detail"],
                  ([_code(row["name"]), row["result"], _code(row.get("detail", "-"))]
                   for row in report["scenarios"]))


def _sections(report: Json, passed: bool) -> Iterator[str]:
    totals = [report["summary"][name] for name in TOTALS]
    symptoms = report["summary"].get("symptoms", 0)
    remark = f", with {symptoms} symptom{'s' if symptoms > 1 else ''}" if symptoms else ""
    yield f"## AG-UI conformance: {'passed' if passed else 'failed'}{remark}"
    yield _table(["Target", "Events", "Errors", "Warnings", "Info"],
                 [[_code(report["target"]), report["eventCount"], *totals]])
    if "baseline" in report:
        known = report["summary"].get("known", 0)
        yield f"**Baseline:** {known} known, {sum(totals) - known} new"
    if gone := gone_entries(report):
        yield f"**{_gone_label(report).capitalize()}:** {len(gone)}"
        yield "\n".join(f"- {_code(entry)}" for entry in gone[:MAX_ROWS])
    if "scenarios" in report:
        yield _scenarios(report)
    for reason in report.get("unchecked", []):
        yield f"**Not fully checked:** {_code(reason)}"
    if report["diagnostics"]:
        yield _categories(report)
        yield _findings(report)
    if sum(totals) > MAX_ROWS:
        yield f"The table shows {MAX_ROWS} of {sum(totals)} findings."
    if report["skipped"]:
        yield "Not evaluated: " + ", ".join(each["rule"] for each in report["skipped"])


def summary(report: Json, passed: bool) -> str:
    return "".join(f"{section}\n\n" for section in _sections(report, passed))


def failure_summary(cause: str) -> str:
    return f"## AG-UI conformance: not checked\n\nCause: {_code(cause)}\n\n"
