import base64
import json
from pathlib import Path

import pytest
from har_files import entry, write_har

import querist
from querist import FormatError, Http
from querist.queries.systems.connectors.http.sessions import har_sessions

EXAMPLES = Path(__file__).parents[5] / "examples"


def steps_of(tmp_path, entries, **settings):
    system = Http(url="http://localhost:1/api", **settings)
    sessions = har_sessions(write_har(tmp_path, entries), system)
    return [" ".join(map("/".join, steps)) for _, steps in sessions]


def test_outputs_are_those_of_the_connector(tmp_path, monkeypatch):
    monkeypatch.setenv("PW", "open-sesame")
    inputs = {
        "login": {"send": "POST /login", "form": {"user": "{{fresh}}", "pw": "{{env.PW}}"}},
        "bad": {"send": "POST /login", "form": {"user": "{{fresh}}", "pw": "guess"}},
        "add": {"send": "POST /items", "json": {"n": 1}, "capture": {"id": "$.id"}},
        "see": "GET /items/{{id}}",
    }
    entries = [
        entry("POST /api/login", 401, form={"user": "annabel", "pw": "guess"}),
        entry("POST /api/login", 303, form={"user": "annabel", "pw": "hers"}, location="/annabel"),
        entry("GET /logo.png"),
        entry("POST /api/items", 429, json={"n": 1}, headers_back={"Retry-After": "1"}),
        entry("POST /api/items", 201, json={"n": 1, "note": None}, reply={"id": 5}),
        entry("GET /api/items/6", 200),
        entry("GET /api/items/5", 200, reply="said open-sesame at 12:00"),
        entry("POST /collect", origin="https://statistics.test"),
    ]
    assert steps_of(tmp_path, entries, inputs=inputs, keep="said.*", mask={"t": r"\d+:\d+"}) == [
        "bad/401 login/303 /<fresh> add/201 see/200 said <env.PW> at <t>"
    ]


def test_a_reset_starts_a_session_and_an_unknown_change_ends_one(tmp_path):
    lines = ["GET /api/a", "DELETE /api/a", "GET /api/a", "POST /api/reset", "GET /api/a"]
    entries = [entry(line, 200 + number) for number, line in enumerate(lines)]
    settings = {"inputs": {"a": "GET /a"}, "reset": "POST /reset"}
    assert steps_of(tmp_path, entries, **settings) == ["a/200", "a/204"]


def test_entries_are_put_in_order_and_bodies_decoded(tmp_path):
    late, early, failed = entry("GET /api/a"), entry("GET /api/a"), entry("GET /api/a", 0)
    late["startedDateTime"] = "2030-01-01T01:00:00.5Z"
    early["startedDateTime"] = "2030-01-01T02:00:00+02:00"
    early["response"]["content"] = {"text": base64.b64encode(b"hi").decode(), "encoding": "base64"}
    steps = steps_of(tmp_path, [late, early, failed], inputs={"a": "GET /a"}, keep="hi")
    assert steps == ["a/200 hi a/200"]


def test_a_session_that_was_cut_short_says_so():
    [(name, steps)] = har_sessions(
        EXAMPLES / "shop.har",
        Http(url="http://localhost:1", inputs={"in": "POST /login", "order": "POST /orders"}),
    )
    assert steps == [("in", "401"), ("in", "200"), ("order", "201")]
    assert name.endswith("is no input)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<xml/>", "not a HAR recording"),
        ('{"log": {"entries": [{"request": {"url": "secret"}}]}}', r"entries\[0\].request.method"),
        (json.dumps({"log": {"entries": [entry("GET /other")]}}), "no session begins"),
    ],
)
def test_bad_recordings(tmp_path, text, message):
    (tmp_path / "x.har").write_text(text)
    with pytest.raises(FormatError, match=message):
        har_sessions(tmp_path / "x.har", querist.connect(EXAMPLES / "shop.toml"))
