"""From a user's system and settings to a dispatcher."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal

from querist.automata.errors import UsageError
from querist.queries.budget import Meter, check_positive
from querist.queries.dispatch.dispatcher import Dispatcher, Listener
from querist.queries.dispatch.instance import Instance
from querist.queries.dispatch.watchdog import watchdog
from querist.queries.journal.log import ReplyLog
from querist.queries.journal.store import Journal
from querist.queries.systems.source import Source

MAX_WORKERS = 1024


@dataclass(frozen=True, kw_only=True)
class DispatchSettings:
    """How a system is called. `querist.learn` describes each field."""

    outputs_on: Literal["states", "transitions"] | None = None
    step_timeout: float | None = None
    journal: str | os.PathLike[str] | None = None
    reuse_answers: bool = False
    workers: int = 1
    executor: Executor | str | None = None
    reset_cost: float | None = None
    listeners: Sequence[Listener] = ()
    """Each sees every reply, outvoted ones too. It may raise `Stop`."""

    def __post_init__(self) -> None:
        _check_place(self.outputs_on)
        if type(self.workers) is not int or not 1 <= self.workers <= MAX_WORKERS:
            raise UsageError(
                f"workers is a whole number from 1 to {MAX_WORKERS}, not {self.workers!r}"
            )
        if not (self.journal is None or isinstance(self.journal, str | os.PathLike)):
            raise UsageError(f"journal is the path of a file, not {self.journal!r}")
        if self.reuse_answers and self.journal is None:
            raise UsageError("reuse_answers needs a journal to take them from")
        cost = self.reset_cost
        if not (cost is None or (isinstance(cost, int | float) and 0 <= cost <= 1e9)):
            raise UsageError(f"reset_cost is a number of inputs from 0 to 1e9, not {cost!r}")

    def labels_edges(self, source: Source) -> bool:
        """Whether the model's outputs sit on its transitions."""
        place = self.outputs_on or source.setting("outputs_on")
        _check_place(place)
        return source.stepwise if place is None else place == "transitions"


def _check_place(place: object) -> None:
    if place not in (None, "states", "transitions"):
        raise UsageError(f"outputs_on is 'states' or 'transitions', not {place!r}")


@contextmanager
def open_dispatcher(
    source: Source, meter: Meter, settings: DispatchSettings, fingerprint: str | None = None
) -> Iterator[Dispatcher]:
    """The system is closed once, at the end. A journal knows it by `fingerprint`, or its own."""
    limit = source.step_timeout if settings.step_timeout is None else settings.step_timeout
    check_positive("step_timeout", limit := math.inf if limit is None else limit)
    with ExitStack() as stack:
        log = None
        if settings.journal is not None:
            shape = "by steps" if source.shape == "steps" else "by words"
            name = fingerprint or f"{source.fingerprint}, {shape}"
            journal = Journal(settings.journal, name, reuse=settings.reuse_answers)
            stack.enter_context(journal)
            log = stack.enter_context(closing(ReplyLog(journal, meter, source.stepwise)))

        instance, pool = Instance(source.shape, limit, meter.check_time), None
        stack.enter_context(watchdog(instance, meter))
        if settings.workers > 1 or settings.executor is not None:
            from querist.queries.dispatch.pool import open_pool

            workers = open_pool(source, settings.workers, settings.executor, limit, meter)
            pool = stack.enter_context(workers)
        else:
            instance.open(source.open)
            stack.callback(instance.close)
        system = source.system if instance.system is None else instance.system
        dispatcher = Dispatcher(
            meter,
            instance,
            pool,
            log=log,
            listeners=settings.listeners,
            reset_cost=settings.reset_cost,
            initial_output=source.stepwise and not settings.labels_edges(source),
            waits_for_silence=lambda: getattr(system, "waits_for_silence", False) is True,
            listens=source.stepwise
            and hasattr(system, "listen")
            and hasattr(system, "waits_for_silence"),
            renewed=partial(source.spawn, 0) if source.shape == "steps" and source.spawns else None,
        )
        stack.callback(dispatcher.halt)
        yield dispatcher
