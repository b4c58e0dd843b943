"""A program's standard streams, and serial lines. Both need Linux or macOS."""

import os
import selectors
import subprocess
from collections.abc import Callable
from typing import Any

from querist.queries.systems.connectors.processes import Child
from querist.queries.systems.connectors.transports.channel import CHUNK_BYTES, Channel, ready

_WINDOW = (10_000, 10_000)
"""Rows and columns: so many that nothing is paged or wrapped."""


class Descriptors(Channel):
    def __init__(self, reading: int, writing: int) -> None:
        self._reading, self._writing = reading, writing
        os.set_blocking(writing, False)

    def fileno(self) -> int:
        return self._reading

    def send(self, data: bytes, seconds: float) -> None:
        while data:
            try:
                data = data[os.write(self._writing, data) :]
            except BlockingIOError:
                if not ready([self._writing], seconds, selectors.EVENT_WRITE):
                    raise TimeoutError from None
            except OSError:
                return

    def read(self, seconds: float) -> list[bytes]:
        if not ready([self._reading], seconds):
            return []
        try:
            data = os.read(self._reading, CHUNK_BYTES)
        except BlockingIOError:
            return []
        except OSError:  # How Linux reports that the other side of a terminal has closed.
            data = b""
        self.ended = not data
        return [data] if data else []


class StandardStreams(Descriptors):
    """The program writes to a pseudo-terminal, since most would buffer their output to a pipe."""

    def __init__(self, start: Callable[..., Child], stderr: bool, terminal: bool) -> None:
        """With `terminal`, it also reads from there, and has it as its controlling terminal."""
        import termios
        import tty

        ours, theirs = os.openpty()
        options: dict[str, Any] = {"stdout": theirs} | ({"stderr": theirs} if stderr else {})
        try:
            if terminal:
                modes = termios.tcgetattr(theirs)
                modes[tty.OFLAG] &= ~termios.OPOST
                modes[tty.LFLAG] = modes[tty.LFLAG] & ~termios.ECHOCTL | termios.NOFLSH
                termios.tcsetattr(theirs, termios.TCSANOW, modes)
                termios.tcsetwinsize(theirs, _WINDOW)
                # A session's leader gains a controlling terminal by opening one.
                options["wrapper"] = ["/bin/sh", "-c", 'exec "$@" <>"$0"', os.ttyname(theirs)]
            else:
                tty.setraw(theirs)
                options["stdin"] = subprocess.PIPE
            plain = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat"}
            self.child = start(env=os.environ | plain, **options)
        except BaseException:
            os.close(ours)
            raise
        finally:
            os.close(theirs)
        pipe = self.child.process.stdin
        super().__init__(ours, ours if pipe is None else pipe.fileno())

    def close(self) -> None:
        os.close(self._reading)  # Hangs up, which ends even a shell that ignores SIGTERM.
        self.child.close()


class SerialLine(Descriptors):
    def __init__(self, device: str, **line: Any) -> None:
        """`line` holds keyword arguments of pyserial's ``Serial``. Raises `OSError`."""
        import serial

        try:
            self._port = serial.Serial(device, exclusive=True, **line)
        except ValueError as error:
            raise OSError(str(error)) from None
        super().__init__(self._port.fileno(), self._port.fileno())

    def close(self) -> None:
        self._port.close()
