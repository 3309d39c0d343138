"""Runs the library's command, and makes the call that it asks for if the target is a URL."""
import asyncio
import json
from collections.abc import Sequence
from ctypes import c_char_p, c_size_t, string_at
from typing import Any

from ._call import Call
from ._host import Host
from ._http import Request
from ._library import COMMAND_CALLS, allocated, library
from ._watch import Watch

# As in `agui-proxy check`. The body of an error matters only for its first event.
_CONNECT_TIMEOUT_S = 10
_ERROR_BODY_WAIT_S = 1
# For another origin, which gets none of the given headers.
_USER_AGENT = "agui-validate"


def _request_of(command: int, asked: dict[str, Any]) -> Request:
    size = c_size_t()
    body = library.agui_command_body(command, size)
    headers = [(name, value.encode(errors="surrogateescape")) for name, value in asked["headers"]]
    return Request(asked["url"], "POST", headers, string_at(body, size.value), _USER_AGENT)


def _call_agent(command: int, host: Host) -> int:
    asked = json.loads(library.agui_command_call(command).decode(errors="surrogateescape"))
    validator = library.agui_command_validator(command)

    def tell(name: str, *arguments: object) -> None:
        getattr(library, f"agui_validator_{name}")(validator, *arguments)
        host.functions.flush(None)
        host.raise_fault()

    watch = Watch(tell, min(asked["keepaliveWindowMs"], asked["stallWindowMs"]), asked["timeoutMs"])
    timeout_s = min(asked["timeoutMs"] / 1000 or _CONNECT_TIMEOUT_S, _CONNECT_TIMEOUT_S)
    call = Call(watch, timeout_s, _ERROR_BODY_WAIT_S)
    try:
        request = _request_of(command, asked)
    except ValueError:
        failure: str | None = "the URL is malformed"
    else:
        failure = asyncio.run(call.run(request))
    return int(library.agui_command_finish(command, call.status, failure and failure.encode(),
                                           watch.has_timed_out, watch.now_us()))


def run_command(host: Host, arguments: Sequence[bytes], may_color: bool = False) -> int:
    """Returns the exit status."""
    borrowed = (c_char_p * len(arguments))(*arguments)
    command = allocated(library.agui_command_new(host.functions, may_color))
    try:
        status: int = library.agui_command_start(command, len(borrowed), borrowed)
        if status == COMMAND_CALLS:
            status = _call_agent(command, host)
    finally:
        library.agui_command_free(command)
        host.close_files()
    host.raise_fault()
    return status
