"""Finds data that arrives after its step has ended, and corrects the setting at fault.

Taken for the next reply, such data would shift every later output and give a wrong model.
"""

import time
from collections.abc import Callable, Hashable
from contextlib import closing

from querist.queries.errors import LateReply
from querist.queries.systems.connectors.dialogues.connections import Connection, Connections
from querist.queries.systems.connectors.dialogues.messages import DialogueSettings
from querist.queries.systems.connectors.dialogues.timing import LISTEN_FIRST, MAX_QUIET, Timing


class LateReplies:
    def __init__(
        self,
        settings: DialogueSettings,
        timing: Timing,
        connections: Connections,
        show: Callable[[Connection], str],
        connect: Callable[[], Connection] | None,
    ) -> None:
        """`show` quotes unclaimed data. `connect` is None if the connection must not be closed."""
        self._settings, self._timing, self._connections = settings, timing, connections
        self._show, self._connect = show, connect
        self._several = len(settings.connections()) > 1
        self.begin_step()

    def begin_step(self) -> None:
        self._quiet, self._timeout = self._timing.quiet, self._timing.timeout
        self.step: Hashable = None
        """The last input and its output; None after a reset."""
        self.timed_out = False
        self.unfinished = False
        """Whether the last reply announced another, which did not come."""

    def listen(self) -> None:
        timing, connections = self._timing, self._connections
        # Without `quiet`, a greeting that is slower still shows after the first step.
        may_greet = not connections.sent and not timing.greeting and bool(timing.quiet)
        missing = self.timed_out or self.unfinished or may_greet
        deadline = time.monotonic() + timing.listening(self.step, missing, self.timed_out)
        while connections.live() and (left := deadline - time.monotonic()) > 0:
            self.check(left)
        self.check()

    def await_closing(self) -> None:
        """Raise `LateReply` if a connection closes now, which only `quiet` makes part of a step."""
        connections, since = self._connections, self._connections.last_activity
        while not any(each.has_data for each in connections):
            for connection in connections:
                if connection.channel.ended and connection.ending is None:
                    self._report(connection, since, connections.last_activity)
            if not connections.live() or (left := since + LISTEN_FIRST - time.monotonic()) <= 0:
                return
            connections.read(left)

    def check_before_reset(self) -> None:
        connections = self._connections
        if time.monotonic() - connections.last_activity < MAX_QUIET:
            self.check()
        else:  # After so long it is a timer's doing, not an input's.
            connections.read(0)
            connections.discard()

    def check(self, seconds: float = 0) -> None:
        """Raise `LateReply` if data that no step has claimed is there, or comes in `seconds`."""
        connections = self._connections
        since = connections.last_activity
        if not any(each.has_data for each in connections):
            connections.read(seconds)
        for connection in connections:
            # If the only connection has closed, the next step is the right one to show that.
            closed = connection.channel.ended and connection.ending is None and self._several
            if connection.has_data or (closed and self._timing.quiet):
                # Unless we were listening, it may have come at any time since.
                latest = float("inf") if seconds else since + LISTEN_FIRST
                self._report(connection, since, min(connections.last_activity, latest))
                return

    def _report(self, connection: Connection, since: float, arrival: float) -> None:
        connections = self._connections
        silent = self._read_until_silent()
        if not connection.has_data and not connection.channel.ended:  # It was to be ignored.
            return
        what = f"the system sent {self._show(connection)}"
        if not connection.has_data:
            what = "the system closed a connection"
        what += f" on `{connection.name}`" * bool(connection.name)
        try:
            if not silent:
                raise LateReply(f"{what} and never falls silent; set `ignore` to a pattern for it")
            # Last words need no proper end: the closing ends them.
            unended = connection.rest and not (
                connection.ends_by_silence or connection.channel.ended
            )
            if unended and not self.timed_out:
                advice = (
                    "if it is a prompt, give it as `prompt`, or else end replies with `until`, "
                    "`frame`, or `quiet` alone"
                )
                if self._settings.until is not None:
                    advice = "make `until` fit its end too, or end replies with `quiet` alone"
                raise LateReply(f"{what}, which does not end as a reply does; {advice}")
            overdue_since = connections.overdue_since
            if not self._timing.greeting and connection.has_data and self._greets():
                self._timing.greeting = True
                raise LateReply(f"{what} before any input; set `greeting = true`", corrected=True)
            delay = None if overdue_since is None else arrival - overdue_since
            raise self._lengthen_waits(what, arrival - since, delay)
        finally:
            connections.discard()
            if self._connect is not None:
                connections.close_all()

    def _lengthen_waits(self, what: str, gap: float, delay: float | None) -> LateReply:
        """`delay` is the time since a message whose reply timed out, if one did."""
        settings, timing = self._settings, self._timing
        corrected, keys = False, []
        if delay is not None and (self.timed_out or delay < MAX_QUIET + self._timeout):
            corrected = timing.lengthen_timeout(self._timeout, delay * self.timed_out)
            keys.append(f"`timeout = {timing.timeout:g}`")
        if delay is None or not self.timed_out:  # After an earlier timeout, either may be at fault.
            corrected = timing.lengthen_quiet(self._quiet, gap)
            if settings.ending == "format" and "format" not in settings.model_fields_set:
                keys.append('`format = "line"`')
            keys.append(f"`quiet = {timing.quiet:g}`")
        when = "after `timeout`" if self.timed_out else "beyond its reply"
        advice = f"set {' and '.join(keys)}"
        if not corrected:
            advice = f"{keys[-1]} is not enough: raise it, or set `ignore` if no input causes this"
        return LateReply(f"{what} {when}; {advice}", corrected)

    def _read_until_silent(self) -> bool:
        """Whether the system fell silent."""
        connections, deadline = self._connections, time.monotonic() + MAX_QUIET
        while connections.live() and time.monotonic() < deadline:
            left = connections.last_activity + LISTEN_FIRST - time.monotonic()
            if not connections.read(left) and left <= 0:
                return True
        return not connections.live()

    def _greets(self) -> bool:
        """Whether the system speaks first. If messages have been sent, a new connection tells."""
        connections = self._connections
        if not connections.sent or self._connect is None:
            return not connections.sent
        delay = min(each.first_heard - each.opened for each in connections if each.first_heard)
        connections.close_all()
        probe = self._connect()
        with closing(probe.channel):
            deadline = probe.opened + min(2 * delay + LISTEN_FIRST, MAX_QUIET)
            while not probe.has_data and not probe.channel.ended and time.monotonic() < deadline:
                probe.read(max(0, deadline - time.monotonic()))
        return probe.has_data
