"""A long-running program, spoken to by lines."""

import os
import select
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any, Self

from pydantic import model_validator

from querist.queries.errors import SystemFault
from querist.queries.systems.connectors.dialogue import Dialogue, DialogueSettings
from querist.queries.systems.connectors.framing import End, Stream
from querist.queries.systems.connectors.processes import Child, ending
from querist.queries.systems.connectors.settings import Arguments


class ProgramSettings(DialogueSettings):
    command: Arguments
    restart: bool = True
    stderr: bool = False
    on_crash: str | None = None

    @model_validator(mode="after")
    def _can_reset(self) -> Self:
        if not self.restart and not any(message.reply for message in self.reset):
            raise ValueError("restart: to do without it, give a `reset` message that has a reply")
        for name, message in (*self.inputs.items(), *(("", each) for each in self.reset)):
            if message.connection:
                key = f"inputs.{name}" if name else "reset"
                raise ValueError(f"{key}.connection: a program has only one connection")
        return self


class _Pipes(Stream):
    """The program writes to a pseudo-terminal, since most would buffer their output to a pipe."""

    def __init__(self, start: Callable[..., Child], stderr: bool) -> None:
        import tty  # POSIX only, unlike the network connectors.

        super().__init__()
        self._terminal, theirs = os.openpty()
        try:
            tty.setraw(theirs)
            self.child = start(
                stdin=subprocess.PIPE,
                stdout=theirs,
                env=os.environ | {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat"},
                **({"stderr": theirs} if stderr else {}),
            )
        except BaseException:
            os.close(self._terminal)
            raise
        finally:
            os.close(theirs)
        pipe: Any = self.child.process.stdin
        self._input: int = pipe.fileno()
        os.set_blocking(self._input, False)

    def send(self, data: bytes, seconds: float) -> None:
        while data:
            try:
                data = data[os.write(self._input, data) :]
            except BlockingIOError:
                if not _ready(self._input, select.POLLOUT, seconds):
                    raise TimeoutError from None
            except BrokenPipeError:
                return

    def _read(self, seconds: float) -> bytes | None:
        if not _ready(self._terminal, select.POLLIN, seconds):
            return None
        try:
            return os.read(self._terminal, 1 << 16)
        except OSError:  # How Linux reports that the other side of a terminal has closed.
            return b""

    def close(self) -> None:
        try:
            self.child.close()
        finally:
            os.close(self._terminal)


class Program(Dialogue[ProgramSettings]):
    """Each input is a line on standard input. Once the program ends, outputs are ``exit N``."""

    schema = ProgramSettings

    def _configure(self, settings: ProgramSettings, worker: int) -> None:
        super()._configure(settings, worker)
        self._lagging = False  # A reply is overdue, and might yet arrive in the next query.
        self._known_to_start = False

    def reset(self) -> None:
        self._control.reset()
        running = None if self.settings.restart or self._lagging else self._streams.get("")
        if running is not None and not running.unread() and not running.ended:
            self._run_reset_command(self.settings.startup)
            for message in self.settings.reset:
                self._exchange(message)
            if not running.ended:  # If the last input ended the program, it shows only now.
                return
        self._hang_up()
        self._empty_scratch()
        self._lagging = False
        self._run_reset_command(self.settings.startup)
        self._send_reset()

    def _open(self) -> _Pipes:
        return _Pipes(partial(self._start, self.settings.command), self.settings.stderr)

    def _greeting(self, stream: Stream) -> str:
        assert isinstance(stream, _Pipes)
        try:
            return super()._greeting(stream)
        except SystemFault as fault:  # Many interpreters prompt on standard error.
            if said := stream.child.last_words():
                raise self._fault(f"{fault}{said} to standard error (see `stderr`)") from None
            raise

    def _receive(self, stream: Stream, seconds: float) -> tuple[str, End]:
        text, end = super()._receive(stream, seconds)
        self._lagging |= end is End.TIMEOUT
        return text, end

    def _closed(self, stream: Stream) -> str:
        assert isinstance(stream, _Pipes)
        child = stream.child
        status = child.wait(self.settings.timeout)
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


def _ready(descriptor: int, event: int, seconds: float) -> bool:
    """Unlike ``select.select``, this works however many files the process has open."""
    poll = select.poll()
    poll.register(descriptor, event)
    return bool(poll.poll(max(0.0, min(seconds, 1e6)) * 1000))
