"""Responses that http.client alone would let pass, and a body that never ends."""
import asyncio
import time

import pytest

from agui_validate.transport import (TransportError, TransportOptions, validate_body,
                                     validate_endpoint)
from forms import HEAD

CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n"


@pytest.mark.parametrize("response, cause", [
    (HEAD + b"Content-Length: 5\r\n" + CHUNKED + b"0\r\n\r\n", "both Transfer-Encoding and"),
    (HEAD + b"Content-Length: 0\r\nContent-Length: 3\r\n\r\n", "not one number"),
    (HEAD + b"Content-Length: -1\r\n\r\n", "not one number"),
    (HEAD + b"Content-Length: many\r\n\r\n", "not one number"),
    (HEAD, "closed inside the head"),
    (HEAD + b"\r", "closed inside the head"),
    (b"HTTP/1.1 200", "closed inside the head"),
    (HEAD + b"Cookie: " + b"x" * 70_000, "LineTooLong"),
], ids=range(8))
def test_a_malformed_head_is_no_stream(serve, response, cause):
    with pytest.raises(TransportError, match=cause):
        asyncio.run(validate_endpoint(serve(lambda agent: agent.wfile.write(response))))


@pytest.mark.parametrize("ending, cause", [
    (b"0\r\n\r\n", None),
    (b"0\r\nTrailer: a\r\n\r\n", None),
    (b"0", "the connection closed before the body ended"),
    (b"0\r\n", "the connection closed before the body ended"),
    (b"0\n\r\n", "a line of the chunked encoding ends in LF, not CRLF"),
])
def test_a_chunked_body_must_end_properly(serve, ending, cause):
    def script(agent):
        agent.start_run()
        agent.chunk(agent.frame("RUN_FINISHED"))
        agent.wfile.write(ending)

    result = asyncio.run(validate_endpoint(serve(script)))
    assert (result.event_count, result.transport_error) == (2, cause)
    assert ("AGUI508" in [each.rule for each in result.report.diagnostics]) == bool(cause)


def test_a_body_that_never_suspends_times_out():
    async def body():
        give_up = time.monotonic() + 10
        while time.monotonic() < give_up:
            yield b": alive\n\n"

    options = TransportOptions(timeout_ms=20)
    result = asyncio.run(validate_body(body(), "text/event-stream", options))
    assert result.report.unchecked == ["the rest of the body: timed out after 20 ms"]
