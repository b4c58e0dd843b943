import os
import pickle
import shutil
import socket
import socketserver
import ssl
import subprocess
import uuid

import pytest
from servers import replying, run, serving

from querist import SystemFault, UsageError
from querist.queries.systems.connectors import Tcp

echo = replying(lambda line: None if line == b"quit" else line + b"\r\n")

OWN_SERVER = """
import os, socket, sys
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
while True:
    with listener.accept()[0] as client:
        try:
            for line in client.makefile("rb"):
                if line.startswith(b"die"):
                    listener.close()
                    os._exit(3)
                client.sendall(b"%d\\n" % os.getpid())
        except OSError:
            pass
"""


def own_server(**settings):
    command = ["{{python}}", "-S", "-c", OWN_SERVER, "{{port}}"]
    return Tcp(server=command, inputs=["pid", "die"], **settings)


def test_a_hang_up_is_an_output_and_a_reset_reconnects():
    with serving(echo) as server, Tcp(address=server.address, inputs=["a", "quit"]) as system:
        assert run(system, "a", "quit", "a") == ["a", "closed", "closed"]
        assert run(system, "a") == ["a"]


def test_a_server_that_dies_is_a_fault_and_not_an_output():
    with own_server() as system, pytest.raises(SystemFault, match=r"status 3|cannot reach"):
        run(system, "pid", "die")


def test_nobody_listening():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        system = Tcp(address=f"127.0.0.1:{held.getsockname()[1]}", inputs=["a"])
        with pytest.raises(SystemFault, match=r"cannot reach 127\.0\.0\.1:\d+: Connection refused"):
            system.reset()


def test_silence_is_a_fault_unless_it_has_a_name():
    with serving(replying(lambda line: b"")) as server:
        settings = {"address": server.address, "inputs": ["a"], "timeout": 0.05}
        with Tcp(**settings) as system, pytest.raises(SystemFault, match="no reply came"):
            run(system, "a")
        with Tcp(**settings, on_timeout="silence") as system:
            assert run(system, "a") == ["silence"]


def test_surplus_lines_never_shift_the_outputs():
    with serving(replying(lambda line: b"one\ntwo\n")) as server:
        settings = {"address": server.address, "inputs": ["a"]}
        with Tcp(**settings) as system, pytest.raises(SystemFault, match="beyond its reply"):
            run(system, "a", "a")
        for framing in ({"until": r"two\n"}, {"quiet": 0.02}):
            with Tcp(**settings, **framing) as system:
                assert run(system, "a", "a") == ["one | two"] * 2


def test_values_are_captured_used_masked_and_forgotten_at_a_reset():
    tokens = set()

    def answer(line):
        if line == b"new":
            tokens.add(token := uuid.uuid4().hex.encode())
            return b"token=%s at 12:34:56\n" % token
        return b"yes\n" if line[4:] in tokens else b"no\n"

    with (
        serving(replying(answer, b"hello\n")) as server,
        Tcp(
            address=server.address,
            greeting=True,
            inputs={"new": "new", "use": "use {{token}}"},
            capture={"token": r"token=(\w+)"},
            mask={"time": r"\d\d:\d\d:\d\d"},
        ) as system,
    ):
        assert run(system, "use", "new", "use") == ["no", "token=<token> at <time>", "yes"]
        assert run(system, "use") == ["no"]


def test_secrets_reach_the_system_and_nothing_else(monkeypatch):
    monkeypatch.setenv("PASSWORD", "hunter2")
    heard = []
    with serving(replying(lambda line: heard.append(line) or line + b"\n" + line)) as server:
        settings = {"address": server.address, "inputs": {"login": "PASS {{env.PASSWORD}}"}}
        with Tcp(**settings) as system:
            assert run(system, "login") == ["PASS <env.PASSWORD>"]
            with pytest.raises(SystemFault) as fault:
                system.step("login")
    assert heard == [b"PASS hunter2"]
    assert "hunter2" not in f"{fault.value} {system.fingerprint} {system} {pickle.dumps(system)}"


def test_a_variable_cannot_smuggle_in_a_second_message():
    with serving(echo) as server:
        system = Tcp(address=server.address, inputs={"a": "{{x}}"}, variables={"x": "a\nquit"})
        with system, pytest.raises(SystemFault, match="line break"):
            run(system, "a")


def test_binary_messages():
    class Reverse(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(self.request.recv(9)[::-1])

    with serving(Reverse) as server:
        inputs = {"ping": "00 c0 ff"}
        with Tcp(address=server.address, inputs=inputs, encoding="hex", until=r"\x00") as system:
            assert run(system, "ping", "ping") == ["ff c0 00", "closed"]


def test_each_worker_gets_its_own_server_which_ends_with_it():
    system = own_server()
    with system.spawn(0) as first, pickle.loads(pickle.dumps(system.spawn(1))) as second:
        pids = {int(run(each, "pid")[0]) for each in (first, second, first)}
    assert len(pids) == 2
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.skipif(not shutil.which("timeout"), reason="GNU timeout is not installed")
def test_a_server_under_gnu_timeout_has_gone_after_close():
    script = ["sh", "-c", 'timeout 600 "$@"; true', "sh"]
    with Tcp(server=script + own_server().settings.server, inputs=["pid"]) as system:
        run(system, "pid")
        address = system._endpoint(system._place)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address)


def test_restart():
    with own_server(restart=True) as system:
        assert run(system, "pid") != run(system, "pid")


def test_workers_never_share_a_server_unless_told_to():
    with serving(echo) as one, serving(replying(lambda line: b"two\n")) as two:
        with pytest.raises(UsageError, match="share"):
            Tcp(address=one.address, inputs=["a"]).spawn(1)
        with Tcp(address=one.address, inputs=["a"], independent=True).spawn(1) as system:
            assert run(system, "a") == ["a"]
        both = Tcp(address=[one.address, two.address], inputs=["a"])
        with both.spawn(1) as system:
            assert run(system, "a") == ["two"]
        with pytest.raises(UsageError, match="share"):
            both.spawn(2)


def test_a_server_that_was_already_there_is_not_taken_for_ours():
    heard = []
    with serving(replying(heard.append)) as other:
        system = Tcp(server=["sleep", "60"], address=other.address, inputs=["a"], reset="WIPE")
        with system, pytest.raises(SystemFault, match="already in use"):
            system.reset()
    assert heard == []


def test_a_server_that_cannot_start_is_quoted():
    system = Tcp(server=["sh", "-c", "echo no config >&2; exit 1", "{{port}}"], inputs=["a"])
    with system, pytest.raises(SystemFault, match="status 1; it last wrote 'no config'"):
        system.reset()


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_tls_checks_the_certificate_by_default(tmp_path):
    make = "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    command = [*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    with serving(echo, context) as server:
        settings = {"address": server.address, "inputs": ["a", "quit"], "tls": True}
        with Tcp(**settings) as system, pytest.raises(SystemFault, match="certificate"):
            system.reset()
        for trust in ({"certificate": "cert.pem", "folder": tmp_path}, {"verify": False}):
            with Tcp(**settings, **trust) as system:
                assert run(system, "a", "a", "quit") == ["a", "a", "closed"]
