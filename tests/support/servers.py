"""Small servers on loopback, run in threads of the test."""

import socketserver
import threading
from contextlib import contextmanager


@contextmanager
def serving(handler, tls=None):
    """Gives the server; its `address` is ``host:port``."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        if tls is not None:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.daemon_threads = True
        server.handle_error = lambda *_: None  # Clients hang up whenever they like.
        server.address = "{}:{}".format(*server.server_address)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def replying(answer, greeting=b""):
    """A handler that sends `answer(line)` for each line, and hangs up when that is None."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(greeting)
            for line in self.rfile:
                reply = answer(line.strip())
                if reply is None:
                    return
                self.wfile.write(reply)

    return Handler


def run(system, *word):
    system.reset()
    return [system.step(symbol) for symbol in word]
