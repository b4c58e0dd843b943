"""Several instances of a system, each of which takes the next job when it is free."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from typing import Any, Protocol

from querist.automata.errors import UsageError
from querist.queries.budget import Meter
from querist.queries.dispatch.cluster import ClusterWorker, connect, is_cluster
from querist.queries.dispatch.executor import Assignment, ExecutorWorkers
from querist.queries.dispatch.instance import Instance
from querist.queries.dispatch.jobs import Job, Reply
from querist.queries.dispatch.thread import InstanceThread
from querist.queries.systems.source import Source


class Worker(Protocol):
    def run(self, job: Job) -> Reply: ...


class Pool:
    def __init__(self, workers: Sequence[Worker], meter: Meter, halted: threading.Event) -> None:
        self.width = len(workers)
        self.remembers = all(isinstance(worker, InstanceThread) for worker in workers)
        self._meter, self._halted = meter, halted
        self._idle = list(
            reversed(workers)
        )  # A stack: the worker that was freed last is taken first.
        self._threads = ThreadPoolExecutor(self.width, "querist dispatcher")

    def submit(self, job: Job, on_reply: Callable[[Reply], None]) -> Callable[[], Reply]:
        # A job that goes on from the last needs that one's instance, before any other takes it.
        worker = self._idle.pop() if job.continues else None
        future = self._threads.submit(self._run, job, on_reply, worker)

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

    def _run(self, job: Job, on_reply: Callable[[Reply], None], worker: Worker | None) -> Reply:
        if self._halted.is_set():
            return Reply(job)
        worker = self._idle.pop() if worker is None else worker
        try:
            reply = worker.run(job)
            on_reply(reply)  # The journal has the answers before the instance takes another job.
        finally:
            self._idle.append(worker)
        return reply


@contextmanager
def open_pool(
    source: Source, count: int, executor: Executor | str | None, limit: float, meter: Meter
) -> Iterator[Pool]:
    """With an executor, one worker means as many as the executor has."""
    if not (executor is None or isinstance(executor, Executor) or is_cluster(executor)):
        raise UsageError("executor is a concurrent.futures.Executor or a Dask scheduler's address")
    halted = threading.Event()
    with ExitStack() as stack:
        client: Any = stack.enter_context(connect(executor)) if is_cluster(executor) else None
        if count == 1:
            offered = sum(client.nthreads().values()) if client else None
            count = offered or getattr(executor, "_max_workers", None) or os.cpu_count() or 1
        if count > 1 and not source.spawns:
            raise UsageError(
                f"{count} workers cannot share one {type(source.system).__name__}: "
                "pass its class, or give it a method spawn(index) that makes another"
            )
        if not isinstance(source.system, type):
            stack.callback(Instance().close, source.system)

        workers: Sequence[Worker]
        assignment = Assignment.of(source, limit)
        if client is not None:
            workers = [
                stack.enter_context(closing(ClusterWorker(client, assignment, index, halted)))
                for index in range(count)
            ]
        elif isinstance(executor, Executor):
            workers = [stack.enter_context(closing(ExecutorWorkers(executor, assignment, halted)))]
            workers = workers * count
        else:
            workers = threads = [
                InstanceThread(source, index, limit, halted) for index in range(count)
            ]
            for thread in threads:
                stack.callback(thread.close)
            for thread in threads:
                thread.ready()
        yield stack.enter_context(closing(Pool(workers, meter, halted)))
