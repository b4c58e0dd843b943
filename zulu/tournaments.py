"""Every entrant on every task."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import astuple, replace
from functools import partial
from itertools import product

from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike
from querist.learners.experiments.processes import Processes, source_hash
from querist.learners.experiments.schedule import (
    MAX_JOBS,
    TIME_LIMIT,
    Job,
    check_time_limit,
    run_jobs,
)
from querist.zulu.entrants import built_in
from querist.zulu.isolation import pack_entrant, supervise
from querist.zulu.leaderboard import Leaderboard
from querist.zulu.matches import Match
from querist.zulu.referee import Entrant
from querist.zulu.tasks import ZULU_2010, Setting, parse_settings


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
    if not 1 <= total <= MAX_JOBS:
        raise UsageError(f"a tournament has 1 to {MAX_JOBS:,} matches, not {total:,}")
    if len({setting.name for setting in chosen}) < len(chosen):
        raise UsageError("two tasks have the same name")
    if not all(0 < scale <= 1000 for scale in scales):
        raise UsageError("a scale of the budget is above 0 and at most 1000")
    check_time_limit(time_limit)
    packed = {name: pack_entrant(entrant) for name, entrant in functions.items()}
    hashes = {name: source_hash(entrant) for name, entrant in functions.items()}
    schedule = product(range(first_seed, first_seed + seeds), chosen, scales, functions)
    jobs = [
        Job(
            (name, hashes[name], *astuple(setting), seed, scale, float(time_limit)),
            partial(_play, name, packed[name], setting, seed, scale, time_limit),
        )
        for seed, setting, scale, name in schedule
    ]
    return Leaderboard(
        run_jobs(
            jobs,
            Match,
            "a Zulu tournament",
            journal=journal,
            workers=workers,
            executor=executor,
            on_result=on_match,
        )
    )


def _play(
    name: str,
    packed: bytes,
    setting: Setting,
    seed: int,
    scale: float,
    time_limit: float,
    processes: Processes,
) -> Match:
    task = setting.task(seed)
    task = replace(task, budget=round(task.budget * scale))
    outcome = supervise(packed, task, time_limit, processes)
    return Match(name, setting.name, seed, scale, task.budget, *outcome)
