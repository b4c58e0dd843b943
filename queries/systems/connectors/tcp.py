"""A server spoken to over TCP, with or without TLS."""

import socket
import ssl
from contextlib import closing

from pydantic import Field

from querist.queries.systems.connectors.dialogue import Dialogue, DialogueSettings
from querist.queries.systems.connectors.framing import Stream
from querist.queries.systems.connectors.network import LOOPBACK, Networked, NetworkSettings
from querist.queries.systems.connectors.settings import OneOrMore

CLOSED = "closed"


class TcpSettings(DialogueSettings, NetworkSettings):
    address: OneOrMore[str] = Field(default_factory=list)
    tls: bool = False
    newline: str = "\r\n"


class _Connection(Stream):
    def __init__(self, connected: socket.socket) -> None:
        super().__init__()
        self._socket = connected
        self.server_survived = False

    def send(self, data: bytes, seconds: float) -> None:
        self._socket.settimeout(seconds)
        try:
            self._socket.sendall(data)
        except (ConnectionError, ssl.SSLError):
            return

    def _read(self, seconds: float) -> bytes | None:
        self._socket.settimeout(seconds)
        try:
            return self._socket.recv(1 << 16)
        except (TimeoutError, BlockingIOError, ssl.SSLWantReadError):
            return None
        except (ConnectionError, ssl.SSLError):
            return b""

    def close(self) -> None:
        self._socket.close()


class Tcp(Dialogue[TcpSettings], Networked[TcpSettings]):
    """Each query has new connections. Once the server closes one, its outputs are ``closed``."""

    schema = TcpSettings
    place_key = "address"

    def _configure(self, settings: TcpSettings, worker: int) -> None:
        super()._configure(settings, worker)
        self._tls = self._tls_context() if settings.tls else None

    def _as_url(self, place: str) -> str:
        return f"//{place}"

    def _default_place(self) -> str:
        return LOOPBACK + ":{{port}}"

    def reset(self) -> None:
        self._hang_up()
        self._prepare_server()
        self._send_reset()

    def _open(self) -> Stream:
        host, port = self._endpoint(self._place)
        try:
            connected = socket.create_connection((host, port), self.settings.timeout)
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            if self._tls is not None:
                connected = self._tls.wrap_socket(connected, server_hostname=host)
        except OSError as error:
            raise self._unreachable(error.strerror or error) from None
        return _Connection(connected)

    def _closed(self, stream: Stream) -> str:
        """Hanging up is behaviour, but dying is a fault and must not be stored as an answer."""
        assert isinstance(stream, _Connection)
        if not stream.server_survived:
            with closing(self._open()) as probe:
                self._greeting(probe)
            stream.server_survived = True
        return CLOSED
