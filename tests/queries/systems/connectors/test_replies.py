from servers import replying, run, serving

from querist import Program, Tcp

SERVER = """
import socket, sys
with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as server:
    while True:
        with server.accept()[0] as client:
            if client.recv(99):
                client.sendall(f"see localhost:{sys.argv[1]}/x\\n".encode())
"""


def test_the_chosen_port_does_not_make_outputs_differ():
    with Tcp(server=["{{python}}", "-c", SERVER, "{{port}}"], inputs=["a"]) as system:
        assert run(system, "a") == ["see localhost:<port>/x"]


def test_a_binary_secret_is_concealed(monkeypatch):
    monkeypatch.setenv("KEY", "DEADBEEF")
    with serving(replying(lambda line: line + b"\n")) as server:
        settings = {"encoding": "hex", "until": "\n", "inputs": {"key": "{{env.KEY}} 0a"}}
        with Tcp(address=server.address, **settings) as system:
            assert run(system, "key") == ["<env.KEY> 0a"]


def test_a_captured_token_is_named_wherever_it_turns_up():
    inputs = {"new": "token 9f3a77c1 n 1", "use": "spent {{token}}, 1 left"}
    capture = {"token": r"token (\w+)", "n": r"n (\d)$"}
    with Program(command=["cat"], inputs=inputs, capture=capture) as system:
        assert run(system, "new", "use") == ["token <token> n <n>", "spent <token>, 1 left"]
