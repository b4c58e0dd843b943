"""Child processes that never outlive us.

Each child leads a session, so that stopping it stops whatever it started. A small guardian
process kills the sessions that are left when its pipe to us closes, which happens however we end.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from querist.queries.errors import SystemFault
from querist.queries.systems.connectors import guardian

GRACE_SECONDS = 2

_guardian_lock = threading.Lock()


@cache
def _guardian(owner: int) -> subprocess.Popen[bytes]:
    """One for each `owner`, because a forked worker may end before its parent."""
    return subprocess.Popen(
        [sys.executable, "-I", "-S", guardian.__file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _toggle_guard(leader: int) -> None:
    with _guardian_lock, suppress(BrokenPipeError):
        pipe: Any = _guardian(os.getpid()).stdin
        pipe.write(b"%d\n" % leader)


class Child:
    """A program started without a shell. Streams that are not given go to its log."""

    def __init__(
        self, arguments: Sequence[str], folder: Path, wrapper: Sequence[str] = (), **options: Any
    ) -> None:
        """`wrapper` is a command that sets something up and then executes `arguments`."""
        self.name = os.path.basename(arguments[0])
        self.started = time.monotonic()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        streams: Any = {"stdin": subprocess.DEVNULL, "stdout": self._log, "stderr": self._log}
        try:
            self.process = subprocess.Popen(
                [*wrapper, *arguments],
                bufsize=0,
                cwd=folder,
                start_new_session=True,
                **streams | options,
            )
        except (OSError, ValueError) as error:
            self._log.close()
            raise SystemFault(f"cannot run {self.name}: {error}") from None
        _toggle_guard(self.process.pid)

    def wait(self, seconds: float) -> int | None:
        """The exit status, negative for a signal; None if the child had to be killed."""
        # Popen.wait(timeout) polls, which would double the time that a quick program takes.
        late = threading.Event()

        def kill() -> None:
            late.set()
            self._kill([])

        timer = threading.Timer(seconds, kill)
        timer.daemon = True
        timer.start()
        try:
            status = self.process.wait()
        finally:
            timer.cancel()
        return None if late.is_set() else status

    def last_words(self) -> str:
        """The end of the log, to follow an error message."""
        size = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), 4096, max(0, size - 4096)).decode(errors="replace")
        return f"; it last wrote {tail.strip().splitlines()[-1]!r}" if tail.strip() else ""

    def close(self) -> None:
        if self._log.closed:
            return
        self._log.close()
        known: list[int] = []
        try:
            if self.process.returncode is None:
                known = guardian.family(self.process.pid)
                guardian.send_signal(known, signal.SIGTERM)
                self.wait(GRACE_SECONDS)
        finally:
            self._kill(known)
            _toggle_guard(self.process.pid)
            if self.process.stdin is not None:
                self.process.stdin.close()

    def _kill(self, known: list[int]) -> None:
        """Returns when all have gone. Those `known` from before may have lost their parents."""
        leaders = {self.process.pid, *known, *guardian.family(self.process.pid)}
        deadline = time.monotonic() + GRACE_SECONDS
        guardian.send_signal([-self.process.pid], signal.SIGKILL)
        while (left := guardian.family(*leaders)) and time.monotonic() < deadline:
            guardian.send_signal(left, signal.SIGKILL)
            leaders.update(left)
            time.sleep(0.001)


def ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"
