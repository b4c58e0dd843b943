"""TLS over any stream, from its first byte or, as after STARTTLS, from a later one."""

import ssl
import time
from contextlib import suppress

from querist.queries.systems.connectors.transports.channel import CHUNK_BYTES, Channel, Layer

_ALERT_SECONDS = 1


class Tls(Layer):
    def __init__(self, below: Channel, context: ssl.SSLContext, host: str, seconds: float) -> None:
        """Shakes hands, or raises `OSError`."""
        super().__init__(below)
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)
        self._accepted = False
        deadline = time.monotonic() + seconds
        while True:
            try:
                self._session.do_handshake()
                return
            except ssl.SSLWantReadError:
                pass
            finally:
                self._flush(seconds)
            self._incoming.write(self._read_handshake(deadline))

    def send(self, data: bytes, seconds: float) -> None:
        with suppress(ssl.SSLError):
            self._session.write(data)
        self._flush(seconds)

    def read(self, seconds: float) -> list[bytes]:
        chunks = self._decrypt()  # Data may have come together with the end of the handshake.
        if not self.ended:
            self._incoming.write(b"".join(self.below.read(0 if chunks else seconds)))
            chunks += self._decrypt()
            self._flush(_ALERT_SECONDS)
        self.ended |= self.below.ended
        return chunks

    def close(self) -> None:
        with suppress(OSError):  # Sends close_notify, and does not wait for the peer's.
            self._session.unwrap()
        with suppress(OSError):
            self._flush(0)
        super().close()

    def _decrypt(self) -> list[bytes]:
        chunks = []
        try:
            while data := self._session.read(CHUNK_BYTES):
                chunks.append(data)
                self._accepted = True
        except ssl.SSLWantReadError:
            return chunks
        except ssl.SSLError as error:
            # In TLS 1.3 the server judges our certificate after our side of the handshake is over.
            if not self._accepted and "ALERT" in (error.reason or ""):
                raise
        self.ended = True
        return chunks

    def _flush(self, seconds: float) -> None:
        if data := self._outgoing.read():
            self.below.send(data, seconds)
