"""Queries through any `concurrent.futures.Executor`.

An executor runs functions and keeps no state, so each process keeps the instances that it made
for a run. A job takes a free one there, and makes one under the number it carries if none is.
"""

import itertools
import threading
import time
import uuid
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple, Self

from querist.queries.dispatch.jobs import Job, Reply
from querist.queries.dispatch.thread import InstanceThread
from querist.queries.errors import SystemFault
from querist.queries.systems.source import Source

POLL = 0.25
_CLOSING_ROUNDS = 50

_free: dict[
    str, dict[int, InstanceThread]
] = {}  # For each run, the idle instances of this process.
_released: set[str] = set()
_lock = threading.Lock()


class Assignment(NamedTuple):
    """What a process needs in order to answer for a run."""

    run: str
    source: Source
    limit: float

    @classmethod
    def of(cls, source: Source, limit: float) -> Self:
        return cls(uuid.uuid4().hex, source, limit)


def run_job(assignment: Assignment, index: int, job: Job, borrow: bool) -> tuple[int, Reply]:
    """Runs in the worker. Uses instance `index` or, with `borrow`, any that is free."""
    with _lock:
        free = _free.setdefault(assignment.run, {})
        thread = free.pop(next(iter(free), index) if borrow else index, None)
    thread = thread or InstanceThread(assignment.source, index, assignment.limit, threading.Event())
    reply = thread.run(job)
    with _lock:
        free[thread.index] = thread
    if assignment.run in _released:  # The run ended while this job was under way.
        _free[assignment.run] = free
        release(assignment.run)
    return thread.index, reply


def release(run: str, linger: float = 0.0) -> list[int]:
    """Runs in the worker. Closes the run's instances there, and gives their numbers."""
    with _lock:
        _released.add(run)
        free = _free.pop(run, {})
        threads = [free.pop(index) for index in list(free)]
    for thread in threads:
        thread.close()
    time.sleep(linger)  # Leaves the other requests of this round to other processes.
    return [thread.index for thread in threads]


def unreachable(job: Job, error: BaseException) -> Reply:
    """The reply to a job that the executor failed to run."""
    detail = " ".join(f"{type(error).__name__}: {error}".split())
    died = isinstance(error, BrokenExecutor)
    unpicklable = "pickl" in detail.lower() or "local object" in detail
    hint = "; the system and its outputs must be picklable" * unpicklable
    fault = SystemFault(f"the executor could not run a query ({detail:.300}){hint}")
    return Reply(job, began=died, failure=fault)


class ExecutorWorkers:
    """All the workers of one executor. Each thread of the pool has one job in it at a time."""

    def __init__(self, executor: Executor, assignment: Assignment, halted: threading.Event) -> None:
        self._executor, self._assignment, self._halted = executor, assignment, halted
        self._borrow = not isinstance(executor, ThreadPoolExecutor)
        self._made: set[int] = set()
        self._offered: set[int] = set()
        self._lock = threading.Lock()

    def run(self, job: Job) -> Reply:
        # In another process a number that is in use would make a second instance of that number.
        with self._lock:
            taken = self._offered | self._made if self._borrow else self._offered
            index = next(i for i in itertools.count() if i not in taken)
            self._offered.add(index)
        try:
            future = self._executor.submit(run_job, self._assignment, index, job, self._borrow)
            while not wait([future], POLL).done:
                if self._halted.is_set():
                    return Reply(job, began=not future.cancel())
            used, reply = future.result()
        except (Exception, CancelledError, KeyboardInterrupt) as error:
            return unreachable(job, error)
        with self._lock:
            self._made.add(used)
            self._offered.remove(index)
        return reply

    def close(self) -> None:
        """No job can be sent to a chosen process, so this asks until all have been reached."""
        run = self._assignment.run
        if not self._borrow:
            release(run)
            return
        with suppress(BrokenExecutor, RuntimeError, TimeoutError):
            for _ in range(_CLOSING_ROUNDS):
                requests = len(self._made | self._offered)
                for future in [self._executor.submit(release, run, 0.02) for _ in range(requests)]:
                    self._made.difference_update(future.result(min(self._assignment.limit, 60) + 1))
                if not self._made:
                    return
