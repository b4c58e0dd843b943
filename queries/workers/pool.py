"""Several instances of a system, each of which takes the next job when it is free."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from typing import Any, Protocol

from querist.automata.errors import UsageError
from querist.queries.budget import Meter
from querist.queries.systems.source import Source
from querist.queries.workers.cluster import ClusterSeat, connect, is_cluster
from querist.queries.workers.host import Host
from querist.queries.workers.player import Job, Player, Reply
from querist.queries.workers.remote import Booking, ExecutorSeats


class Seat(Protocol):
    def play(self, job: Job) -> Reply: ...


class Pool:
    def __init__(self, seats: Sequence[Seat], meter: Meter, halted: threading.Event) -> None:
        self.width = len(seats)
        self.remembers = all(isinstance(seat, Host) for seat in seats)
        self._meter, self._halted = meter, halted
        self._idle = list(reversed(seats))  # A stack: the seat that was freed last is taken first.
        self._threads = ThreadPoolExecutor(self.width, "querist dispatcher")

    def submit(self, job: Job, on_reply: Callable[[Reply], None]) -> Callable[[], Reply]:
        # A job that goes on from the last needs that one's instance, before any other takes it.
        seat = None if job.done is None else self._idle.pop()
        future = self._threads.submit(self._run, job, on_reply, seat)

        def result() -> Reply:
            while self._meter.timed and not (self._halted.is_set() or wait([future], 0.1).done):
                self._meter.check_time()
            return future.result()

        return result

    def halt(self) -> None:
        self._halted.set()

    def close(self) -> None:
        self.halt()
        self._threads.shutdown()

    def _run(self, job: Job, on_reply: Callable[[Reply], None], seat: Seat | None) -> Reply:
        if self._halted.is_set():
            return Reply()
        seat = self._idle.pop() if seat is None else seat
        try:
            reply = seat.play(job)
            on_reply(reply)  # The journal has the answers before the instance takes another job.
        finally:
            self._idle.append(seat)
        return reply


@contextmanager
def open_pool(
    source: Source, workers: int, executor: Executor | str | None, limit: float, meter: Meter
) -> Iterator[Pool]:
    """With an executor, one worker means as many as the executor has."""
    if not (executor is None or isinstance(executor, Executor) or is_cluster(executor)):
        raise UsageError("executor is a concurrent.futures.Executor or a Dask scheduler's address")
    halted = threading.Event()
    with ExitStack() as stack:
        client: Any = stack.enter_context(connect(executor)) if is_cluster(executor) else None
        if workers == 1:
            offered = sum(client.nthreads().values()) if client else None
            workers = offered or getattr(executor, "_max_workers", None) or os.cpu_count() or 1
        if workers > 1 and not source.spawns:
            raise UsageError(
                f"{workers} workers cannot share one {type(source.system).__name__}: "
                "pass its class, or give it a method spawn(index) that makes another"
            )
        if not isinstance(source.system, type):
            stack.callback(Player(source.system, source.stepwise).close)

        seats: Sequence[Seat]
        booking = Booking.of(source, limit)
        if client is not None:
            seats = [
                stack.enter_context(closing(ClusterSeat(client, booking, index, halted)))
                for index in range(workers)
            ]
        elif isinstance(executor, Executor):
            seats = [stack.enter_context(closing(ExecutorSeats(executor, booking, halted)))]
            seats = seats * workers
        else:
            seats = hosts = [Host(source, index, limit, halted) for index in range(workers)]
            for host in hosts:
                stack.callback(host.close)
            for host in hosts:
                host.ready()
        yield stack.enter_context(closing(Pool(seats, meter, halted)))
