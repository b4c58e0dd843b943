"""An entrant in a process of its own, which holds no target, no seed and no other entrant.

The referee stays in the caller's process. Requests and replies cross a pipe as lines of JSON, so
nothing that the entrant writes is ever run.
"""

import faulthandler
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, NamedTuple

from querist.automata.errors import UsageError
from querist.zulu.referee import Entrant, Face, Referee, Refusal, enter
from querist.zulu.tasks import Task

TIME_LIMIT = 300.0
_MAX_LINE = 1 << 24
_GRACE = 10  # Seconds past the limit at which an entrant ends itself, should its referee be gone.
_START = "from querist.zulu.isolation import _entrant_side; _entrant_side()"


class Outcome(NamedTuple):
    score: float
    """The percentage of test words labelled rightly; 0 if nothing was submitted."""
    queries: int
    seconds: float
    failure: str | None = None
    """Why nothing was submitted."""


def play(entrant: Entrant, task: Task, *, time_limit: float = TIME_LIMIT) -> Outcome:
    """Score an entrant on one task. If it crashes or hangs, the outcome says so."""
    return supervise(pack(entrant), task, time_limit)


def pack(entrant: Entrant) -> bytes:
    """An entrant and where to find the modules that it names. Lambdas and closures travel too."""
    import cloudpickle  # type: ignore[import-untyped, unused-ignore]

    if not callable(entrant):
        raise UsageError(f"an entrant is a function of a task, not {type(entrant).__name__}")
    try:
        return pickle.dumps((list(map(os.path.abspath, sys.path)), cloudpickle.dumps(entrant)))
    except (pickle.PicklingError, TypeError) as error:
        raise UsageError(f"the entrant cannot be sent to its own process: {error}") from None


def supervise(
    packed: bytes, task: Task, time_limit: float, halted: threading.Event | None = None
) -> Outcome:
    check_time_limit(time_limit)
    referee, started = Referee(task), time.monotonic()
    finished, late = threading.Event(), threading.Event()
    # Matches run side by side, so the linear algebra of each keeps to one thread.
    environment = {"OMP_NUM_THREADS": "1", **os.environ}
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _START, str(time_limit)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    )

    def watch() -> None:
        while not finished.wait(0.1) and not (halted and halted.is_set()):
            if time.monotonic() - started > time_limit:
                late.set()
                break
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()

    watcher, failure = threading.Thread(target=watch, daemon=True), None
    watcher.start()
    with suppress(OSError), process:
        try:
            if process.stdin is not None and process.stdout is not None:
                failure = _referee_side(referee, packed, process.stdout, process.stdin)
        finally:
            finished.set()
            watcher.join()
    seconds = time.monotonic() - started
    if referee.score is not None:
        return Outcome(referee.score, referee.spent, seconds)
    if late.is_set():
        failure = f"no submission within {time_limit:g} seconds"
    return Outcome(0.0, referee.spent, seconds, failure or "its process ended without a submission")


def check_time_limit(seconds: float) -> None:
    if not 0 < seconds <= 1e6:
        raise UsageError(f"the time limit is above 0 and at most 1,000,000 seconds, not {seconds}")


def _referee_side(
    referee: Referee, packed: bytes, requests: IO[bytes], replies: IO[bytes]
) -> str | None:
    """Answer until the entrant submits or ends. Gives the reason why it failed, if it sent one."""
    replies.write(packed)
    replies.flush()
    while referee.score is None and (line := requests.readline(_MAX_LINE)):
        try:
            parameter, value = map(str, json.loads(line))
        except (ValueError, TypeError, RecursionError):
            return "it sent something that is not a request"
        if parameter == "failure":
            return " ".join(value.split())[:300]
        try:
            _write(replies, True, referee.reply(parameter, value))
        except Refusal as refusal:
            _write(replies, False, str(refusal))
    return None


def _entrant_side() -> None:
    # The pipes move out of the way of the entrant's own reading and printing.
    replies, requests = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.dump_traceback_later(float(sys.argv.pop()) + _GRACE, exit=True)
    turn = threading.Lock()

    def send(parameter: str, value: str) -> str:
        with turn:
            _write(requests, parameter, value)
            granted, text = json.loads(replies.readline())
        if not granted:
            raise Refusal(text)
        return str(text)

    try:
        folders, entrant = pickle.load(replies)
        sys.path[:] = dict.fromkeys([*folders, *sys.path])
        enter(pickle.loads(entrant), Face(send))
    except BaseException as error:
        with suppress(OSError):
            _write(requests, "failure", f"{type(error).__name__}: {error}")


def _write(pipe: IO[bytes], *message: object) -> None:
    pipe.write(json.dumps(message).encode() + b"\n")
    pipe.flush()
