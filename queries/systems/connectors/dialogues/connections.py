"""The open connections to a system, each with the replies that no output has taken yet."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from querist.queries.systems.connectors.dialogues.framing import Framing
from querist.queries.systems.connectors.transports.channel import (
    MAX_REPLY_BYTES,
    Channel,
    ready,
    too_long,
)


class Reply(NamedTuple):
    text: str
    pause: float = 0
    """The seconds to wait for a further reply that this one announces."""


class Connection:
    def __init__(
        self,
        name: str,
        channel: Channel,
        framing: Framing | None,
        decode: Callable[[bytes], str | None],
        record: Callable[[bytes], None],
    ) -> None:
        self.name, self.channel = name, channel
        self._framing, self._decode, self.record = framing, decode, record
        self.replies: deque[Reply] = deque()
        self.rest = b""
        """What has come of the next reply."""
        self._unclaimed = 0
        self.opened = time.monotonic()
        self.first_heard: float | None = None
        self.ending: str | None = None
        """The output that said that the connection had ended, once one has."""

    @property
    def ends_by_silence(self) -> bool:
        return self._framing is None and not self.channel.keeps_boundaries

    @property
    def has_data(self) -> bool:
        return bool(self.replies or self.rest)

    def read(self, seconds: float) -> bool:
        """Whether anything came that is not ignored. It may return before `seconds` are up."""
        before, chunks = len(self.replies), self.channel.read(seconds)
        for chunk in chunks:
            self.record(chunk)
            self.first_heard = self.first_heard or time.monotonic()
            self._unclaimed += len(chunk)
            if self._unclaimed > MAX_REPLY_BYTES:
                raise too_long()
            self.rest += chunk
            if self._framing is not None:
                while self.rest and (length := self._framing.length(self.rest)) is not None:
                    self.cut(length)
            elif self.channel.keeps_boundaries:
                self.cut(len(chunk))
        if not self.has_data and before == 0 and chunks:  # All of it was ignored.
            self._unclaimed = 0
        return len(self.replies) > before or bool(chunks and self.rest) or self.channel.ended

    def cut(self, length: int) -> None:
        """Make a reply of the first `length` bytes of the rest."""
        frame, self.rest = self.rest[:length], self.rest[length:]
        if (text := self._decode(frame)) is not None:
            self.replies.append(Reply(text, self._framing.pause(frame) if self._framing else 0))

    def preview(self) -> str | None:
        """The reply that the rest would be, if silence followed."""
        return self._decode(self.rest)

    def begin_step(self) -> None:
        """The limit on size holds for all that one input brings."""
        self._unclaimed = len(self.rest)

    def discard(self) -> None:
        self.replies.clear()
        self.rest, self._unclaimed = b"", 0


class Connections:
    def __init__(self) -> None:
        self._open: dict[str, Connection] = {}
        self.last_activity = 0.0
        """When something was last sent or received."""
        self.unheard_until: float | None = None
        """After steps that did not wait in full: when the last of those waits would end."""
        self.overdue_since: float | None = None
        """When the last message was sent whose reply did not come, and still may."""
        self.sent = 0
        """The messages sent since the reset."""

    def __iter__(self) -> Iterator[Connection]:
        return iter(self._open.values())

    def get(self, name: str) -> Connection | None:
        return self._open.get(name)

    def add(self, connection: Connection) -> None:
        self._open[connection.name] = connection

    def live(self) -> list[Connection]:
        return [each for each in self if not each.channel.ended]

    def read(self, seconds: float) -> bool:
        """Whether anything came on any connection. It may return before `seconds` are up."""
        live, seconds = self.live(), max(0, seconds)
        if not live:
            return False
        if len(live) == 1:
            came = live[0].read(seconds)
        elif ready([each.channel.fileno() for each in live], seconds):
            came = sum(each.read(0) for each in live) > 0
        else:
            return False
        if came:
            self.touch()
        return came

    def discard(self) -> None:
        self.overdue_since = None
        for connection in self:
            connection.discard()

    def touch(self) -> None:
        self.last_activity = time.monotonic()

    def close(self, name: str) -> None:
        if (connection := self._open.pop(name, None)) is not None:
            connection.channel.close()

    def close_all(self, but: str | None = None) -> None:
        self.unheard_until = None
        if but is None:
            self.overdue_since = None
        for name in [each for each in self._open if each != but]:
            self.close(name)
