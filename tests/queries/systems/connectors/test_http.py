import json
import time
from http.server import BaseHTTPRequestHandler

import pytest
from servers import run, serving

from querist import SystemFault
from querist.queries.systems.connectors import Http


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, body))
        if self.path == "/drop":
            return
        signed_in = self.headers.get("Cookie") == "session=1"
        status = {"/private": 200 if signed_in else 302, "/broken": 500}.get(self.path, 200)
        self.send_response(status)
        self.send_header("Location", f"http://{self.server.address}/login?state={time.time()}")
        if self.path == "/login":
            self.send_header("Set-Cookie", "session=1")
        self.end_headers()
        self.wfile.write(b'id=../a"b&c?d\nmood: fine')
        while self.path == "/endless":
            self.wfile.write(b".")
            time.sleep(0.01)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with serving(Site) as server:
        server.requests, server.url = [], f"http://{server.address}"
        yield server


def test_cookies_last_until_a_reset_and_redirects_are_outputs(site):
    with Http(url=site.url, inputs={"in": "post /login", "see": "GET /private"}) as system:
        assert run(system, "see", "in", "see") == ["302 /login", "200", "200"]
        assert run(system, "see") == ["302 /login"]
    assert len(site.requests) == 4


def test_a_captured_value_stays_one_value_wherever_it_goes(site):
    inputs = {
        "get": "GET /",
        "path": {"send": "GET /items/{{id}}", "headers": {"X-Id": "{{id}}"}},
        "json": {"send": "POST /", "json": {"ids": ["{{id}}", 1]}},
        "form": {"send": "POST /", "form": {"id": "{{id}}"}},
    }
    with Http(url=site.url, inputs=inputs, capture={"id": "id=(.+)"}) as system:
        run(system, *inputs)
    _, (path, headers, _), (_, _, document), (_, _, form) = site.requests
    assert (path, headers["X-Id"]) == ("/items/..%2Fa%22b%26c%3Fd", '../a"b&c?d')
    assert json.loads(document) == {"ids": ['../a"b&c?d', 1]}
    assert form == b"id=..%2Fa%22b%26c%3Fd"


def test_outputs_by_name_and_parts_of_the_body(site):
    inputs = ["GET /", "GET /broken"]
    with Http(url=site.url, inputs=inputs, keep=r"mood: (\w+)", outputs={"error": "^5"}) as system:
        assert run(system, *inputs) == ["200 fine", "error"]


def test_a_proxy_in_the_environment_sees_nothing(site, monkeypatch):
    with serving(Site) as proxy:
        proxy.requests = []
        monkeypatch.setenv("http_proxy", f"http://{proxy.address}")
        monkeypatch.setenv("no_proxy", "")
        with Http(url=site.url, inputs=["GET /"]) as system:
            assert run(system, "GET /") == ["200"]
    assert proxy.requests == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"inputs": ["GET /drop"]}, "disconnected"),
        ({"inputs": ["GET /endless"], "timeout": 0.2}, "within 0.2 s"),
        ({"inputs": ["GET /"], "reset": "POST /broken"}, "POST /broken gave 500"),
    ],
)
def test_faults(site, settings, message):
    with Http(url=site.url, **settings) as system, pytest.raises(SystemFault, match=message):
        run(system, *system.alphabet)
