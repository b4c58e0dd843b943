"""Child processes for users' learners, which may crash, hang or print."""

import hashlib
import inspect
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeAlias

from querist.automata.errors import UsageError

Process: TypeAlias = "subprocess.Popen[bytes]"


class Processes:
    """The children of one experiment. Closing this ends them all, from any thread."""

    def __init__(self, *, keeps_idle: bool = False) -> None:
        self._keeps_idle, self._closed = keeps_idle, False
        self._running: set[Process] = set()
        self._idle: list[Process] = []
        self._lock = threading.Lock()

    @contextmanager
    def child(self, main: Callable[[], None], *, reuse: bool = False) -> Iterator[Process]:
        """A process that runs `main`. With `reuse`, it may have served before and may again."""
        with self._lock:
            if self._closed:
                raise InterruptedError("the experiment has ended")
            process = self._idle.pop() if reuse and self._idle else _start(main)
            self._running.add(process)
        keep = False
        try:
            yield process
            keep = reuse and self._keeps_idle
        finally:
            with self._lock:
                self._running.discard(process)
                if keep and not self._closed:
                    self._idle.append(process)
                else:
                    _end(process)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                kill(process)
            while self._idle:
                _end(self._idle.pop())


def _start(main: Callable[[], None]) -> Process:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {main.__module__} import {main.__name__} as f; f()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Children run side by side, so the linear algebra of each keeps to one thread.
        # A fixed order of sets makes a learner that iterates over one repeatable.
        env={"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0", **os.environ},
        start_new_session=True,
    )


def kill(process: Process) -> None:
    """End a child, and whatever it has started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()


def _end(process: Process) -> None:
    with suppress(OSError), process:
        kill(process)


def parent_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In a child: from and to its parent, moved out of the way of users' reading and printing."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return incoming, outgoing


def pack(value: object, what: str) -> bytes:
    """A value and where to find the modules that it names. Lambdas and closures travel too."""
    import cloudpickle  # type: ignore[import-untyped, unused-ignore]

    try:
        return pickle.dumps((list(map(os.path.abspath, sys.path)), cloudpickle.dumps(value)))
    except (pickle.PicklingError, TypeError) as error:
        raise UsageError(f"{what} cannot be sent to its own process: {error}") from None


def unpack(pipe: IO[bytes]) -> Any:
    folders, value = pickle.load(pipe)
    sys.path[:] = dict.fromkeys([*folders, *sys.path])
    return pickle.loads(value)


def source_hash(value: Any) -> str:
    """Changes when the file that defines `value` is edited, so that old results are not resumed."""
    try:
        source = inspect.getsource(inspect.getmodule(value) or value)
    except (OSError, TypeError):
        return os.urandom(8).hex()
    return digest(source)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
