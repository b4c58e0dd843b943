"""Where a reply ends in a stream of bytes."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto
from typing import TypeAlias

from querist.queries.errors import SystemFault

MAX_REPLY_BYTES = 1 << 20

Framing: TypeAlias = Callable[[bytes], int | None]
"""Gives the length of the first reply in some bytes, or None while it is incomplete."""


def until(pattern: bytes) -> Framing:
    search = re.compile(pattern).search
    return lambda data: found.end() if (found := search(data)) else None


def resp(data: bytes) -> int | None:
    """One value of the Redis serialisation protocol, with all that is nested in it."""
    position, awaited = 0, 1
    while awaited:
        end = data.find(b"\r\n", position)
        if end < 0:
            return None
        kind, size = data[position : position + 1], data[position + 1 : end]
        position, awaited = end + 2, awaited - 1
        if size.isdigit() and len(size) < 20:
            if kind in b"$=!":
                position += int(size) + 2
            elif kind in b"*~>":
                awaited += int(size)
            elif kind in b"%|":  # Attributes come before the value that they describe.
                awaited += 2 * int(size) + (kind == b"|")
    return position if position <= len(data) else None


FORMATS: dict[str, Framing] = {
    "line": until(rb"\n"),
    "numbered": until(rb"(?m)^\d{3}(?: .*|\r?)\n"),  # SMTP and FTP mark earlier lines with "-".
    "resp": resp,
}


class End(Enum):
    COMPLETE = auto()
    CLOSED = auto()
    TIMEOUT = auto()


class Stream(ABC):
    def __init__(self) -> None:
        self._unread = b""
        self.ended = False

    @abstractmethod
    def send(self, data: bytes, seconds: float) -> None:
        """Raises `TimeoutError` if the peer does not read. A closed peer shows on reading."""

    @abstractmethod
    def _read(self, seconds: float) -> bytes | None:
        """Some bytes; none at the end of the stream; None if nothing came in time."""

    @abstractmethod
    def close(self) -> None: ...

    def unread(self) -> bytes:
        """What has arrived beyond the last reply."""
        if not self._unread and not self.ended:
            self._take(0)
        return self._unread

    def receive(self, framing: Framing | None, seconds: float, quiet: float) -> tuple[bytes, End]:
        """The next reply. Without `framing`, it ends after `quiet` seconds with no more data."""
        deadline = time.monotonic() + seconds
        while True:
            length = framing(self._unread) if framing and self._unread else None
            if length is not None:
                return self._cut(length), End.COMPLETE
            if self.ended:
                return self._cut(len(self._unread)), End.CLOSED
            left = deadline - time.monotonic()
            if framing is None and self._unread and left > 0:
                if not self._take(quiet):
                    return self._cut(len(self._unread)), End.COMPLETE
            elif left <= 0 or not self._take(left):
                return self._cut(len(self._unread)), End.TIMEOUT

    def _take(self, seconds: float) -> bool:
        data = self._read(seconds)
        if data is None:
            return False
        self.ended = not data
        self._unread += data
        if len(self._unread) > MAX_REPLY_BYTES:
            raise SystemFault(f"a reply is longer than the limit of {MAX_REPLY_BYTES:,} bytes")
        return True

    def _cut(self, length: int) -> bytes:
        reply, self._unread = self._unread[:length], self._unread[length:]
        return reply
