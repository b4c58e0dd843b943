"""HTTP/1.1 on one connection, which is kept from request to request if the server allows it."""

import socket
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import h11

MAX_BODY_BYTES = 1 << 24
_RESET_WAIT = 0.05
"""The seconds, beside the round trip, that a server gets to show that it did not read a request."""


@dataclass(frozen=True)
class Response:
    status: int
    reason: str
    headers: Sequence[tuple[str, str]]
    """With names in lower case."""
    body: str
    complete: bool = True
    """False if the server hung up within the body."""

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key == name), None)

    @property
    def text(self) -> str:
        """The status, headers and body, as patterns search them."""
        headers = "".join(f"{name}: {value}\n" for name, value in self.headers)
        return f"{self.status} {self.reason}\n{headers}\n{self.body}"


class ProtocolError(Exception):
    """A request or a reply is not valid HTTP. The message completes "the request ..."."""


class Connection:
    def __init__(
        self,
        connect: Callable[[], socket.socket],
        record: Callable[[Literal["sent", "received"], bytes], None],
    ) -> None:
        self._connect, self._record = connect, record
        self._socket: socket.socket | None = None
        self._round_trip = self._deadline = 0.0
        self._heard = self._ended = self._unread = False
        self.cookies: list[bytes] = []
        """The ``Set-Cookie`` headers of the last reply, as they came."""

    def close(self) -> None:
        connected, self._socket = self._socket, None
        if connected is not None:
            connected.close()

    def exchange(
        self,
        method: str,
        target: str,
        headers: list[tuple[bytes, bytes]],
        body: bytes,
        seconds: float,
    ) -> Response | None:
        """The reply, or None if the server hung up. Raises `TimeoutError` after `seconds`.

        A server may close a kept connection just as a request sets out. TCP tells that from a
        hang-up in answer to the request: only data that was never read is met with a reset. So
        a request is sent a second time only then.
        """
        self.cookies = []
        try:
            if self._socket is not None and _is_idle(self._socket):
                response = self._attempt(self._socket, method, target, headers, body, seconds)
                if response is not None or not self._was_not_read(self._socket):
                    return response
            self.close()
            started = time.monotonic()
            self._socket = self._connect()
            self._round_trip = time.monotonic() - started
            return self._attempt(self._socket, method, target, headers, body, seconds)
        except BaseException:
            self.close()  # Or a late reply would be taken for the next one.
            raise
        finally:
            if self._ended:
                self.close()

    def _attempt(
        self,
        connected: socket.socket,
        method: str,
        target: str,
        headers: list[tuple[bytes, bytes]],
        body: bytes,
        seconds: float,
    ) -> Response | None:
        import h11

        parser = h11.Connection(h11.CLIENT, max_incomplete_event_size=1 << 17)
        try:
            head = h11.Request(method=method, target=target, headers=headers)
            events = head, h11.Data(body), h11.EndOfMessage()
            data = b"".join(parser.send(event) or b"" for event in events)
        except h11.LocalProtocolError:
            raise ProtocolError("has a path or header that HTTP forbids") from None
        self._deadline = time.monotonic() + seconds
        self._heard = self._ended = self._unread = False
        self._record("sent", data)
        connected.settimeout(seconds)
        try:
            connected.sendall(data)
        except (ConnectionError, ssl.SSLEOFError):  # It may have answered before it closed.
            self._unread = True
        response = self._response(self._events(connected, parser))
        finished = parser.our_state is parser.their_state is h11.DONE
        self._ended |= not finished or bool(parser.trailing_data[0])
        return response

    def _events(self, connected: socket.socket, parser: "h11.Connection") -> Iterator[object]:
        """The parts of one reply. They end early if the server hangs up."""
        import h11

        while True:
            try:
                event = parser.next_event()
            except h11.RemoteProtocolError as error:
                if self._ended:
                    return
                raise ProtocolError(f"got a reply that is not HTTP: {error!s:.120}") from None
            if event is h11.NEED_DATA:
                parser.receive_data(self._receive(connected))
            else:
                yield event

    def _receive(self, connected: socket.socket) -> bytes:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        connected.settimeout(left)
        # Many servers hold the body back until the head is acknowledged, which would take 40 ms.
        if hasattr(socket, "TCP_QUICKACK"):
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, True)
        try:
            # Look below TLS first: it answers a hang-up with an alert, which would draw a reset.
            arrived = self._heard or socket.socket.recv(connected, 1, socket.MSG_PEEK)
            data = connected.recv(1 << 14) if arrived else b""
        except (ConnectionError, ssl.SSLEOFError):
            data, self._unread = b"", True
        if data:
            self._record("received", data)
        self._heard, self._ended = self._heard or bool(data), not data
        return data

    def _response(self, events: Iterator[object]) -> Response | None:
        import h11
        import httpx

        for head in events:
            if isinstance(head, h11.Response):
                break
            if isinstance(head, h11.InformationalResponse) and head.status_code == 101:
                events = iter([h11.EndOfMessage()])  # What follows is another protocol.
                break
        else:
            return None
        complete = False

        def chunks() -> Iterator[bytes]:
            nonlocal complete
            for event in events:
                if not isinstance(event, h11.Data):
                    complete = True
                    return
                yield bytes(event.data)

        self.cookies = [value for name, value in head.headers if name == b"set-cookie"]
        decoder = httpx.Response(head.status_code, headers=list(head.headers), content=chunks())
        headers = [
            (name.decode(), value.decode(decoder.headers.encoding)) for name, value in head.headers
        ]
        parts, size = [], 0
        try:
            for part in decoder.iter_text():
                parts.append(part)
                size += len(part)
                if size > MAX_BODY_BYTES:
                    raise ProtocolError(f"got a body over the limit of {MAX_BODY_BYTES:,} bytes")
        except httpx.DecodingError as error:
            raise ProtocolError(f"got a body that cannot be decompressed: {error}") from None
        reason = head.reason.decode("ascii", "ignore")
        return Response(head.status_code, reason, headers, tidy("".join(parts)), complete)

    def _was_not_read(self, connected: socket.socket | None) -> bool:
        if self._heard or connected is None:
            return False
        deadline = time.monotonic() + _RESET_WAIT + 2 * self._round_trip
        while not self._unread and time.monotonic() < deadline:
            time.sleep(0.001)
            self._unread = bool(connected.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR))
        return self._unread


def tidy(body: str) -> str:
    return body.replace("\r\n", "\n").rstrip("\n")


def _is_idle(connected: socket.socket) -> bool:
    """Whether the server has neither closed the connection nor sent anything unasked."""
    connected.settimeout(0)
    with suppress(ConnectionError, ssl.SSLError):
        try:
            connected.recv(1)
        except (BlockingIOError, ssl.SSLWantReadError):
            return True
    return False
