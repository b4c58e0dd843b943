import select
import ssl
import threading

import pytest
from servers import replying, run, serving
from websites import website

from querist import Http, SystemFault, Unavailable


def counting(request):
    request.count = getattr(request, "count", 0) + 1
    return None if request.path == "/drop" else 200 + request.count


def test_a_connection_lasts_until_the_reset():
    with website(counting) as site, Http(url=site.url, inputs={"a": "GET /"}) as system:
        assert run(system, "a", "a") == run(system, "a", "a") == ["201", "202"]


@pytest.mark.parametrize("secure", [False, True])
def test_a_hang_up_is_an_output_and_nothing_is_sent_twice(secure):
    tls = None
    if secure:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        pytest.importorskip("trustme").CA().issue_cert("127.0.0.1").configure_cert(tls)
    inputs = {"a": "GET /", "drop": "POST /drop"}
    with website(counting, tls) as site, Http(url=site.url, inputs=inputs, verify=False) as system:
        assert run(system, "drop", "a", "drop", "a") == ["closed", "201", "closed", "201"]
    assert len(site.requests) == 4


def test_a_server_that_begins_to_hang_up_on_the_reset_is_waited_for():
    statuses = iter([200])
    with (
        website(lambda _: next(statuses, None)) as site,
        Http(url=site.url, inputs={"a": "GET /"}, reset="POST /reset") as system,
    ):
        system.reset()
        with pytest.raises(Unavailable, match="gave no reply"):
            system.reset()


@pytest.mark.parametrize("just_as_the_next_arrives", [False, True])
def test_a_kept_connection_that_the_server_closes_is_opened_again(just_as_the_next_arrives):
    closed = threading.Semaphore(0)

    def answer(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
        if just_as_the_next_arrives:
            select.select([request.connection], [], [], 30)
        request.rfile.close()
        request.connection.close()
        closed.release()

    with website(answer) as site, Http(url=site.url, inputs={"a": "POST /"}) as system:
        system.reset()
        for _ in range(3):
            assert system.step("a") == "200"
            assert just_as_the_next_arrives or closed.acquire(timeout=30)
    assert len(site.requests) == 3


def test_a_body_that_breaks_off():
    def answer(request):
        request.close_connection = True
        return 200, {"Content-Length": 99}, b"half"

    with website(answer) as site, Http(url=site.url, inputs={"a": "GET /"}) as system:
        assert run(system, "a") == ["200 + closed"]


def test_a_server_that_dies_is_a_fault():
    def die(request):
        request.server.shutdown()
        request.server.socket.close()

    with website(die) as site, Http(url=site.url, inputs={"a": "GET /"}) as system:
        system.reset()
        with pytest.raises(SystemFault, match="cannot reach"):
            system.step("a")


def test_a_late_reply_is_not_taken_for_the_next():
    release = threading.Event()

    def answer(request):
        return 500 if request.path == "/slow" and release.wait(30) else release.set() or 200

    inputs = {"slow": "GET /slow", "a": "GET /"}
    with website(answer) as site:
        system = Http(url=site.url, inputs=inputs, timeout=1, on_timeout="silence")
        with system:
            assert run(system, "slow", "a") == ["silence", "200"]


def test_a_server_that_does_not_speak_http():
    with (
        serving(replying(lambda _: b"500 what?\r\n\r\n")) as server,
        Http(url=f"http://{server.address}", inputs={"a": "GET /"}) as system,
        pytest.raises(SystemFault, match="GET / got a reply that is not HTTP"),
    ):
        run(system, "a")
