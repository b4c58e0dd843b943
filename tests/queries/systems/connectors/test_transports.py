import socketserver
import ssl
import threading
from contextlib import contextmanager

import pytest
import trustme
from servers import replying, run, serving
from websockets.sync.server import serve

from querist import SystemFault, UsageError
from querist.queries.errors import Unavailable
from querist.queries.systems.connectors import Program, Serial, Tcp, Udp, Unix, WebSocket
from querist.queries.systems.connectors.transports.channel import Channel
from querist.queries.systems.connectors.transports.echo import WithoutEcho

UDP_SERVER = """
import socket, sys
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind(("127.0.0.1", int(sys.argv[1])))
for count in range(1, 4):
    data, client = server.recvfrom(99)
    server.sendto(data and b"%d %s" % (count, data), client)
"""
UNIX_SERVER = """
import socketserver, sys
class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            self.wfile.write(line.upper())
socketserver.ThreadingUnixStreamServer(sys.argv[1], Handler).serve_forever()
"""


def python(script, *arguments):
    return ["{{python}}", "-S", "-c", script, *arguments]


def test_a_datagram_is_a_reply_and_starting_the_server_sends_none():
    with Udp(server=python(UDP_SERVER, "{{port}}"), inputs=["a", ""]) as system:
        assert run(system, "a", "", "a") == ["1 a", "", "3 a"]
        system._server.wait(60)
        with pytest.raises(SystemFault, match="exited with status 0"):
            system.step("a")


def test_each_worker_gets_a_unix_socket_of_its_own():
    system = Unix(server=python(UNIX_SERVER, "{{tmp}}/s"), address="{{tmp}}/s", inputs=["a"])
    with system.spawn(0) as first, system.spawn(1) as second:
        assert run(first, "a") == run(second, "a") == ["A"]


def test_missing_paths_and_impossible_inputs_are_named(tmp_path):
    with pytest.raises(SystemFault, match="cannot reach none: No such file"):
        Unix(address="none", inputs=["a"], folder=tmp_path).reset()
    with pytest.raises(SystemFault, match=r"cannot reach none: .*No such file"):
        Serial(address="none", inputs=["a"], reset="z", folder=tmp_path).reset()
    with pytest.raises(UsageError, match=r"inputs\.a\.connection: "):
        Serial(address="none", inputs={"a": {"send": "a", "connection": "b"}}, reset="z")


@pytest.fixture
def authority(tmp_path):
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "ca.pem")
    made.issue_cert("client").private_key_and_cert_chain_pem.write_to_path(tmp_path / "client.pem")
    made.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    made.issue_cert("127.0.0.1").configure_cert(made.context)
    made.trust = {"certificate": "ca.pem", "folder": tmp_path}
    return made


def test_a_client_certificate(authority):
    authority.configure_trust(authority.context)
    authority.context.verify_mode = ssl.CERT_REQUIRED
    with serving(replying(lambda line: line + b"\n"), authority.context) as server:
        keys = {"address": server.address, "tls": True, "inputs": ["a"], **authority.trust}
        with Tcp(**keys, client_certificate="client.pem") as system:
            assert run(system, "a") == ["a"]
        with Tcp(**keys) as system, pytest.raises(SystemFault, match="certificate required"):
            run(system, "a")
        with pytest.raises(UsageError, match="client_certificate: cannot load"):
            Tcp(**keys, client_certificate="ca.pem")


def test_starttls_checks_the_certificate(authority):
    class Upgrading(socketserver.BaseRequestHandler):
        def handle(self):
            while line := self.request.recv(99):
                self.request.sendall(
                    b"tls\n" if isinstance(self.request, ssl.SSLSocket) else b"go\n"
                )
                if line.startswith(b"STARTTLS"):
                    self.request = authority.context.wrap_socket(self.request, server_side=True)

    inputs = {"a": "a", "up": {"send": "STARTTLS", "when": "go", "then": {"starttls": True}}}
    with serving(Upgrading) as server:
        with Tcp(address=server.address, inputs=inputs, **authority.trust) as system:
            assert run(system, "a", "up", "a") == ["go", "go", "tls"]
        with Tcp(address=server.address, inputs=inputs) as system:
            with pytest.raises(SystemFault, match="certificate verify failed") as fault:
                run(system, "up")
            assert not isinstance(fault.value, Unavailable)


