"""Independent jobs, side by side, with each result kept as it arrives."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike
from querist.automata.symbols import UNKNOWN
from querist.learners.experiments.processes import Processes
from querist.queries.dispatch.cluster import connect, is_cluster
from querist.queries.dispatch.opening import MAX_WORKERS
from querist.queries.errors import SystemFault
from querist.queries.journal.store import Journal

MAX_JOBS = 100_000
TIME_LIMIT = 300.0

R = TypeVar("R", bound=tuple[Any, ...])


class Job(NamedTuple):
    key: tuple[Any, ...]
    """All that the result depends on. The journal files it under this."""
    run: Callable[[Processes], tuple[Any, ...]]


def run_jobs(
    jobs: Sequence[Job],
    record: Callable[..., R],
    title: str,
    *,
    journal: PathLike | None,
    reuse: bool = False,
    workers: int,
    executor: Executor | str | None,
    on_result: Callable[[R, int], object] | None,
) -> tuple[R, ...]:
    """Each job's result as a `record`, in order. `title` says whose journal it is."""
    if not 1 <= workers <= MAX_WORKERS:
        raise UsageError(f"workers is 1 to {MAX_WORKERS}, not {workers}")
    results: dict[int, R] = {}

    def finished(index: int, fields: Any) -> None:
        results[index] = record(*fields)
        if on_result is not None:
            on_result(results[index], len(jobs))

    with ExitStack() as stack:
        pool, processes = stack.enter_context(_open_executor(workers, executor))
        log = None if journal is None else stack.enter_context(Journal(journal, title, reuse=reuse))
        pending = {}
        for index, job in enumerate(jobs):
            stored = UNKNOWN if log is None else log.lookup(job.key)
            if stored is UNKNOWN:
                future = pool.submit(_call, partial(_run, job.run, processes))
                stack.callback(future.cancel)
                pending[future] = index
            else:
                finished(index, stored)
        for future in as_completed(pending):
            if error := future.exception():
                raise SystemFault(f"{title} could not go on: {type(error).__name__}: {error}")
            if log is not None:
                log.record(jobs[pending[future]].key, tuple(future.result()))
            finished(pending[future], future.result())
        if log is not None:
            log.finish()
    return tuple(results[index] for index in range(len(jobs)))


def check_time_limit(seconds: float) -> None:
    if not 0 < seconds <= 1e6:
        raise UsageError(f"the time limit is above 0 and at most 1,000,000 seconds, not {seconds}")


@contextmanager
def _open_executor(
    workers: int, executor: Executor | str | None
) -> Iterator[tuple[Executor, Processes | None]]:
    """An executor and, if it is our own, the processes that its jobs share."""
    if is_cluster(executor):
        with connect(executor) as client:
            yield client.get_executor(pure=False), None
    elif isinstance(executor, Executor):
        yield executor, None
    elif executor is not None:
        raise UsageError("executor is a concurrent.futures.Executor or a Dask scheduler's address")
    else:
        with ThreadPoolExecutor(workers) as pool, closing(Processes(keeps_idle=True)) as processes:
            yield pool, processes


def _run(job: Callable[[Processes], R], processes: Processes | None) -> R:
    return job(processes or Processes())


def _call(job: Callable[[], R]) -> R:
    """Keeps a job whole: Dask would take its arguments apart in search of tasks and keys."""
    return job()
