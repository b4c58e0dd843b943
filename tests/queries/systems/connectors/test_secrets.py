import base64
import html
import json
import secrets
from urllib.parse import quote, quote_plus

import pytest
from cli import querist_command
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import run
from websites import website

from querist import Http, Program, SystemFault
from querist.queries.systems.connectors.concealing import Concealer

SECRET = "Zk9/qT+7&é wX2<p41Lm"
ESCAPES = [
    lambda text: quote(text, safe=""),
    quote_plus,
    html.escape,
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: repr(text.encode())[2:-1],
    lambda text: "".join(f"&#{ord(each)};" for each in text),
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.integers(0, len(SECRET) - 8),
    st.integers(8, len(SECRET)),
    st.sampled_from([str, str.upper, str.lower]),
    st.lists(st.sampled_from(ESCAPES), max_size=3),
)
def test_any_substantial_piece_in_any_spelling(start, length, case, escapes):
    text = case(SECRET[start : start + length])
    for escape in escapes:
        text = escape(text)
    assert Concealer({SECRET: "<S>"}).conceal(f"[{text}]") == "[<S>]"


@pytest.mark.parametrize("secret", ["hunter2", "s3cr", SECRET])
@pytest.mark.parametrize("user", ["", "a", "bo", "ann"])
def test_basic_authentication(user, secret):
    encoded = base64.b64encode(f"{user}:{secret}".encode()).decode()
    start = encoded[: (len(user) + 1) * 4 // 3]
    shown = Concealer({secret: "<S>"}).conceal(f"Basic {encoded}, denied")
    assert shown in (f"Basic {start}<S>, denied", f"Basic {start[:-1]}<S>, denied")


def test_other_text_is_left_alone():
    concealer = Concealer({SECRET: "<S>", "ann": "<U>"})
    text = "İ 100% Zk9/ &amp; %zz \\q planned"
    assert concealer.conceal(f"{text} ANN") == f"{text} <U>"


def test_a_token_that_begins_like_the_secret_is_still_masked(monkeypatch):
    monkeypatch.setenv("JWT", "eyJhbGciOiJIUzI1NiJ9.one")
    inputs = {"own": "not {{env.JWT}}", "new": "token eyJhbGciOiJIUzI1NiJ9.two"}
    with Program(command=["cat"], inputs=inputs, mask={"t": r"token ([\w.]+)"}) as system:
        assert run(system, *inputs) == ["not <env.JWT>", "token <t>"]


def test_a_mask_cannot_cut_a_secret_into_pieces_that_show(monkeypatch):
    monkeypatch.setenv("KEY", "abc1def2ghi3jkl")
    with Program(command=["cat"], inputs={"a": "{{env.KEY}} 7"}, mask={"n": r"\d"}) as system:
        assert run(system, "a") == ["<env.KEY> <n>"]


def test_an_error_shows_no_piece(monkeypatch):
    monkeypatch.setenv("KEY", "correct-horse-battery")
    script = "import sys; sys.exit('bad key ' + sys.argv[1][:12].upper())"
    server = ["{{python}}", "-c", script, "{{env.KEY}}", "{{port}}"]
    with (
        Http(server=server, inputs=["GET /"]) as system,
        pytest.raises(SystemFault, match=r"bad key <env\.KEY>"),
    ):
        system.reset()


def test_a_secret_in_the_address_reaches_no_file(monkeypatch, tmp_path):
    token = secrets.token_hex(10)
    monkeypatch.setenv("TOKEN", token)
    monkeypatch.chdir(tmp_path)

    def answer(request):
        return (302, {"Location": f"{request.path}/"}, b"") if request.path[-1] == "a" else 200

    with website(answer) as site:
        (tmp_path / "s.toml").write_text(
            f'connector = "http"\nurl = "{site.url}/{{{{env.TOKEN}}}}"\n'
            'inputs = ["GET /a", "GET /b"]\n'
        )
        options = "-o m.json -o m.svg --report m.html --effort 0.05"
        outcome = querist_command("learn", "s.toml", *options.split())
    assert "302 /<env.TOKEN>/a/" in (tmp_path / "m.json").read_text(), outcome
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) > 4
    assert not any(token[:8].encode() in data for data in [*files, str(outcome).encode()])


def test_an_address_on_this_machine_is_no_secret(monkeypatch):
    with website(lambda _: (302, {"Location": "http://localhost/api/x"}, b"")) as site:
        monkeypatch.setenv("URL", site.url.replace("127.0.0.1", "localhost") + "/api")
        with Http(url="{{env.URL}}", inputs=["GET /"]) as system:
            assert run(system, "GET /") == ["302 http://localhost/api/x"]


@pytest.mark.parametrize("secret", ["DEADBEEF01", "de ad be ef 01"])
@pytest.mark.parametrize("echo", ["de ad be ef 01", "deadbeef01", "ad be ef 01"])
def test_bytes_with_or_without_spaces(secret, echo):
    assert Concealer({secret: "<S>"}).conceal(f"key={echo};") == "key=<S>;"
