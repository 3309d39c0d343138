"""Validation of a live endpoint or of a response's body, with real timing."""
from collections.abc import AsyncIterable, Callable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from ._call import Call
from ._http import Request
from ._library import Ending, Source
from ._session import Session, to_payload
from ._watch import Interrupted, Watch
from .types import Diagnostic, Report, ValidatorOptions


class TransportError(Exception):
    """There is no stream to judge: the endpoint is unreachable, or its status is not 2xx."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class TransportOptions:
    validator: ValidatorOptions | None = None
    headers: Mapping[str, str] | None = None
    input: object = None
    """The RunAgentInput to send, in place of default_run_agent_input()."""
    method: str = "POST"
    keepalive_window_ms: float = 30_000
    timeout_ms: float | None = None
    """For the whole exchange."""
    on_diagnostic: Callable[[Diagnostic], object] | None = None
    stall_window_ms: float = 30_000
    """How long a run may go without an event before it hangs."""
    recorded: bool = False
    """For validate_body(): the body is a recording, so its timing says nothing."""
    now: Callable[[], float] | None = None
    """A clock in milliseconds, by which silences are measured in place of the real one."""
    on_event: Callable[[str, list[Diagnostic]], object] | None = None
    """Is given the text of each event, and the findings that it drew."""


@dataclass
class TransportResult:
    report: Report
    status: int | None
    """None from validate_body()."""
    content_type: str | None
    event_count: int
    transport_error: str | None = None
    """Why the body did not come to its proper end."""


def default_run_agent_input() -> dict[str, Any]:
    message = {"id": str(uuid4()), "role": "user", "content": "Say hello in one sentence."}
    return {"threadId": str(uuid4()), "runId": str(uuid4()), "state": {}, "messages": [message],
            "tools": [], "context": [], "forwardedProps": {}}


class _Judge:
    """A validator that is given a stream as it arrives, and tells the options' callbacks."""

    def __init__(self, options: TransportOptions, source: Source) -> None:
        if options.timeout_ms is not None and options.timeout_ms <= 0:
            raise ValueError("timeout_ms must be above 0")
        self._options = options
        self._session = Session(options.validator, source,
                                round(options.keepalive_window_ms * 1000),
                                round(options.stall_window_ms * 1000), bool(options.on_event))
        self.watch = Watch(self.tell, min(options.keepalive_window_ms, options.stall_window_ms),
                           options.timeout_ms, options.now)

    def tell(self, name: str, *arguments: object) -> None:
        found = self._session.call(name, *arguments)
        if self._options.on_event:
            by_event: dict[int, list[Diagnostic]] = {}
            for diagnostic in found:
                by_event.setdefault(diagnostic.event_index, []).append(diagnostic)
            for index, text in self._session.take_events():
                self._options.on_event(text, by_event.get(index, []))
        if self._options.on_diagnostic:
            for diagnostic in found:
                self._options.on_diagnostic(diagnostic)

    def finish(self, status: int | None, content_type: str | None,
               failure: str | None) -> TransportResult:
        self.tell("finish", Ending.COMPLETE if failure is None else Ending.BROKEN,
                  self.watch.now_us())
        report = self._session.report()
        if self.watch.has_timed_out:
            report.unchecked.append(f"the rest of the body: {failure}")
        return TransportResult(report, status, content_type, report.event_count, failure)


def _request_of(url: str, options: TransportOptions) -> Request:
    method = options.method.upper()
    headers = {"accept": "text/event-stream, application/x-ndjson"}
    body = None
    if method != "GET":
        headers["content-type"] = "application/json"
        body = to_payload(default_run_agent_input() if options.input is None else options.input)
    headers |= {name.lower(): value for name, value in (options.headers or {}).items()}
    return Request(url, method, [(name, value if isinstance(value, bytes)
                                  else str(value).encode("latin-1"))
                                 for name, value in headers.items()], body)


async def validate_endpoint(url: str, options: TransportOptions | None = None) -> TransportResult:
    """Starts a run at `url` and judges its stream as it arrives. It follows a 307 or 308."""
    options = options or TransportOptions()
    judge = _Judge(options, Source.ENDPOINT)
    request = _request_of(url, options)
    judge.tell("request_head", request.method.encode(), request.target().encode(),
               *map(request.header, ("content-type", "content-encoding", "accept")))
    judge.tell("request_body", request.body or b"", len(request.body or b""))
    call = Call(judge.watch, options.timeout_ms and options.timeout_ms / 1000)
    failure = await call.run(request)
    if not call.status:
        raise TransportError(f"the request failed: {failure}")
    if not call.has_succeeded():
        raise TransportError(f"the endpoint answered HTTP {call.status}", call.status)
    return judge.finish(call.status, call.content_type, failure)


async def _read(body: AsyncIterable[bytes], watch: Watch) -> None:
    pieces = aiter(body)
    while True:
        try:
            piece = await anext(pieces)
        except StopAsyncIteration:
            return
        except Exception as error:
            raise Interrupted(str(error) or repr(error)) from error
        watch.feed(bytes(memoryview(piece)))
        watch.raise_if_timed_out()  # a body that never suspends gives Watch.run() no turn


async def validate_body(body: AsyncIterable[bytes], content_type: str | None,
                        opts: TransportOptions | None = None) -> TransportResult:
    """Judges a response that the caller's own client receives, already decompressed. Without a
    `content_type`, the framing is told from the bytes. `opts.input` is the request it answers."""
    opts = opts or TransportOptions()
    judge = _Judge(opts, Source.RECORDING if opts.recorded else Source.ENDPOINT)
    if opts.input is not None:
        request = to_payload(opts.input)
        judge.tell("request_body", request, len(request))
        judge.tell("request_end", judge.watch.now_us())
    if content_type is not None:
        judge.tell("response_head", 200, content_type.encode(), None, False, judge.watch.now_us())
    failure = await judge.watch.run(_read(body, judge.watch))
    if opts.recorded and failure is not None:
        raise TransportError(f"cannot read the recording: {failure}")
    return judge.finish(None, content_type, failure)
