import time
from types import SimpleNamespace

import pytest
from servers import run
from websites import website

import querist
from querist import Http, SystemFault
from querist.queries.errors import Unavailable
from querist.queries.systems.connectors.http import retrying

INPUTS = {"get": "GET /", "post": "POST /"}


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(retrying, "time", SimpleNamespace(sleep=waits.append, time=time.time))
    return waits


def refusing_once(status, headers):
    replies = [(status, headers, b"")]
    return website(lambda _: replies.pop() if replies else 200)


DATES = {"Date": "Fri, 31 Dec 1999 23:59:50 GMT", "Retry-After": "Fri, 31 Dec 1999 23:59:59 GMT"}


@pytest.mark.parametrize(
    ("status", "headers", "symbol", "output", "expected"),
    [
        (429, {"Retry-After": "3"}, "post", "200", [3]),
        (503, {"Retry-After": "3"}, "get", "200", [3]),
        (429, DATES, "get", "200", [9]),
        (429, {}, "get", "429", []),
        (429, {"Retry-After": "soon"}, "get", "429", []),
        (202, {"Retry-After": "3"}, "get", "202", []),
    ],
)
def test_what_is_waited_out(waits, status, headers, symbol, output, expected):
    with refusing_once(status, headers) as site, Http(url=site.url, inputs=INPUTS) as system:
        assert run(system, symbol) == [output]
    assert waits == expected


@pytest.mark.parametrize(("symbol", "seconds"), [("post", 3), ("get", 600)])
def test_an_outage_that_cannot_be_waited_out_in_place_is_left_to_the_run(waits, symbol, seconds):
    with (
        refusing_once(503, {"Retry-After": seconds}) as site,
        Http(url=site.url, inputs=INPUTS) as system,
        pytest.raises(Unavailable) as raised,
    ):
        run(system, symbol)
    assert (raised.value.retry_after, waits, len(site.requests)) == (seconds, [], 1)


def test_waiting_is_bounded(waits):
    with (
        website(lambda _: (429, {"Retry-After": 25}, b"")) as site,
        Http(url=site.url, inputs=INPUTS) as system,
        pytest.raises(SystemFault, match="max_wait"),
    ):
        run(system, "get")
    assert waits == [25, 25]


def test_a_rate_limit_does_not_show_in_the_model(waits):
    def answer(request):
        if len(request.server.requests) % 4 == 0:
            return 429, {"Retry-After": 1}, b""
        request.on = getattr(request, "on", False) ^ (request.command == "POST")
        return 200 + request.on

    with website(answer) as site:
        model = querist.learn(Http(url=site.url, inputs=INPUTS), effort=0.1).model
    assert (len(model), model.run(["post", "get", "post"])) == (2, ("201", "201", "200"))
    assert len(waits) > 8


def test_a_lock_out_is_learned_once_it_is_named_and_is_never_hidden(waits):
    def answer(request):
        if request.command == "GET":
            return 200
        if len(waits) != getattr(request, "era", None):  # Waiting lifts it.
            request.era, request.failures = len(waits), 0
        request.failures += 1
        return (429, {"Retry-After": 5}, b"") if request.failures > 2 else 401

    with website(answer) as site:
        named = Http(url=site.url, inputs=INPUTS, outputs={"locked": "^429"})
        model = querist.learn(named, effort=0.1).model
        assert (model.run(["post"] * 3), waits) == (("401", "401", "locked"), [])
        with (
            Http(url=site.url, inputs=INPUTS) as system,
            pytest.raises(SystemFault, match=r"lock-out .* \[outputs\]"),
        ):
            run(system, *["get", "post"] * 20)


def test_a_request_that_took_effect_during_an_outage_does_not_spoil_the_model():
    def answer(request):
        request.on = getattr(request, "on", False) ^ (request.command == "POST")
        posts = sum(method == "POST" for method, *_ in request.server.requests)
        if request.command == "POST" and posts in (3, 9):
            return 503, {"Retry-After": 0}, b""
        return 200 + request.on

    with website(answer) as site:
        result = querist.learn(Http(url=site.url, inputs=INPUTS), effort=0.2)
    assert result.converged
    assert (len(result.model), result.model.run(["post", "post"])) == (2, ("201", "200"))
    assert sum(method == "POST" for method, *_ in site.requests) > 9