def answer(client):
    client.send(f"{client.request.path} {client.request.headers.get('Key')} {client.subprotocol}")
    for message in client:
        if message == "pieces":
            client.ping().wait()
            client.send(["frag", "ments"])
        elif message == "bad":
            client.close(1008)
        elif message == "huge":
            client.socket.sendall(b"\x82\x7f" + (1 << 30).to_bytes(8))
        else:
            client.send(type(message).__name__)


@contextmanager
def websocket_server(**options):
    with serve(answer, "127.0.0.1", 0, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.socket.getsockname()[1]}"


def test_websocket_messages(authority):
    with websocket_server(ssl=authority.context, subprotocols=["chat"]) as address:
        keys = {"url": f"wss://{address}/a?b", "greeting": True, **authority.trust}
        inputs = {name: name for name in ("text", "pieces", "bad", "huge")}
        inputs["again"] = {"open": True}
        with WebSocket(**keys, inputs=inputs, headers={"Key": "k"}, subprotocols="chat") as system:
            assert run(system, "again", "text", "pieces", "bad", "text") == (
                ["/a?b k chat", "str", "fragments", "closed 1008", "closed 1008"]
            )
            with pytest.raises(SystemFault, match="longer than the limit"):
                run(system, "huge")
        with WebSocket(**keys, inputs=["00"], encoding="hex", subprotocols="chat") as system:
            assert run(system, "00") == [b"bytes".hex(" ")]
        with WebSocket(**keys, inputs=["a"]) as system, pytest.raises(SystemFault, match="400"):
            system.reset()


TERMINAL = r"""
import getpass, os, sys
if sys.argv[1] == "readline":
    import readline
while True:
    try:
        line = input("> ")
    except KeyboardInterrupt:
        print("interrupted")
        continue
    if line == "secret":
        line = str(len(getpass.getpass("> ")))
    print(f"\x1b]0;title\a\x1b[1;31m{line}\x1b[0m" if os.isatty(0) else "no terminal")
"""


@pytest.mark.parametrize("editor", ["none", "readline"])
def test_a_program_with_a_prompt_reads_from_a_terminal(editor):
    long = "x" * 500
    inputs = ["a", "", "secret", "hunter2", long]
    command = ["{{python}}", "-c", TERMINAL, editor]
    with Program(command=command, inputs=inputs, prompt="> ", stderr=True) as system:
        assert run(system, "a", "a", "", long, "secret", "hunter2", "a") == (
            ["a", "a", "", long, "", " | 7", "a"]
        )


def test_a_program_without_a_prompt_reads_from_a_pipe_unless_told():
    command = ["sh", "-c", "while read l; do [ -t 0 ] && echo terminal || echo pipe; done"]
    for keys, output in (({}, "pipe"), ({"terminal": True}, "terminal")):
        with Program(command=command, inputs=["terminal"], **keys) as system:
            assert run(system, "terminal", "terminal") == [output] * 2


class Replay(Channel):
    fileno = send = close = lambda *_: None

    def __init__(self, chunks):
        self.chunks = list(chunks)

    def read(self, seconds):
        return [self.chunks.pop(0)]


def test_echo_and_escapes_go_however_the_bytes_are_split():
    data = b"ls\r\n\x1b[?2004l\rls\x1b(B\x1b]0;a\x1b\\\r\n\x1b[?2004h$ "
    for size in range(1, len(data) + 1):
        below = Replay(data[n : n + size] for n in range(0, len(data), size))
        channel, got = WithoutEcho(below), b""
        channel.send(b"ls\n", 0)
        while below.chunks:
            got += b"".join(channel.read(0))
        assert got == b"ls\r\n$ "
