"""Validation of a live endpoint, with real timing."""
import asyncio
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import Any, TypeVar
from uuid import uuid4

from ._http import Exchange
from ._library import Ending, Source
from ._session import Session, to_payload
from .types import Diagnostic, Report, ValidatorOptions

_LONGEST_TICK_US = 100_000

_Result = TypeVar("_Result")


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


@dataclass
class TransportResult:
    report: Report
    status: int
    content_type: str | None
    event_count: int
    transport_error: str | None = None
    """Why the body did not come to its proper end."""


def default_run_agent_input() -> dict[str, Any]:
    message = {"id": str(uuid4()), "role": "user", "content": "Say hello in one sentence."}
    return {"threadId": str(uuid4()), "runId": str(uuid4()), "state": {}, "messages": [message],
            "tools": [], "context": [], "forwardedProps": {}}


class _Interrupted(Exception):
    """The exchange failed or timed out; a callback's own OSError is never taken for that."""


def _clock_us() -> int:
    return time.monotonic_ns() // 1000


def _encoded(header: str | None) -> bytes | None:
    return None if header is None else header.encode()


class _Probe:
    """Blocking calls run on a thread; the validator and the callback stay on the event loop."""

    def __init__(self, url: str, options: TransportOptions) -> None:
        keepalive_us = round(options.keepalive_window_ms * 1000)
        stall_us = round(options.stall_window_ms * 1000)
        timeout_ms = options.timeout_ms
        if timeout_ms is not None and timeout_ms <= 0:
            raise ValueError("timeout_ms must be above 0")
        self._options = options
        self._session = Session(options.validator, Source.ENDPOINT, keepalive_us, stall_us)
        self._exchange = Exchange(url, timeout_ms and timeout_ms / 1000)
        self._thread = ThreadPoolExecutor(1)
        self._tick_us = min(keepalive_us / 4, stall_us / 4, _LONGEST_TICK_US)
        self._awake_us = _clock_us()
        self._deadline_us = self._awake_us + (timeout_ms or float("inf")) * 1000

    def _tell(self, name: str, *arguments: object) -> None:
        for diagnostic in self._session.call(name, *arguments):
            if self._options.on_diagnostic:
                self._options.on_diagnostic(diagnostic)

    def _now_us(self) -> int:
        """A gap longer than a tick means a blocked event loop, which is not the agent's silence."""
        now_us = _clock_us()
        blocked_us = round(now_us - self._awake_us - self._tick_us)
        if blocked_us > 0:
            self._session.call("own_time", blocked_us)
        self._awake_us = now_us
        return now_us

    async def _wait(self, blocking: Callable[[], _Result]) -> _Result:
        pending = asyncio.get_running_loop().run_in_executor(self._thread, blocking)
        try:
            while _clock_us() < self._deadline_us:
                await asyncio.wait([pending], timeout=self._tick_us / 1e6)
                if pending.done():
                    return self._result_of(pending)
                self._tell("tick", self._now_us())
            raise _Interrupted(f"timed out after {self._options.timeout_ms:g} ms")
        finally:
            pending.cancel()

    @staticmethod
    def _result_of(done: asyncio.Future[_Result]) -> _Result:
        try:
            return done.result()
        except IncompleteRead as error:
            raise _Interrupted("the connection closed before the body ended") from error
        except (OSError, HTTPException) as error:
            raise _Interrupted(repr(error)) from error

    async def _send(self) -> HTTPResponse:
        method, run_input = self._options.method.upper(), self._options.input
        headers = {"accept": "text/event-stream, application/x-ndjson"}
        body = None
        if method != "GET":
            headers["content-type"] = "application/json"
            body = to_payload(default_run_agent_input() if run_input is None else run_input)
        headers |= {name.lower(): value for name, value in (self._options.headers or {}).items()}
        await self._wait(self._exchange.connect)
        self._tell("request_head", method.encode(), self._exchange.target.encode(),
                   *(_encoded(headers.get(name))
                     for name in ("content-type", "content-encoding", "accept")))
        self._tell("request_body", body or b"", len(body or b""))
        self._tell("request_end", self._now_us())
        return await self._wait(lambda: self._exchange.send(method, headers, body))

    async def _read_body(self) -> str | None:
        try:
            while piece := await self._wait(self._exchange.read):
                self._tell("feed", piece, len(piece), self._now_us())
        except _Interrupted as error:
            return str(error)
        return None

    async def run(self) -> TransportResult:
        try:
            response = await self._send()
        except _Interrupted as error:
            raise TransportError(f"the request failed: {error}") from error
        if not 200 <= response.status <= 299:
            raise TransportError(f"the endpoint answered HTTP {response.status}", response.status)
        content_type = response.getheader("content-type")
        self._tell("response_head", response.status, _encoded(content_type),
                   _encoded(response.getheader("content-encoding")), response.length is not None,
                   self._now_us())
        failure = await self._read_body()
        timed_out = failure and _clock_us() >= self._deadline_us
        self._tell("finish", Ending.BROKEN if failure else Ending.COMPLETE, self._now_us())
        report = self._session.report()
        if timed_out:
            report.unchecked.append(f"the rest of the body: {failure}")
        return TransportResult(report, response.status, content_type, report.event_count, failure)

    def close(self) -> None:
        self._exchange.interrupt()
        self._thread.submit(self._exchange.close)
        self._thread.shutdown(wait=False)


async def validate_endpoint(url: str, options: TransportOptions | None = None) -> TransportResult:
    """Starts a run at `url` and judges its stream as it arrives. Redirects are not followed."""
    probe = _Probe(url, options or TransportOptions())
    try:
        return await probe.run()
    finally:
        probe.close()
