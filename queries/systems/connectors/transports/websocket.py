"""WebSocket messages (RFC 6455) over any stream, by the protocol core of ``websockets``."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from websockets.client import ClientProtocol
from websockets.exceptions import PayloadTooBig, WebSocketException
from websockets.frames import DATA_OPCODES, CloseCode, Frame
from websockets.protocol import State
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from querist.queries.errors import SystemFault
from querist.queries.systems.connectors.transports.channel import (
    MAX_REPLY_BYTES,
    Channel,
    Layer,
    too_long,
)

_CONTROL_SECONDS = 1
_ORDINARY = (CloseCode.NORMAL_CLOSURE, CloseCode.NO_STATUS_RCVD)


class WebSocketChannel(Layer):
    """Answers pings, and joins fragments."""

    keeps_boundaries = True

    def __init__(
        self,
        below: Channel,
        url: str,
        headers: Mapping[str, str],
        subprotocols: Sequence[str],
        binary: bool,
        seconds: float,
    ) -> None:
        """Shakes hands, or raises `OSError`."""
        super().__init__(below)
        self._binary, self._fragments = binary, b""
        deadline = time.monotonic() + seconds
        try:
            protocol = self._protocol = ClientProtocol(
                parse_uri(url),
                subprotocols=list(map(Subprotocol, subprotocols)) or None,
                max_size=MAX_REPLY_BYTES,
            )
            request = protocol.connect()
            request.headers.update(headers)
        except (WebSocketException, ValueError):  # Their message would quote a header's value.
            raise SystemFault("`url`, `headers` or `subprotocols` has what HTTP forbids") from None
        protocol.send_request(request)
        self._flush(seconds)
        while protocol.state is State.CONNECTING and protocol.handshake_exc is None:
            protocol.receive_data(self._read_handshake(deadline))
        if protocol.handshake_exc is not None:
            raise ConnectionError(str(protocol.handshake_exc))

    def send(self, data: bytes, seconds: float) -> None:
        if self._protocol.state is State.OPEN:
            (self._protocol.send_binary if self._binary else self._protocol.send_text)(data)
            self._flush(seconds)

    def read(self, seconds: float) -> list[bytes]:
        protocol = self._protocol
        messages = self._messages()  # Some may have come together with the end of the handshake.
        if protocol.state is State.OPEN:
            for data in self.below.read(0 if messages else seconds):
                protocol.receive_data(data)
            messages += self._messages()
        self._flush(_CONTROL_SECONDS)
        if isinstance(protocol.parser_exc, PayloadTooBig):
            raise too_long()
        if protocol.parser_exc is not None:
            raise SystemFault(f"the server broke the WebSocket protocol: {protocol.parser_exc}")
        if protocol.close_rcvd is not None and protocol.close_rcvd.code not in _ORDINARY:
            self.ending = f"closed {int(protocol.close_rcvd.code)}"
        self.ended = self.below.ended or protocol.state is not State.OPEN
        return messages

    def close(self) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
            with suppress(OSError):
                self._flush(0)
        super().close()

    def _messages(self) -> list[bytes]:
        messages = []
        for event in self._protocol.events_received():
            if isinstance(event, Frame) and event.opcode in DATA_OPCODES:
                self._fragments += event.data
                if event.fin:
                    messages.append(self._fragments)
                    self._fragments = b""
        return messages

    def _flush(self, seconds: float) -> None:
        if data := b"".join(self._protocol.data_to_send()):
            self.below.send(data, seconds)
