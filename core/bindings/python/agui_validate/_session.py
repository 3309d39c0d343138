"""One agui_validator, with its configuration and its findings."""
import itertools
import json
import os
import weakref
from ctypes import c_size_t, c_ssize_t, create_string_buffer, string_at
from typing import Any

from ._library import Callbacks, Format, OnEvent, OnFinding, Source, allocated, library, take_string
from .types import Diagnostic, Report, ValidatorOptions, from_json, report_from_json, tally

_PROBLEM_BYTES = 512


def to_payload(value: object) -> bytes:
    """The JSON that an agent or a client would send for `value`; text is taken as it is."""
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    text = value if isinstance(value, str) else json.dumps(value, default=_model_members)
    return text.encode(errors="surrogatepass")


def _model_members(value: Any) -> object:
    if not hasattr(value, "model_dump"):
        raise TypeError(f"a value of type {type(value).__name__} has no JSON form")
    # As the encoder of the official Python SDK writes its Pydantic models.
    return value.model_dump(mode="json", by_alias=True, exclude_none=True)


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def _set_limit(config: int, name: str, value: int) -> None:
    limits = itertools.takewhile(bool, map(library.agui_limit_at, itertools.count()))
    names = [limit[0].decode() for limit in limits]
    _require(name in names, f"unknown limit {name!r}; the limits are {', '.join(names)}")
    _require(c_ssize_t(value).value == value
             and library.agui_config_set_limit(config, names.index(name), value),
             f"the limit {name} cannot be {value}")


def _add_catalog(config: int, index: int, catalog: object) -> None:
    text = to_payload(catalog)
    problem = create_string_buffer(_PROBLEM_BYTES)
    is_added = library.agui_config_add_a2ui_catalog(config, text, len(text), problem, len(problem))
    _require(is_added, f"a2ui_catalogs[{index}]: {problem.value.decode(errors='replace')}")


def _configure(config: int, options: ValidatorOptions) -> None:
    library.agui_config_set_hash_key(config, os.urandom(16))
    _require(library.agui_config_set_profile(config, (options.spec or "auto").encode()),
             f"unknown spec {options.spec!r}; use 'auto', '0.x' or '1.0'")
    _require(library.agui_config_set_symptoms(config, str(options.symptoms or "info").encode()),
             f"symptoms cannot be {options.symptoms!r}; use 'error', 'warning', 'info' or 'off'")
    _require(not isinstance(options.features, str), "features is a list of names, not a string")
    for feature in options.features or ():
        _require(library.agui_config_declare_feature(config, feature.encode()),
                 f"unknown feature {feature!r}")
    for rule, severity in (options.severity_overrides or {}).items():
        _require(library.agui_config_set_severity(config, rule.encode(), str(severity).encode()),
                 f"cannot set {rule} to {severity!r}: name a known rule, and 'error', 'warning', "
                 "'info' or 'off'")
    for name, value in (options.limits or {}).items():
        _set_limit(config, name, value)
    _require(not isinstance(options.a2ui_catalogs, (str, bytes, dict)),
             "a2ui_catalogs is a list of catalogs, not one catalog")
    for index, catalog in enumerate(options.a2ui_catalogs or ()):
        _add_catalog(config, index, catalog)


def check_options(options: ValidatorOptions) -> None:
    """Raises the ValueError that a validator with these options would."""
    config = allocated(library.agui_config_new())
    try:
        _configure(config, options)
    finally:
        library.agui_config_free(config)


def _current_payload(validator: int) -> bytes:
    size = c_size_t()
    payload = library.agui_validator_payload(validator, size)
    return string_at(payload, size.value) if payload else b""


class Session:
    def __init__(self, options: ValidatorOptions | None, source: Source,
                 keepalive_window_us: int | None = None,
                 stall_window_us: int | None = None, keeps_events: bool = False) -> None:
        config = allocated(library.agui_config_new())
        weakref.finalize(self, library.agui_config_free, config)
        _configure(config, options or ValidatorOptions())
        if keepalive_window_us is not None:
            _require(library.agui_config_set_keepalive_window(config, keepalive_window_us),
                     "keepalive_window_ms must be above 0")
        if stall_window_us is not None:
            _require(library.agui_config_set_stall_window(config, stall_window_us),
                     "stall_window_ms must be above 0")

        # The callbacks hold no reference to self, so the C memory goes with the last user's.
        rendered: list[int | None] = []
        payloads: list[bytes] = []
        self._rendered, self._payloads = rendered, payloads
        self._callbacks = Callbacks(OnFinding(lambda _, finding: rendered.append(
            library.agui_finding_render(finding, None, Format.JSON, False))))
        if keeps_events:
            self._callbacks.on_event = OnEvent(
                lambda *_: payloads.append(_current_payload(validator)))
        self._diagnostics: list[Diagnostic] = []
        self._event_indexes = itertools.count()
        validator: int = allocated(
            library.agui_validator_new(config, source, self._callbacks, None))
        self._validator = validator
        weakref.finalize(self, library.agui_validator_free, validator)

    def call(self, name: str, *arguments: object) -> list[Diagnostic]:
        """Calls agui_validator_<name>, and returns what that found."""
        getattr(library, f"agui_validator_{name}")(self._validator, *arguments)
        rendered, self._rendered[:] = self._rendered[:], []
        found = [from_json(Diagnostic, json.loads(take_string(each))) for each in rendered]
        self._diagnostics += found
        return found

    def take_events(self) -> list[tuple[int, str]]:
        """With `keeps_events`, the index and text of each event since the last call."""
        payloads, self._payloads[:] = self._payloads[:], []
        return [(next(self._event_indexes), each.decode(errors="replace")) for each in payloads]

    def report(self) -> Report:
        # A fresh agui_report gives all but the delivered findings, at any point of the stream.
        native = allocated(library.agui_report_new(None, 0))
        library.agui_report_add_validator(native, self._validator, None)
        rendered = library.agui_report_render(native, Format.JSON, False)
        library.agui_report_free(native)
        report = report_from_json(json.loads(take_string(rendered)))
        report.diagnostics = list(self._diagnostics)
        report.summary = tally(self._diagnostics, report.summary)
        return report
