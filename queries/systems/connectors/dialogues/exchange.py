"""Collects what every connection receives after one input, and makes an output of it.

An exchange waits for the reply that each message expects. If the description has a `quiet`, it
then goes on until all connections have been silent for that long. Given the output to expect, it
stops as soon as it has that, and leaves the rest of its wait to the next exchange that is not
hurried.
"""

import time
from collections.abc import Callable
from typing import NamedTuple

from querist.queries.systems.connectors.dialogues.connections import Connection, Connections
from querist.queries.systems.connectors.dialogues.messages import MAIN
from querist.queries.systems.connectors.dialogues.timing import Timing

LATE = "late"
"""Marks data that came between a hurried step and the next, so that no prediction can match."""
_MAX_QUIETS = 10
"""A system that is not silent after `timeout` and so many times `quiet` will never be."""


class Naming(NamedTuple):
    """How a connector names what happened. Each may raise a fault in place of a name."""

    reply: Callable[[str], str]
    preview: Callable[[str], str]
    """As `reply`, without capturing values."""
    fragment: Callable[[bytes], str]
    """The text of a reply that never ended."""
    closed: Callable[[Connection], str]
    timed_out: Callable[[str | None], str]
    """Is given the text that did not end, if there is any."""
    silence: str | None
    """What `timed_out` gives, if it does not raise."""


class Exchange:
    def __init__(
        self,
        connections: Connections,
        timing: Timing,
        naming: Naming,
        own: str,
        expected: str | None = None,
    ) -> None:
        """`own` names the connection whose replies come first, and bear no label."""
        self._connections, self._timing, self._naming = connections, timing, naming
        self._own, self._expected = own, expected
        self._parts: dict[str, list[str]] = {}
        self._pauses: dict[str, float] = {}
        self.otherwise = ""
        """The output if nothing comes."""
        self.timed_out = False
        self.answered = False
        """Whether the system has shown that it took in the last message."""

    @property
    def output(self) -> str:
        return self._joined(self._parts)

    @property
    def unfinished(self) -> bool:
        """Whether a reply that was announced has not come."""
        return any(self._pauses.values())

    def add(self, connection: str, part: str) -> None:
        self._parts.setdefault(connection, []).append(part)

    def take_late(self) -> None:
        for connection in self._connections:
            if connection.has_data:
                self.add(connection.name, LATE)
                self.take_all(connection)

    def take_all(self, connection: Connection) -> str:
        if connection.ends_by_silence and connection.rest:
            connection.cut(len(connection.rest))
        return "\n".join([self._take(connection) for _ in range(len(connection.replies))])

    def await_reply(self, connection: Connection, seconds: float, optional: bool) -> str | None:
        """The text of the next reply on `connection`. None if it closed or the time ran out."""
        started = time.monotonic()
        deadline, last_try = started + seconds, False
        while not connection.replies and not (connection.ends_by_silence and connection.rest):
            if connection.channel.ended:
                self._take_ending(connection)
                return None
            if self._timing.quiet:
                self._take_replies()
            silence = None if optional else self._naming.silence
            if last_try or ((optional or silence) and self._is_expected(connection, silence)):
                if not last_try:
                    self._leave_unheard(deadline)
                if connection.rest or not optional:
                    self._time_out(connection)
                return None
            last_try = (left := deadline - time.monotonic()) <= 0
            self._connections.read(left)
        if not optional:
            self._timing.saw_latency(time.monotonic() - started)
        if not connection.ends_by_silence:
            return self._take(connection)
        return self._until_silent().get(connection.name, "")

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if not self._connections.live():
                time.sleep(left)
            self._connections.read(left)
        self._connections.read(0)
        self._take_replies()
        self.answered = True

    def finish(self, gather: bool = False) -> str:
        """The output. Without `gather` or a reason to wait, surplus replies are left unclaimed."""
        owed = self._connections.unheard_until is not None
        if gather or owed or self._timing.quiet or self.unfinished:
            self._until_silent()
            if self._timing.quiet:
                for connection in self._connections:
                    if connection.channel.ended and connection.ending is None:
                        self._take_ending(connection)
        return self.output

    def _until_silent(self) -> dict[str, str]:
        """Take replies until none has come for a while. Gives the text of those that this ends."""
        connections, timing = self._connections, self._timing
        limit = time.monotonic() + timing.timeout + _MAX_QUIETS * timing.quiet
        while True:
            self._take_replies()
            live = connections.live()
            quiet = timing.quiet or max(self._pauses.values(), default=0)
            end = connections.last_activity + quiet
            if live and self._is_expected():
                if quiet:
                    self._leave_unheard(end)
                break
            begun = [each for each in live if each.rest and not each.ends_by_silence]
            end = max(limit if begun else end, connections.unheard_until or 0)
            left = end - time.monotonic()
            if connections.last_activity > limit:
                self._time_out(next((each for each in live if each.rest), None), endless=True)
                break
            if not live or (not connections.read(left) and left <= 0):
                connections.unheard_until = None
                for connection in begun:
                    self._time_out(connection)
                break
        return {each.name: self.take_all(each) for each in connections if each.ends_by_silence}

    def _take(self, connection: Connection) -> str:
        reply = connection.replies.popleft()
        self.add(connection.name, self._naming.reply(reply.text))
        self._pauses[connection.name], self.answered = reply.pause, True
        return reply.text

    def _take_replies(self) -> None:
        for connection in self._connections:
            while connection.replies:
                self._take(connection)

    def _take_fragment(self, connection: Connection) -> str | None:
        text = self._naming.fragment(connection.rest) if connection.rest else None
        if text:
            self.add(connection.name, self._naming.reply(text))
        connection.discard()
        return text

    def _take_ending(self, connection: Connection) -> None:
        self._take_fragment(connection)
        connection.ending = connection.ending or self._naming.closed(connection)
        self.add(connection.name, connection.ending)
        self.answered = True

    def _time_out(self, connection: Connection | None, endless: bool = False) -> None:
        text = self._take_fragment(connection) if connection else None
        name = connection.name if connection else self._own
        self.add(name, self._naming.timed_out(text or ("" if endless else None)))
        self.timed_out = True

    def _leave_unheard(self, until: float) -> None:
        self._connections.unheard_until = max(until, self._connections.unheard_until or 0)

    def _is_expected(self, silent: Connection | None = None, silence: str | None = None) -> bool:
        """Whether the output will be the expected one if no more comes."""
        if self._expected is None:
            return False
        parts = {name: list(each) for name, each in self._parts.items()}
        for connection in self._connections:
            more = parts.setdefault(connection.name, [])
            if connection.rest:
                if not connection.ends_by_silence or (text := connection.preview()) is None:
                    return False
                more.append(self._naming.preview(text))
            if connection is silent and silence is not None:
                more.append(silence)
            if connection.channel.ended and connection.ending is None and self._timing.quiet:
                more.append(connection.channel.ending)
        return self._joined(parts) == self._expected

    def _joined(self, parts: dict[str, list[str]]) -> str:
        others = sorted(parts.keys() - {self._own})
        labelled = [
            f"{'main' if name == MAIN else name}: {part}" for name in others for part in parts[name]
        ]
        everything = parts.get(self._own, []) + labelled
        return " + ".join(everything) if everything else self.otherwise
