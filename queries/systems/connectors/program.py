"""A long-running program, spoken to by lines."""

import os
import select
import subprocess
from collections.abc import Callable
from typing import Any, Self

from pydantic import model_validator

from querist.queries.systems.connectors.dialogue import Dialogue, DialogueSettings
from querist.queries.systems.connectors.framing import End, Stream
from querist.queries.systems.connectors.processes import Child
from querist.queries.systems.connectors.settings import Arguments


class ProgramSettings(DialogueSettings):
    command: Arguments
    restart: bool = True
    stderr: bool = False
    on_crash: str | None = None

    @model_validator(mode="after")
    def _can_reset(self) -> Self:
        if not self.restart and not self.reset and self.reset_command is None:
            raise ValueError("restart: without it, `reset` or `reset_command` must do the reset")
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
                if not select.select([], [self._input], [], seconds)[1]:
                    raise TimeoutError from None
            except BrokenPipeError:
                return

    def _read(self, seconds: float) -> bytes | None:
        if not select.select([self._terminal], [], [], seconds)[0]:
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

    def reset(self) -> None:
        self._variables.captured.clear()
        running = self._streams.get("")
        if self.settings.restart or running is None or not self._serving(running):
            self._hang_up()
            self._empty_scratch()
        self._run_reset_command(self.settings.startup)
        self._send_reset()

    def _serving(self, stream: Stream) -> bool:
        """The last input may have ended the program, which then shows only on the next reply."""
        if stream.unread() or stream.ended or self._lagging:
            return False
        for message in self.settings.reset[:1]:
            self._exchange(message)
        return not stream.ended

    def _open(self) -> Stream:
        self._lagging = self._has_replied = False
        command = self.settings.command
        return _Pipes(lambda **options: self._start(command, **options), self.settings.stderr)

    def _receive(self, stream: Stream, seconds: float) -> tuple[str, End]:
        text, end = super()._receive(stream, seconds)
        self._lagging |= end is End.TIMEOUT
        self._has_replied |= bool(text) or end is End.COMPLETE
        return text, end

    def _closed(self, stream: Stream) -> str:
        assert isinstance(stream, _Pipes)
        child = stream.child
        status = child.wait(self.settings.timeout)
        if status is None:
            raise self._fault(f"{child.name} closed its output but did not end")
        if status < 0:
            return self._crashed(child, status, self.settings.on_crash)
        return f"exit {status}"

    def _isolated(self, index: int) -> bool:
        # A fresh process that still needs resetting keeps its state somewhere else.
        outside = self.settings.restart and self.settings.reset
        return "tmp" in self._variables.used or (not outside and super()._isolated(index))
