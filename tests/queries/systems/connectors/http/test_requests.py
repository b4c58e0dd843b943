import gzip
import json
import time
from http.server import BaseHTTPRequestHandler

import pytest
from servers import run, serving
from websites import website

from querist import SystemFault, UsageError
from querist.queries.systems.connectors import Http


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, body))
        signed_in = self.headers.get("Cookie") == "session=1"
        statuses = {"/private": 200 if signed_in else 302, "/broken": 500, "/none": 404}
        self.send_response(statuses.get(self.path, 200))
        self.send_header("Location", f"http://{self.server.address}/login?state={time.time()}")
        if self.path == "/login":
            self.send_header("Set-Cookie", "session=1")
        self.end_headers()
        self.wfile.write(b'id=../a"b&c?d\nmood: fine')
        while self.path == "/endless":
            self.wfile.write(b".")
            time.sleep(0.01)

    do_POST = do_DELETE = do_GET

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


def test_a_reset_may_delete_what_is_not_there(site):
    with Http(url=site.url, inputs=["GET /"], reset="DELETE /none") as system:
        assert run(system, "GET /") == ["200"]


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
        ({"inputs": ["GET /endless"], "timeout": 0.2}, "within 0.2 s"),
        ({"inputs": ["GET /"], "reset": "POST /broken"}, "POST /broken gave 500"),
        ({"inputs": ["GET /"], "reset": "POST /none"}, "POST /none gave 404"),
    ],
)
def test_faults(site, settings, message):
    with Http(url=site.url, **settings) as system, pytest.raises(SystemFault, match=message):
        run(system, *system.alphabet)


@pytest.mark.parametrize(
    ("base", "path", "sent"),
    [
        ("", "/public/../admin", "/public/../admin"),
        ("", "//a/./%2e%2E/%zz?", "//a/./%2e%2E/%zz?"),
        ("", '/é x?q=<"é">', '/%C3%A9%20x?q=<"%C3%A9">'),
        ("/api?key=1", "/x", "/api/x?key=1"),
        ("/api/?key=1", "/x?y=2", "/api/x?key=1&y=2"),
    ],
)
def test_the_path_is_sent_as_written(base, path, sent):
    with (
        website(lambda request: (200, {}, request.requestline.encode())) as site,
        Http(url=site.url + base, inputs={"a": f"GET {path}"}, keep=r" (\S+) ") as system,
    ):
        assert run(system, "a") == [f"200 {sent}"]


@pytest.mark.parametrize(
    ("location", "shown"),
    [
        ("/cb#access_token=SECRET&state=1", "/cb"),
        ("/#/orders?id=7", "/#/orders"),
        ("/home;jsessionid=SECRET?a=1", "/home"),
        ("https://ann:SECRET@other.example/@ann", "https://other.example/@ann"),
        ("myapp:callback?code=1", "myapp:callback"),
        ("http://[bad", "http://[bad"),
        ("{url}/next", "/next"),
        ("{url}0/next", "{url}0/next"),
    ],
)
def test_any_location_is_an_output(location, shown):
    with (
        website(lambda _: (302, {"Location": location.format(url=site.url)}, b"")) as site,
        Http(url=site.url, inputs=["GET /"]) as system,
    ):
        assert run(system, "GET /") == ["302 " + shown.format(url=site.url)]


def test_an_input_captures_from_its_own_reply_and_sends_a_number():
    def answer(request):
        document = {"owner": {"id": 1}, "id": 7 if request.path == "/pets" else 8}
        return 200, {"Content-Encoding": "gzip"}, gzip.compress(json.dumps(document).encode())

    inputs = {
        "add": {"send": "POST /pets", "capture": {"pet": "$.id"}},
        "other": "POST /toys",
        "feed": {"send": "POST /meals", "json": {"pet": "{{pet}}", "note": "for {{pet}}"}},
    }
    with website(answer) as site, Http(url=site.url, inputs=inputs, numbers="pet") as system:
        run(system, *inputs)
    assert json.loads(site.requests[-1][3]) == {"pet": 7, "note": "for 7"}


def test_a_multipart_body_and_credentials_in_the_address():
    parts = {"title": "x", "photo": {"filename": "a.txt", "content": "hello"}}
    with website(lambda _: 200) as site:
        url = f"http://ann:p%40ss@{site.address}"
        with Http(url=url, inputs={"a": {"send": "POST /", "multipart": parts}}) as system:
            run(system, "a")
    [(_, _, headers, body)] = site.requests
    assert headers["Authorization"] == "Basic YW5uOnBAc3M="
    assert headers.get_content_type() == "multipart/form-data"
    assert b'name="title"\r\n\r\nx\r\n' in body
    assert b'filename="a.txt"' in body


@pytest.mark.parametrize(
    ("capture", "settings", "message"),
    [
        ("$.a b", {}, "inputs.a.capture: write a JSON path"),
        ("(", {}, "inputs.a.capture: id is not a regular expression"),
        ("$.id", {"headers": {"é": "1"}}, "headers: HTTP forbids 'é'"),
        ("$.id", {"numbers": "di"}, "numbers: there is no variable di"),
        ("$.id", {"reset_command": ["echo", "{{id}}"]}, "may only be used in messages"),
    ],
)
def test_bad_settings(capture, settings, message):
    inputs = {"a": {"send": "GET /", "capture": {"id": capture}}}
    with pytest.raises(UsageError, match=message):
        Http(url="http://localhost:1", inputs=inputs, **settings)
