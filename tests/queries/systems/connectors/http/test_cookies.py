import pytest
from servers import run
from websites import website

from querist import Http
from querist.queries.systems.connectors.http.cookies import CookieJar


def cookie_after_login(set_cookie, me="GET /me", host="127.0.0.1", **settings):
    inputs = {"login": "POST /login", "me": me}
    with website(lambda _: (200, {"Set-Cookie": set_cookie}, b"")) as site:
        url = site.url.replace("127.0.0.1", host)
        with Http(url=url, inputs=inputs, **settings) as system:
            run(system, "login", "me")
    return site.requests[-1][2]["Cookie"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("attribute", ["Secure", "Domain=localhost", "domain=.LOCALHOST; Path=/"])
def test_a_session_on_loopback_is_kept(host, attribute):
    assert cookie_after_login(f"s=1; {attribute}", host=host) == "s=1"


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_value_goes_back_byte_for_byte(encoding):
    cookie = "name=José à".encode(encoding).decode("latin-1")
    assert cookie_after_login(cookie) == cookie


@pytest.mark.parametrize(
    ("general", "own", "sent"),
    [
        ("consent=1", None, "consent=1; s=1"),
        ("s=old; consent=1", None, "consent=1; s=1"),
        ("consent=1", "s=forged", "consent=1; s=forged"),
        ("consent=1", "", None),
    ],
)
def test_written_cookies_join_those_of_the_server(general, own, sent):
    me = {"send": "GET /me", "headers": {} if own is None else {"cookie": own}}
    assert cookie_after_login("s=1", me, headers={"Cookie": general}) == sent


def test_the_host_header_decides_the_domain():
    assert cookie_after_login("s=1; Domain=shop.test", headers={"Host": "www.shop.test"}) == "s=1"
    assert cookie_after_login("s=1; Domain=shop.test") is None


@pytest.mark.parametrize(
    ("headers", "path", "names"),
    [
        (["a=1"], "/app/x", ["a"]),
        (["a=1"], "/apple", []),
        (["a=1; Path=/", "b=1; Path=/app/"], "/app/x", ["b", "a"]),
        (["a=1", "a=; Max-Age=0"], "/app", []),
        (["a=1", "a=; expires=Thu, 01 Jan 1970 00:00:00 GMT"], "/app", []),
        (["a=1; Max-Age=99; Expires=Thu, 01-Jan-1970 00:00:01 GMT"], "/app", ["a"]),
        (["a=1; Expires=never; Max-Age=soon"], "/app", ["a"]),
        (["a=1; Secure", "b=1; Domain=other.test", "", "=1"], "/app", []),
    ],
)
def test_scope_and_lifetime(headers, path, names):
    jar = CookieJar()
    for header in headers:
        jar.store(header, "shop.test", "/app/login")
    assert [name for name, _ in jar.matching("shop.test", path, secure=False)] == names
