"""A long-running program, spoken to by lines."""

import subprocess
import time
from contextlib import closing
from functools import partial
from typing import Self

from pydantic import model_validator

from querist.queries.errors import SystemFault
from querist.queries.systems.connectors.control_settings import optional
from querist.queries.systems.connectors.dialogues.connections import Connection
from querist.queries.systems.connectors.dialogues.dialogue import Dialogue
from querist.queries.systems.connectors.dialogues.messages import DialogueSettings
from querist.queries.systems.connectors.processes import GRACE_SECONDS, ending
from querist.queries.systems.connectors.settings import Arguments
from querist.queries.systems.connectors.transports.channel import Channel
from querist.queries.systems.connectors.transports.devices import StandardStreams


class ProgramSettings(DialogueSettings):
    lacks = ("connection", "open", "drop", "starttls")

    command: Arguments
    restart: bool = True
    stderr: bool = False
    on_crash: str | None = None
    terminal: bool | None = optional(default=None)

    @model_validator(mode="after")
    def _can_reset(self) -> Self:
        if not self.restart and not any(message.awaits_reply for message in self.reset):
            raise ValueError("restart: to do without it, give a `reset` message that has a reply")
        if self.terminal and self.binary:
            raise ValueError("terminal: a terminal carries text, and would alter binary messages")
        return self

    @property
    def reads_from_terminal(self) -> bool:
        """A program that is given a terminal tends to prompt, so by default only with `prompt`."""
        return self.prompt is not None if self.terminal is None else self.terminal


class Program(Dialogue[ProgramSettings]):
    """A program that keeps running and reads lines.

    Each input is a line on standard input. Once the program ends, outputs are ``exit N``.
    """

    schema = ProgramSettings

    def _configure(self, settings: ProgramSettings, worker: int) -> None:
        super()._configure(settings, worker)
        self._known_to_start = False

    @property
    def _keeps_connection(self) -> bool:
        # A reply that is overdue might yet arrive in the next query.
        return not self.settings.restart and self._connections.overdue_since is None

    @property
    def _echoes(self) -> bool:
        return self.settings.echo or self.settings.reads_from_terminal

    def _prepare(self, keeping: bool) -> None:
        self._control.reset()
        if not keeping:
            self._empty_scratch()
        self._run_reset_command(self.settings.startup)

    def _open(self, port: int | None = None) -> Channel:
        settings = self.settings
        start = partial(self._start, settings.command)
        streams = StandardStreams(start, settings.stderr, settings.reads_from_terminal)
        self._child = streams.child
        return streams

    def _await_greeting(self, connection: Connection) -> None:
        try:
            super()._await_greeting(connection)
        except SystemFault as fault:  # Many interpreters prompt on standard error.
            if said := self._child.last_words():
                raise self._fault(f"{fault}{said} to standard error (see `stderr`)") from None
            raise

    def _closed(self, connection: Connection) -> str:
        child = self._child
        status = child.wait(max(self.settings.timeout, GRACE_SECONDS))
        if status is None:
            raise self._fault(f"{child.name} closed its output but did not end")
        if status < 0:
            return self._crashed(child, status, self.settings.on_crash)
        if status and not self._known_to_start:
            self._check_start(1 + 2 * (time.monotonic() - child.started))
        return f"exit {status}"

    def _check_start(self, seconds: float) -> None:
        """A mistake in `command` must not pass for a program that fails on every input."""
        with closing(self._start(self.settings.command, stdin=subprocess.PIPE)) as child:
            status = child.wait(seconds)
            if status is not None:
                raise self._fault(f"{child.name} {ending(status)} unasked{child.last_words()}")
        self._known_to_start = True

    def _isolated(self, index: int) -> bool:
        # A fresh process that still needs resetting keeps its state somewhere else.
        outside = self.settings.restart and self.settings.reset
        return "tmp" in self._variables.used or (not outside and super()._isolated(index))
