import asyncio

import pytest

from agui_validate.transport import TransportError, TransportOptions, validate_endpoint
from conftest import Agent
from forms import INPUT

HEADERS = {"Authorization": "Bearer x", "Cookie": "a=1", "Proxy-Authorization": "Basic x",
           "X-Api-Key": "x", "Accept": "text/event-stream", "Content-Type": "application/json"}


def follow(serve, status, locations):
    """The requests of a call that is sent to each location in turn, and then answered."""
    requests = []

    def script(agent):
        requests.append(agent)
        if len(requests) <= len(locations):
            location = locations[len(requests) - 1].format(port=agent.server.server_port)
            return agent.head(status, content_length=0, location=location)
        agent.start_run()
        agent.finish_run()

    options = TransportOptions(headers=HEADERS, input=INPUT)
    result = asyncio.run(validate_endpoint(serve(script), options))
    assert (result.status, result.event_count, result.report.summary.errors) == (200, 2, 0)
    return requests


def given_headers(request):
    return {name: request.headers[name] for name in HEADERS if name in request.headers}


@pytest.mark.parametrize("status", [307, 308])
def test_the_same_origin_gets_the_same_request(serve, status):
    requests = follow(serve, status, ["/agent/", "next?a=\xc3\xa9#b", "http://127.0.0.1:{port}"])
    assert [each.path for each in requests] == ["/agent", "/agent/", "/agent/next?a=%C3%A9", "/"]
    assert [(each.input, given_headers(each)) for each in requests] == [(INPUT, HEADERS)] * 4


def test_another_origin_gets_no_credentials_and_nor_does_the_way_back(serve):
    for request in follow(serve, 307, ["//localhost:{port}/", "//127.0.0.1:{port}/"])[1:]:
        assert (request.input, set(given_headers(request))) == (INPUT, {"Accept", "Content-Type"})


def test_credentials_in_a_location_are_dropped(serve):
    _, same, other = follow(serve, 307, ["//user:p@ss@127.0.0.1:{port}/a@b",
                                         "//user:word@localhost:{port}/"])
    assert (same.path, given_headers(same)) == ("/a@b", HEADERS)
    assert "Authorization" not in other.headers


def test_one_that_comes_before_a_large_body_is_read(serve, monkeypatch):
    def script(agent):
        agent.start_run()
        agent.finish_run()

    def redirect_at_once(agent):
        if agent.path != "/agent":
            return read_and_answer(agent)
        agent.head(307, content_length=0, location="/next", connection="close")

    read_and_answer = Agent.do_POST
    monkeypatch.setattr(Agent, "do_POST", redirect_at_once)
    options = TransportOptions(input=INPUT | {"state": "x" * 9_000_000})
    assert asyncio.run(validate_endpoint(serve(script), options)).event_count == 2


def test_twenty_are_the_most(serve):
    assert len(follow(serve, 307, ["/again"] * 20)) == 21
    with pytest.raises(TransportError, match="more than 20 redirects"):
        follow(serve, 307, ["/again"] * 21)


@pytest.mark.parametrize("status, location", [(301, "/a"), (302, "/a"), (303, "/a"), (307, "")])
def test_others_are_not_followed(serve, status, location):
    with pytest.raises(TransportError) as caught:
        follow(serve, status, [location])
    assert caught.value.status == status


@pytest.mark.parametrize("location", [
    "file:///secret", "ftp://127.0.0.1:{port}/secret",
    "http://127.0.0.1:secret/", "http://[secret"])
def test_a_location_that_cannot_be_called_is_not_quoted(serve, location):
    with pytest.raises(TransportError, match="redirects to something other") as caught:
        follow(serve, 307, [location])
    assert "secret" not in str(caught.value)
