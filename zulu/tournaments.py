"""Every entrant on every task, side by side, with each result kept as it arrives."""

import hashlib
import inspect
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, replace
from functools import partial
from itertools import product
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike
from querist.automata.symbols import UNKNOWN
from querist.queries.dispatch.cluster import connect, is_cluster
from querist.queries.dispatch.opening import MAX_WORKERS
from querist.queries.errors import SystemFault
from querist.queries.journal.store import Journal
from querist.zulu.entrants import built_in
from querist.zulu.isolation import TIME_LIMIT, check_time_limit, pack, supervise
from querist.zulu.leaderboard import Leaderboard
from querist.zulu.matches import Match
from querist.zulu.referee import Entrant
from querist.zulu.tasks import ZULU_2010, Setting, parse_settings

MAX_MATCHES = 100_000


def tournament(
    entrants: Iterable[str] | Mapping[str, Entrant | str],
    settings: Iterable[Setting] | str = ZULU_2010,
    *,
    seeds: int = 3,
    first_seed: int = 0,
    scales: Sequence[float] = (1.0,),
    time_limit: float = TIME_LIMIT,
    journal: PathLike | None = None,
    workers: int = 1,
    executor: Executor | str | None = None,
    on_match: Callable[[Match, int], object] | None = None,
) -> Leaderboard:
    """Play every entrant on the same targets, and rank them.

    Args:
        entrants: Names of built-in entrants, or a mapping from names to those or to functions.
        settings: The tasks' sizes, or text that `parse_settings` reads.
        seeds: How many targets are drawn for each setting.
        first_seed: The seed of the first.
        scales: Each task is played at each of these multiples of its budget.
        time_limit: The seconds that an entrant has for one task.
        journal: The path of a durable record of matches. An unfinished tournament resumes from it.
        workers: How many matches run at once on this machine.
        executor: Where they run instead: any `Executor`, or the address of a Dask scheduler.
        on_match: Called with each finished match, and the number of matches in all.
    """
    named = entrants if isinstance(entrants, Mapping) else {name: name for name in entrants}
    functions = {name: built_in(e) if isinstance(e, str) else e for name, e in named.items()}
    chosen = parse_settings(settings) if isinstance(settings, str) else list(settings)
    scales = sorted(set(map(float, scales)))
    total = len(functions) * len(chosen) * seeds * len(scales)
    if not 1 <= total <= MAX_MATCHES:
        raise UsageError(f"a tournament has 1 to {MAX_MATCHES:,} matches, not {total:,}")
    if len({setting.name for setting in chosen}) < len(chosen):
        raise UsageError("two tasks have the same name")
    if not all(0 < scale <= 1000 for scale in scales):
        raise UsageError("a scale of the budget is above 0 and at most 1000")
    if not 1 <= workers <= MAX_WORKERS:
        raise UsageError(f"workers is 1 to {MAX_WORKERS}, not {workers}")
    check_time_limit(time_limit)
    packed = {name: pack(entrant) for name, entrant in functions.items()}
    hashes = {name: _source_hash(entrant) for name, entrant in functions.items()}
    schedule = list(product(range(first_seed, first_seed + seeds), chosen, scales, functions))

    matches: dict[int, Match] = {}

    def finished(index: int, match: Match) -> None:
        matches[index] = match
        if on_match is not None:
            on_match(match, total)

    with ExitStack() as stack:
        pool, halted = stack.enter_context(_open_executor(workers, executor))
        record = None
        if journal is not None:
            record = stack.enter_context(Journal(journal, "a Zulu tournament"))
        pending = {}
        for index, (seed, setting, scale, name) in enumerate(schedule):
            key = (name, hashes[name], *astuple(setting), seed, scale, float(time_limit))
            stored: Any = UNKNOWN if record is None else record.lookup(key)
            if stored is UNKNOWN:
                job = partial(_play, name, packed[name], setting, seed, scale, time_limit, halted)
                future = pool.submit(_run, job)
                stack.callback(future.cancel)
                pending[future] = index, key
            else:
                finished(index, Match(*stored))
        for future in as_completed(pending):
            index, key = pending[future]
            if error := future.exception():
                raise SystemFault(f"a match could not be played: {type(error).__name__}: {error}")
            if record is not None:
                record.record(key, tuple(future.result()))
            finished(index, future.result())
        if record is not None:
            record.finish()
    return Leaderboard(tuple(matches[index] for index in range(total)))


@contextmanager
def _open_executor(
    workers: int, executor: Executor | str | None
) -> Iterator[tuple[Executor, threading.Event | None]]:
    """An executor and, if it is our own, the event that ends its running matches."""
    if is_cluster(executor):
        with connect(executor) as client:
            yield client.get_executor(pure=False), None
    elif isinstance(executor, Executor):
        yield executor, None
    elif executor is not None:
        raise UsageError("executor is a concurrent.futures.Executor or a Dask scheduler's address")
    else:
        halted = threading.Event()
        with ThreadPoolExecutor(workers) as pool:
            try:
                yield pool, halted
            finally:
                halted.set()


def _run(job: Callable[[], Match]) -> Match:
    """Keeps a job whole: Dask would take its arguments apart in search of tasks and keys."""
    return job()


def _play(
    name: str,
    packed: bytes,
    setting: Setting,
    seed: int,
    scale: float,
    time_limit: float,
    halted: threading.Event | None,
) -> Match:
    task = setting.task(seed)
    task = replace(task, budget=round(task.budget * scale))
    outcome = supervise(packed, task, time_limit, halted)
    return Match(name, setting.name, seed, scale, task.budget, *outcome)


def _source_hash(entrant: Entrant) -> str:
    """Changes when the entrant's file is edited, so that its old scores are not resumed."""
    try:
        source = inspect.getsource(inspect.getmodule(entrant) or entrant)
    except (OSError, TypeError):
        return os.urandom(8).hex()
    return hashlib.sha256(source.encode()).hexdigest()[:16]
