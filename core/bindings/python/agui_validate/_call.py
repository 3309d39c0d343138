"""A request to an agent, of which a validator is told all that happens."""
import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import TypeVar

from ._http import Exchange, Request, response_header
from ._response import MalformedResponse
from ._watch import Interrupted, Watch

# After any other redirect the official client would turn the run into a GET.
_FOLLOWED_STATUSES = (307, 308)
_MAX_REDIRECTS = 20

_Result = TypeVar("_Result")


class Call:
    """Blocking calls run on a thread; the validator and its callbacks stay on the event loop."""

    def __init__(self, watch: Watch, connect_timeout_s: float | None,
                 error_body_wait_s: float = 0) -> None:
        """Without `error_body_wait_s`, a response whose status is not 2xx is not judged."""
        self.status = 0
        self.content_type: str | None = None
        self._watch = watch
        self._connect_timeout_s = connect_timeout_s
        self._error_body_wait_s = error_body_wait_s
        self._thread = ThreadPoolExecutor(1)
        self._exchange: Exchange | None = None

    def has_succeeded(self) -> bool:
        return 200 <= self.status <= 299

    async def _wait(self, blocking: Callable[[], _Result]) -> _Result:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, blocking)
        except IncompleteRead as error:
            raise Interrupted("the connection closed before the body ended") from error
        except MalformedResponse as error:
            raise Interrupted(str(error)) from error
        # A host name that IDNA cannot encode gives a UnicodeError.
        except (OSError, HTTPException, UnicodeError) as error:
            raise Interrupted(getattr(error, "strerror", None) or repr(error)) from error

    def _hang_up(self) -> None:
        if self._exchange:
            self._exchange.interrupt()
            self._thread.submit(self._exchange.close)

    async def _send(self, request: Request) -> HTTPResponse:
        for redirects in range(_MAX_REDIRECTS + 1):
            self._hang_up()
            try:
                self._exchange = Exchange(request, self._connect_timeout_s)
            except HTTPException as error:
                raise Interrupted("the URL's host is malformed") from error
            await self._wait(self._exchange.connect)
            if not redirects:
                self._watch.tell("request_end", self._watch.now_us())
            response = await self._wait(self._exchange.send)
            location = response_header(response, "location")
            if response.status not in _FOLLOWED_STATUSES or not location:
                return response
            try:
                request = request.redirected(location)
            except ValueError:
                # The URL is not quoted, since it may hold a credential.
                raise Interrupted(f"HTTP {response.status} redirects to something other than an "
                                  "http or https URL") from None
        raise Interrupted(f"there were more than {_MAX_REDIRECTS} redirects")

    async def _judge(self, response: HTTPResponse) -> None:
        assert self._exchange
        for name, value in response.getheaders():
            self._watch.tell("response_header", name.encode("latin-1"), value.encode("latin-1"))
        self._watch.tell("response_head", response.status,
                         response_header(response, "content-type"),
                         response_header(response, "content-encoding"),
                         response.length is not None, self._watch.now_us())
        while piece := await self._wait(self._exchange.read):
            self._watch.feed(piece)

    async def _read(self, request: Request) -> None:
        response = await self._send(request)
        self.status, self.content_type = response.status, response.getheader("content-type")
        if self.has_succeeded():
            await self._judge(response)
        elif self._error_body_wait_s:
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._judge(response), self._error_body_wait_s)

    async def run(self, request: Request) -> str | None:
        """Call it once, with a validator that has the request's head and body, and finish that
        afterwards. Returns why the exchange did not come to its proper end, if it did not."""
        try:
            return await self._watch.run(self._read(request))
        finally:
            self._hang_up()
            self._thread.shutdown(wait=False)
