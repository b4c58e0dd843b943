"""An entrant in a process of its own, which holds no target, no seed and no other entrant.

The referee stays in the caller's process. Requests and replies cross a pipe as lines of JSON, so
nothing that the entrant writes is ever run.
"""

import faulthandler
import json
import threading
import time
from contextlib import suppress
from typing import IO, NamedTuple

from querist.automata.errors import UsageError
from querist.learners.experiments.processes import Processes, kill, pack, parent_pipes, unpack
from querist.learners.experiments.schedule import TIME_LIMIT, check_time_limit
from querist.zulu.referee import Entrant, Face, Referee, Refusal, enter
from querist.zulu.tasks import Task

_MAX_LINE = 1 << 24
_GRACE = 10  # Seconds past the limit at which an entrant ends itself, should its referee be gone.


class Outcome(NamedTuple):
    score: float
    """The percentage of test words labelled rightly; 0 if nothing was submitted."""
    queries: int
    seconds: float
    failure: str | None = None
    """Why nothing was submitted."""


def play(entrant: Entrant, task: Task, *, time_limit: float = TIME_LIMIT) -> Outcome:
    """Score an entrant on one task. If it crashes or hangs, the outcome says so."""
    return supervise(pack_entrant(entrant), task, time_limit, Processes())


def pack_entrant(entrant: Entrant) -> bytes:
    if not callable(entrant):
        raise UsageError(f"an entrant is a function of a task, not {type(entrant).__name__}")
    return pack(entrant, "the entrant")


def supervise(packed: bytes, task: Task, time_limit: float, processes: Processes) -> Outcome:
    check_time_limit(time_limit)
    referee, started, failure = Referee(task), time.monotonic(), None
    with processes.child(_entrant_side) as process, suppress(OSError):
        timer = threading.Timer(time_limit, kill, [process])
        timer.daemon = True
        timer.start()
        try:
            if process.stdin is not None and process.stdout is not None:
                _write(process.stdin, time_limit)
                failure = _referee_side(referee, packed, process.stdout, process.stdin)
        finally:
            timer.cancel()
            timer.join()
    seconds = time.monotonic() - started
    if referee.score is not None:
        return Outcome(referee.score, referee.spent, seconds)
    if seconds >= time_limit:
        failure = f"no submission within {time_limit:g} seconds"
    return Outcome(0.0, referee.spent, seconds, failure or "its process ended without a submission")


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
    replies, requests = parent_pipes()
    [time_limit] = json.loads(replies.readline())
    faulthandler.dump_traceback_later(time_limit + _GRACE, exit=True)
    turn = threading.Lock()

    def send(parameter: str, value: str) -> str:
        with turn:
            _write(requests, parameter, value)
            granted, text = json.loads(replies.readline())
        if not granted:
            raise Refusal(text)
        return str(text)

    try:
        enter(unpack(replies), Face(send))
    except BaseException as error:
        with suppress(OSError):
            _write(requests, "failure", f"{type(error).__name__}: {error}")


def _write(pipe: IO[bytes], *message: object) -> None:
    pipe.write(json.dumps(message).encode() + b"\n")
    pipe.flush()
