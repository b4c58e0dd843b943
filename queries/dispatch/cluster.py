"""Queries on a Dask cluster.

Left to itself, Dask would run a dead worker's task again elsewhere, and nobody would count that
query. So each instance is pinned to one worker, reports the job as lost when that worker goes,
and is made again on another.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from querist.automata.errors import UsageError
from querist.queries.dispatch.executor import POLL, Assignment, release, run_job, unreachable
from querist.queries.dispatch.jobs import Job, Reply
from querist.queries.errors import SystemFault

_PATIENCE = 30  # Seconds to wait for a scheduler, or for a cluster to have any worker.


def is_cluster(executor: object) -> bool:
    """Whether this is a scheduler's address, a Dask client, or such a client's executor."""
    return isinstance(executor, str) or type(executor).__module__.startswith("distributed.")


@contextmanager
def connect(executor: Any) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("a cluster needs Dask: pip install 'querist[dask]'") from None
    borrowed = getattr(executor, "_client", executor)
    if isinstance(borrowed, Client):
        yield borrowed
        return
    try:
        client = Client(executor, timeout=_PATIENCE / 3, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {executor}: {error}") from None
    try:
        yield client
    finally:
        client.close()


class ClusterWorker:
    def __init__(
        self, client: Any, assignment: Assignment, index: int, halted: threading.Event
    ) -> None:
        self._client, self._assignment, self._index, self._halted = (
            client,
            assignment,
            index,
            halted,
        )
        self._worker: str | None = None

    def run(self, job: Job) -> Reply:
        from distributed import KilledWorker

        try:
            self._worker = self._worker or self._choose()
            future = self._submit(run_job, self._assignment, self._index, job, False)
            while not self._halted.is_set():
                with suppress(TimeoutError):
                    reply: Reply = future.result(POLL)[1]
                    return reply
                if self._worker not in self._client.nthreads():
                    future.cancel()
                    return self._lost(job)
        except KilledWorker:
            return self._lost(job)
        except (Exception, CancelledError) as error:
            return unreachable(job, error)
        return Reply(job, began=True)

    def close(self) -> None:
        with suppress(OSError, RuntimeError, CancelledError):
            if self._worker in self._client.nthreads():
                self._client.run(release, self._assignment.run, workers=[self._worker])

    def _choose(self) -> str:
        for _ in range(int(_PATIENCE / POLL)):
            workers: list[str] = sorted(self._client.nthreads())
            if workers:
                return workers[self._index % len(workers)]
            if self._halted.wait(POLL):
                break
        raise TimeoutError("the cluster has no worker")

    def _submit(self, *call: Any) -> Any:
        return self._client.submit(_call, _Opaque(call), workers=[self._worker], pure=False)

    def _lost(self, job: Job) -> Reply:
        """How far the job got is unknown, so all of it is counted."""
        worker, self._worker = self._worker, None
        fault = SystemFault(f"the Dask worker {worker} went away")
        return Reply(job, began=True, symbols=len(job.inputs), failure=fault, lost=True)


class _Opaque:
    """Dask would take users' tuples apart in search of tasks and keys."""

    def __init__(self, call: tuple[Any, ...]) -> None:
        self.call = call


def _call(wrapped: _Opaque) -> Any:
    function, *arguments = wrapped.call
    return function(*arguments)
