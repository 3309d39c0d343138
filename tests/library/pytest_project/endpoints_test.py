import asyncio
import gzip
import socket
import threading
import time

import pytest

from agui_validate.pytest_plugin import assert_valid_agui_endpoint, validate_agui_endpoint
from agui_validate.transport import TransportError, TransportOptions, validate_endpoint

PATIENCE_S = 20


def probe(url, **options):
    return asyncio.run(validate_endpoint(url, TransportOptions(**options)))


def rules(report):
    return [each.rule for each in report.diagnostics]


def test_a_healthy_agent_passes_and_gets_the_request(serve):
    seen = []

    def script(agent):
        seen.append((agent.path, agent.headers["authorization"], agent.headers.get_all("accept")))
        agent.start_run()
        agent.finish_run()

    headers = {"Authorization": "Bearer x", "Accept": "text/event-stream"}
    asyncio.run(assert_valid_agui_endpoint(serve(script) + "?a=1", headers=headers, max_warnings=0))
    assert seen == [("/agent?a=1", "Bearer x", ["text/event-stream"])]


def test_a_broken_agent_fails(serve):
    def script(agent):
        agent.start_run()
        agent.chunk(agent.frame("TOOL_CALL_START", toolCallId="c", toolCallName="f"))
        agent.finish_run()

    with pytest.raises(AssertionError, match="AGUI203"):
        asyncio.run(assert_valid_agui_endpoint(serve(script)))
    asyncio.run(assert_valid_agui_endpoint(serve(script), severity_overrides={"AGUI203": "off"}))


def test_a_compressed_body_is_read(serve):
    def script(agent):
        answer = agent.frame("TEXT_MESSAGE_CHUNK", messageId="m", delta="Hello.")
        body = gzip.compress(agent.frame("RUN_STARTED") + answer + agent.frame("RUN_FINISHED"))
        agent.head(content_encoding="gzip", content_length=len(body))
        agent.wfile.write(body)

    report = asyncio.run(validate_agui_endpoint(serve(script)))
    assert (report.event_count, rules(report)) == (3, [])


def test_a_silence_is_reported_while_it_lasts(serve):
    told, waited = threading.Event(), []

    def script(agent):
        agent.start_run()
        waited.append(told.wait(PATIENCE_S))
        agent.finish_run()

    result = probe(serve(script), keepalive_window_ms=50, on_diagnostic=lambda _: told.set())
    assert waited == [True]
    assert rules(result.report)[0] == "AGUI506"


def test_a_slow_callback_is_no_silence_of_the_agent(serve):
    told = threading.Event()

    def script(agent):
        agent.start_run()
        agent.chunk(b"data: {\n\n")
        told.wait(PATIENCE_S)
        agent.finish_run()

    def block(_):
        told.set()
        time.sleep(2.2)

    result = probe(serve(script), keepalive_window_ms=2000, on_diagnostic=block)
    assert rules(result.report) == ["AGUI502"]


@pytest.mark.parametrize("framing", [{}, {"content_length": 1000}])
def test_a_dropped_connection_is_a_finding(serve, framing):
    def script(agent):
        agent.head(**framing)
        (agent.wfile.write if framing else agent.chunk)(agent.frame("RUN_STARTED"))

    result = probe(serve(script))
    assert rules(result.report) == ["AGUI508"]
    assert "closed" in result.transport_error


def test_a_run_that_outlasts_the_timeout_fails_and_is_hung_up_on(serve):
    hung_up = threading.Event()

    def script(agent):
        agent.start_run()
        agent.rfile.read()
        hung_up.set()

    with pytest.raises((AssertionError, TransportError), match="timed out"):
        asyncio.run(assert_valid_agui_endpoint(serve(script), timeout_ms=300))
    assert hung_up.wait(PATIENCE_S)


def test_a_callback_s_exception_comes_through(serve):
    def refuse(_):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        probe(serve(lambda agent: agent.start_run()), on_diagnostic=refuse)


def test_no_stream_is_a_transport_error(serve):
    with pytest.raises(TransportError, match="HTTP 401") as caught:
        probe(serve(lambda agent: agent.head(401, content_length=0)))
    assert caught.value.status == 401
    with socket.socket() as closed, pytest.raises(TransportError, match="refused"):
        closed.bind(("127.0.0.1", 0))
        probe(f"http://127.0.0.1:{closed.getsockname()[1]}")


def test_a_hang_is_reported_while_it_lasts(serve):
    told = threading.Event()

    def script(agent):
        agent.start_run()
        agent.chunk(agent.frame("TEXT_MESSAGE_CHUNK", messageId="m", delta="It is"))
        told.wait(PATIENCE_S)
        agent.finish_run()

    result = probe(serve(script), stall_window_ms=50, on_diagnostic=lambda _: told.set())
    assert rules(result.report) == ["AGUI2017"]
