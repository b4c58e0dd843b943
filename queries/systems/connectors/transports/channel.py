"""What every transport offers."""

import selectors
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable

from querist.queries.errors import SystemFault

CHUNK_BYTES = 1 << 16
MAX_REPLY_BYTES = 1 << 20

# Unlike select(), poll() works however many files are open, and unlike epoll it needs no set-up.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Channel(ABC):
    keeps_boundaries = False
    """Whether each chunk that `read` gives was sent as one message."""
    ended = False
    """Whether the peer has closed, and all that it sent has been read."""
    ending = "closed"
    """The output that says so."""

    @abstractmethod
    def fileno(self) -> int:
        """A descriptor that is readable whenever more has come since the last `read`."""

    @abstractmethod
    def send(self, data: bytes, seconds: float) -> None:
        """Raises `TimeoutError` if the peer does not read. A closed peer shows on reading."""

    @abstractmethod
    def read(self, seconds: float) -> list[bytes]:
        """What has arrived, waiting at most `seconds`. It may give nothing before they are up."""

    @abstractmethod
    def close(self) -> None: ...


class Layer(Channel):
    """A channel on top of another."""

    def __init__(self, below: Channel) -> None:
        self.below = below

    def fileno(self) -> int:
        return self.below.fileno()

    def close(self) -> None:
        self.below.close()

    def _read_handshake(self, deadline: float) -> bytes:
        left = deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError("the handshake timed out")
        if self.below.ended:
            raise ConnectionError("the server closed during the handshake")
        return b"".join(self.below.read(left))


def too_long(what: str = "a reply is") -> SystemFault:
    return SystemFault(f"{what} longer than the limit of {MAX_REPLY_BYTES:,} bytes")


def ready(descriptors: Iterable[int], seconds: float, event: int = selectors.EVENT_READ) -> bool:
    """Wait until one of `descriptors` is ready."""
    with _Selector() as selector:
        for descriptor in descriptors:
            selector.register(descriptor, event)
        return bool(selector.select(seconds))
