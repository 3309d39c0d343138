"""Validation of every form of file that `agui-proxy check` reads."""
import json
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from ctypes import string_at

from ._command import run_command
from ._host import Host
from ._library import Stream
from ._session import check_options, to_payload
from .types import Report, ValidatorOptions, report_from_json


class _CollectingHost(Host):
    def __init__(self, files_in_memory: Mapping[bytes | None, bytes]) -> None:
        super().__init__(files_in_memory)
        self.printed = {stream.value: bytearray() for stream in Stream}

    def print(self, stream: int, text: int, size: int) -> None:
        self.printed[stream] += string_at(text, size)

    def flush(self) -> None:
        pass


def _flags_of(options: ValidatorOptions) -> list[tuple[str, object]]:
    """Only of what is set, as a capture brings its own settings for the rest."""
    choices = {"profile": options.spec, "symptoms": options.symptoms}
    return [*((flag, value) for flag, value in choices.items() if value),
            *(("features", feature) for feature in options.features or ()),
            *(("rule", f"{rule}={severity}")
              for rule, severity in (options.severity_overrides or {}).items()),
            *(options.limits or {}).items()]


def _run_apart(host: Host, arguments: list[bytes]) -> None:
    """On a thread, because a signal's exception in the main one would be lost in a callback."""
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(run_command, host, arguments).result()
        except BaseException as error:
            host.abort(error)
            raise


def validate_file(source: str | os.PathLike[str] | bytes, options: ValidatorOptions | None = None,
                  *, request: object = None) -> Report:
    """The report on a file or folder at a path, or on a file's contents if `source` is bytes.

    `request` is the RunAgentInput that a recording answered. What cannot be checked at all, such
    as a file of no known form, is a ValueError. A path that leads nowhere is an OSError."""
    options = options or ValidatorOptions()
    check_options(options)
    flags = _flags_of(options)
    in_memory: dict[bytes | None, bytes] = {}
    documents: list[tuple[str, str, object]] = [
        ("a2ui-catalog", f"<a2ui_catalogs[{index}]>", catalog)
        for index, catalog in enumerate(options.a2ui_catalogs or ())]
    if request is not None:
        documents.append(("request", "<request>", request))
    for flag, name, document in documents:
        in_memory[name.encode()] = to_payload(document)
        flags.append((flag, name))
    if isinstance(source, (bytes, bytearray)):
        target, in_memory[None] = b"-", bytes(source)
    else:
        target = os.fsencode(source)
        os.stat(source)
        # It is never a flag, standard input or a URL.
        if target.startswith(b"-") or b"://" in target:
            target = os.path.join(b".", target)

    host = _CollectingHost(in_memory)
    _run_apart(host, [target, b"--json", *(f"--{flag}={value}".encode() for flag, value in flags)])
    if not host.printed[Stream.OUTPUT]:
        complaint = host.printed[Stream.ERROR].decode(errors="replace")
        raise ValueError(complaint.strip().removeprefix("error: "))
    return report_from_json(json.loads(host.printed[Stream.OUTPUT]))
