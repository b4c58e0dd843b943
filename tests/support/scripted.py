"""Line servers on loopback whose replies, pushes and delays a test writes down."""

import socket
import socketserver
import time
from contextlib import contextmanager

from servers import serving

from querist.queries.errors import LateReply
from querist.queries.systems.connectors import Tcp


class Client(socketserver.StreamRequestHandler):
    """One connection. A script may keep its state in attributes."""

    on = False

    def say(self, *parts):
        """Send each text as a line, and sleep for each number."""
        for part in parts:
            if isinstance(part, str):
                self.wfile.write(part.encode() + b"\r\n")
            else:
                time.sleep(part)


@contextmanager
def scripted(script, greet=(), **settings):
    """A `Tcp` system whose server calls `script(client, line)` for each line."""

    class Handler(Client):
        def handle(self):
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self.say(*greet)
            for line in self.rfile:
                if script(self, line.decode().strip()) == "close":
                    return

    with serving(Handler) as server, Tcp(address=server.address, **settings) as system:
        yield system


def settled(system, *word):
    """The outputs of `word` once listening after each step finds nothing, and the corrections."""
    corrections = []
    while True:
        try:
            system.reset()
            system.listen()
            outputs = []
            for symbol in word:
                outputs.append(system.step(symbol))
                system.listen()
            return outputs, " ".join(corrections)
        except LateReply as late:
            if not late.corrected:
                raise
            corrections.append(str(late))
