"""Stream and datagram sockets."""

import socket
from contextlib import suppress

from querist.queries.systems.connectors.transports.channel import CHUNK_BYTES, Channel


class StreamSocket(Channel):
    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected

    @classmethod
    def tcp(cls, host: str, port: int, seconds: float) -> "StreamSocket":
        connected = socket.create_connection((host, port), seconds)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return cls(connected)

    @classmethod
    def unix(cls, path: str, seconds: float) -> "StreamSocket":
        return cls(_connected(socket.socket(socket.AF_UNIX), path, seconds))

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, data: bytes, seconds: float) -> None:
        self._socket.settimeout(seconds)
        with suppress(ConnectionError):
            self._socket.sendall(data)

    def read(self, seconds: float) -> list[bytes]:
        self._socket.settimeout(seconds)
        try:
            data = self._socket.recv(CHUNK_BYTES)
        except (TimeoutError, BlockingIOError):
            return []
        except ConnectionError:
            data = b""
        self.ended = not data
        if data and hasattr(socket, "TCP_QUICKACK") and self._socket.family != socket.AF_UNIX:
            # A peer that follows Nagle's rule holds its next write until this one is acknowledged,
            # which the kernel would put off by 40 ms.
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, True)
        return [data] if data else []

    def close(self) -> None:
        self._socket.close()


class DatagramSocket(Channel):
    """Hears only the address that it sends to. Raises `ConnectionError` if nobody listens there."""

    keeps_boundaries = True

    def __init__(self, host: str, port: int) -> None:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        # No handshake shows which address of a name is served, and IPv4 is the likelier.
        family, kind, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._socket = _connected(socket.socket(family, kind), address, 0)

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, data: bytes, seconds: float) -> None:
        self._socket.settimeout(seconds)
        self._socket.send(data)

    def read(self, seconds: float) -> list[bytes]:
        self._socket.settimeout(seconds)
        try:
            return [self._socket.recv(CHUNK_BYTES)]
        except (TimeoutError, BlockingIOError):
            return []

    def close(self) -> None:
        self._socket.close()


def udp_port_is_bound(port: int) -> bool:
    """Whether a process on this machine has the port. A datagram to find out would be an input."""
    try:
        with open("/proc/net/udp") as table:
            rows = table.readlines()[1:]
    except OSError:  # Binding it ourselves is second best: the server may try at that moment.
        with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
            probe.bind(("", port))
            return False
        return True
    with suppress(OSError), open("/proc/net/udp6") as table:
        rows += table.readlines()[1:]
    return any(row.split()[1].endswith(f":{port:04X}") for row in rows)


def _connected(
    new: socket.socket, address: str | tuple[object, ...], seconds: float
) -> socket.socket:
    try:
        new.settimeout(seconds)
        new.connect(address)
    except BaseException:
        new.close()
        raise
    return new
