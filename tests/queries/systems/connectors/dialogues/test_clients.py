import socket
import socketserver
import struct

import pytest
from scripted import scripted, settled
from servers import run, serving

from querist import SystemFault, UsageError
from querist.queries.errors import Unavailable
from querist.queries.systems.connectors import Tcp, connect


def counting(client, line):
    client.count = getattr(client, "count", 0) + 1
    client.say(str(client.count))


def test_inputs_open_and_drop_connections():
    inputs = {
        "open": {"connection": "b", "open": True},
        "count": {"connection": "b", "send": "count"},
        "drop": {"connection": "b", "drop": True},
    }
    with scripted(counting, ["hello"], inputs=inputs, greeting=True) as system:
        word = "count open count count open count drop count drop open"
        outputs = "closed hello 1 2 hello 1 dropped closed closed hello"
        assert run(system, *word.split()) == outputs.split()
        assert run(system, "count") == ["closed"]


def test_the_closing_of_another_connection_is_part_of_the_output():
    clients = []

    def takeover(client, line):
        if line == "kick":
            clients.pop().request.shutdown(socket.SHUT_RDWR)
        clients.append(client)
        client.say("ok")

    inputs = {"hello": {"send": "hello", "connection": "b"}, "kick": "kick"}
    with scripted(takeover, inputs=inputs, format="line", quiet=0.01) as system:
        assert settled(system, "hello", "kick", "hello")[0] == ["ok", "ok + b: closed", "closed"]


def test_waiting_and_listening_show_timers():
    def timer(client, line):
        client.say("set", 0.4, "ring")

    inputs = {"set": "set", "wait": {"wait": 1}, "listen": {"listen": True}}
    with scripted(timer, inputs=inputs, timeout=1) as system:
        assert run(system, "set", "wait", "set", "listen", "listen") == (
            ["set", "ring", "set", "ring", "silence"]
        )


def test_a_connection_goes_to_a_captured_port_of_the_same_host():
    class Data(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(b"data")

    with serving(Data) as data, socket.socket() as vacant:
        vacant.bind(("127.0.0.1", 0))
        high, low = divmod(data.server_address[1], 256)
        ports = {"good": f"{high},{low}", "bad": str(vacant.getsockname()[1]), "none": "0"}
        then = {"connection": "data", "open": True, "port": "{{to}}", "listen": True}
        with scripted(
            lambda client, line: client.say(f"port {ports[line]}"),
            inputs={name: {"send": name, "then": then} for name in ports},
            capture={"to": r"port (.*)"},
            keep="port|data",
        ) as system:
            assert settled(system, "good", "bad", "none")[0] == [
                "port + data: data + data: closed",
                "port + data: refused",
                "port + data: closed",
            ]


ADAPTER = """
import socket, sys
with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
    stream = listener.accept()[0].makefile("rw")
for line in stream:
    count = 0 if line == "reset\\n" else count + 1
    print(count or "resetok", file=stream, flush=True)
"""


def test_an_adapter_that_takes_one_connection_is_reset_by_a_message():
    server = ["{{python}}", "-S", "-c", ADAPTER, "{{port}}"]
    with Tcp(server=server, keep_open=True, reset="reset", inputs=["a"], newline="\n") as system:
        assert run(system, "a", "a") == run(system, "a", "a") == ["1", "2"]
    with pytest.raises(UsageError, match="reset: the connection stays open"):
        Tcp(server=server, keep_open=True, inputs=["a"])


def test_a_server_that_has_worked_is_only_unavailable():
    with scripted(counting, inputs=["a"]) as system:
        run(system, "a")
    with pytest.raises(Unavailable, match="refused"):
        system.reset()


class Reversing(socketserver.StreamRequestHandler):
    def handle(self):
        while header := self.rfile.read(2):
            self.wfile.write(header + self.rfile.read(*struct.unpack(">H", header))[::-1])


def test_text_travels_inside_frames():
    keys = {"frame": "len16(...)", "encoding": "utf-8", "inputs": ["abc"]}
    with serving(Reversing) as server, Tcp(address=server.address, **keys) as system:
        assert run(system, "abc") == ["cba"]


def test_fields_are_captured_and_sent_back(monkeypatch):
    monkeypatch.setenv("PASSWORD", "abcdefedcba")
    with (
        serving(Reversing) as server,
        Tcp(
            address=server.address,
            frame="len16(...)",
            inputs={
                "new": "len16(07 01)",
                "use": "len16(u8({{id}}) 02)",
                "login": "len16('{{env.PASSWORD}}')",
            },
            replies={"NEW": "len16(01 id:u8)", "USED": "len16(02 n:u8)"},
            capture={"id": r"id=(\d+)"},
        ) as system,
    ):
        assert run(system, "use", "new", "use", "login") == (
            ["USED n=0", "NEW id=<id>", "USED n=7", "00 0b <env.PASSWORD>"]
        )


CODEC = """
open(__file__ + ".ran", "w").close()

def encode(text, state):
    state["count"] = state.get("count", 0) + 1
    return bytes([0, 2, state["count"], int(text)])

def decode(frame):
    return f"{frame[2]} as number {frame[3]}"
"""


def test_python_functions_do_the_packets_and_are_not_run_by_loading(tmp_path):
    (tmp_path / "packets.py").write_text(CODEC)
    with serving(Reversing) as server:
        (tmp_path / "system.toml").write_text(
            f'connector = "tcp"\naddress = "{server.address}"\nframe = "len16(...)"\n'
            'encode = "packets.py:encode"\ndecode = "packets.py:decode"\ninputs = ["7", "x"]'
        )
        with connect(tmp_path / "system.toml") as system:
            assert not (tmp_path / "packets.py.ran").exists()
            assert run(system, "7", "7") == ["7 as number 1", "7 as number 2"]
            assert run(system, "7") == ["7 as number 1"]
            with pytest.raises(SystemFault, match="`encode` raised ValueError"):
                system.step("x")
            before = system.fingerprint
    (tmp_path / "packets.py").write_text(CODEC + "# Changed")
    assert connect(tmp_path / "system.toml").fingerprint != before
