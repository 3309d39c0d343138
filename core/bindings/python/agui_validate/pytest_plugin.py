"""Assertions for tests. They work under any runner, and do not import pytest."""
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from .report import format_report, passes
from .transport import TransportOptions, validate_endpoint
from .types import A2uiCatalog, Report, ValidatorOptions
from .validator import Recording, Validator

_MAX_SHOWN = 50


def pytest_configure(config: Any) -> None:
    """Fails a test that forgets to await its assertion, which would otherwise pass unchecked."""
    for warning in ("coroutine 'assert_valid_agui_endpoint' was never awaited",
                    "Exception ignored.*assert_valid_agui_endpoint"):
        config.addinivalue_line("filterwarnings", f"error:{warning}")


def _fault_of(report: Report, max_warnings: int | None) -> str | None:
    if not passes(report, max_warnings):
        return ("it has errors" if report.summary.errors
                else f"it has more warnings than max_warnings={max_warnings}")
    if report.unchecked:
        return "it could not be checked in full"
    return None if report.event_count else "it has no events"


def _assert_valid(report: Report, max_warnings: int | None) -> None:
    __tracebackhide__ = True
    if fault := _fault_of(report, max_warnings):
        worth = [each for each in report.diagnostics if each.severity != "info" or each.symptom]
        shown = [each for severity in ("error", "warning", "info")
                 for each in worth if each.severity == severity][:_MAX_SHOWN]
        details = format_report(replace(report, diagnostics=shown, skipped=[]))
        raise AssertionError(f"expected a valid AG-UI stream, but {fault}:\n{details}")


def validate_agui(received: Recording, *, features: Sequence[str] | None = None,
                  severity_overrides: Mapping[str, str] | None = None, spec: str | None = None,
                  limits: Mapping[str, int] | None = None, request: object = None,
                  symptoms: str | None = None,
                  a2ui_catalogs: Sequence[A2uiCatalog] | None = None) -> Report:
    """The report on a list of events, or on the text of a JSONL or SSE capture."""
    options = ValidatorOptions(spec, features, severity_overrides, limits, symptoms, a2ui_catalogs)
    validator = Validator(options, request=request)
    validator.feed_recording(received)
    validator.finalize()
    return validator.report()


def assert_valid_agui(received: Recording, *, features: Sequence[str] | None = None,
                      severity_overrides: Mapping[str, str] | None = None,
                      max_warnings: int | None = None, **options: Any) -> None:
    """Raises AssertionError with the findings. `options` are those of validate_agui()."""
    __tracebackhide__ = True
    _assert_valid(validate_agui(received, features=features, severity_overrides=severity_overrides,
                                **options), max_warnings)


async def validate_agui_endpoint(url: str, *, features: Sequence[str] | None = None,
                                 severity_overrides: Mapping[str, str] | None = None,
                                 spec: str | None = None, limits: Mapping[str, int] | None = None,
                                 symptoms: str | None = None,
                                 a2ui_catalogs: Sequence[A2uiCatalog] | None = None,
                                 **transport: Any) -> Report:
    """The report on one run of a live endpoint. `transport` takes TransportOptions' fields."""
    options = ValidatorOptions(spec, features, severity_overrides, limits, symptoms, a2ui_catalogs)
    return (await validate_endpoint(url, TransportOptions(options, **transport))).report


async def assert_valid_agui_endpoint(url: str, *, features: Sequence[str] | None = None,
                                     severity_overrides: Mapping[str, str] | None = None,
                                     max_warnings: int | None = None, **options: Any) -> None:
    """Raises AssertionError with the findings. `options` are validate_agui_endpoint()'s."""
    __tracebackhide__ = True
    _assert_valid(await validate_agui_endpoint(
        url, features=features, severity_overrides=severity_overrides, **options), max_warnings)
