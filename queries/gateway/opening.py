"""From whatever a user brings to a gateway that copes with its faults."""

import math
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from typing import Any, Literal

from querist.automata.errors import UsageError
from querist.automata.symbols import Alphabet, Symbol
from querist.queries.budget import Meter
from querist.queries.freezing import FrozenOutputs
from querist.queries.gateway.base import Gateway
from querist.queries.gateway.steps import StepGateway
from querist.queries.gateway.words import WordGateway
from querist.queries.journal import Journal
from querist.queries.journal.scribe import Scribe
from querist.queries.systems.source import Source
from querist.queries.tree import ObservationTree
from querist.queries.workers.player import Player, Runner
from querist.queries.workers.watchdog import watchdog

MAX_WORKERS = 1024


@contextmanager
def open_gateway(
    system: object,
    alphabet: Iterable[Symbol],
    meter: Meter | None = None,
    *,
    outputs_on: Literal["states", "transitions"] | None = None,
    known: ObservationTree | None = None,
    journal: str | os.PathLike[str] | None = None,
    reuse_answers: bool = False,
    workers: int = 1,
    executor: Executor | str | None = None,
    step_timeout: float | None = None,
) -> Iterator[Gateway]:
    """A gateway to `system`, which is closed once at the end. The options are those of `learn`.

    `known` has answers to start from. With a journal, call `Gateway.spot_check` first and
    `Gateway.finish` last.
    """
    source, inputs, meter = Source.of(system), Alphabet(alphabet), meter or Meter()
    outputs_on = outputs_on or source.setting("outputs_on")
    if outputs_on not in (None, "states", "transitions"):
        raise UsageError(f"outputs_on is 'states' or 'transitions', not {outputs_on!r}")
    if type(workers) is not int or not 1 <= workers <= MAX_WORKERS:
        raise UsageError(f"workers is a whole number from 1 to {MAX_WORKERS}, not {workers!r}")
    if not (journal is None or isinstance(journal, str | os.PathLike)):
        raise UsageError(f"journal is the path of a file, not {journal!r}")
    if reuse_answers and journal is None:
        raise UsageError("reuse_answers needs a journal to take them from")
    limit = _step_limit(source, step_timeout)
    on_edges = source.stepwise if outputs_on is None else outputs_on == "transitions"
    tree = ObservationTree(inputs) if known is None else known.copy(inputs)
    if meter.kind != "membership" and not source.stepwise:
        tree.outputs = FrozenOutputs(tree.outputs.values)

    with ExitStack() as stack:
        scribe = None
        if journal is not None:
            shape = "by steps" if source.stepwise else "by words"
            store = Journal(journal, f"{source.fingerprint}, {shape}", reuse=reuse_answers)
            scribe = Scribe(stack.enter_context(store), tree, source.stepwise)

        runner: Runner
        if workers > 1 or executor is not None:
            from querist.queries.workers.pool import open_pool

            runner = stack.enter_context(open_pool(source, workers, executor, limit, meter))
        else:
            runner = player = Player(None, source.stepwise, limit)
            stack.enter_context(watchdog(player, meter))
            player.open(source.open)

        options: dict[str, Any] = {"labels_edges": on_edges, "runner": runner, "scribe": scribe}
        gateway: Gateway
        if source.stepwise:
            gateway = StepGateway(None, tree, meter, **options)
        else:
            gateway = WordGateway(None, tree, meter, text=isinstance(alphabet, str), **options)
        yield stack.enter_context(closing(gateway))


def _step_limit(source: Source, step_timeout: float | None) -> float:
    if step_timeout is None:
        step_timeout = source.step_timeout
    if step_timeout is None:
        return math.inf
    if not (isinstance(step_timeout, int | float) and step_timeout > 0):
        raise UsageError(f"step_timeout is a positive number of seconds, not {step_timeout!r}")
    return step_timeout
