"""`learn`: from a user's arguments to a gateway, a learner and a result."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import nullcontext
from typing import Any, Literal

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Symbol
from querist.learners.base import Learner
from querist.learners.driver import Driver
from querist.learners.registry import make_learner
from querist.learners.result import Result
from querist.progress import live_progress
from querist.queries.budget import Budget, Meter, check_effort
from querist.queries.equivalence import Equivalence, ExactEquivalence
from querist.queries.gateway import open_gateway
from querist.queries.growth import GrowthWatch
from querist.queries.systems.source import Source

_log = logging.getLogger("querist")


def learn(
    system: object,
    alphabet: Iterable[Symbol] | None = None,
    learner: str | Learner = "auto",
    *,
    equivalence: Equivalence | None = None,
    examples: Iterable[Iterable[Symbol]] = (),
    effort: float = 1.0,
    max_queries: int | None = None,
    max_states: int | None = None,
    max_seconds: float | None = None,
    step_timeout: float | None = None,
    journal: str | os.PathLike[str] | None = None,
    reuse_answers: bool = False,
    workers: int = 1,
    executor: Executor | str | None = None,
    seed: int = 0,
    on_hypothesis: Callable[[Any], object] | None = None,
    outputs_on: Literal["states", "transitions"] | None = None,
    resume: Result | None = None,
    progress: bool = False,
) -> Result:
    """Learn a model of `system` by asking it words over `alphabet`.

    Args:
        system: An object or class with ``reset()`` and ``step(symbol)``, which gives a Mealy
            machine; a function of a whole word, which gives a DFA (a Moore machine if its answers
            are not Booleans); or a model, to be treated as a black box.
        alphabet: The inputs; by default the system's own ``alphabet``. A function is called with
            strings if this is a string, and otherwise with tuples.
        learner: The name of an algorithm, or a learner object.
        equivalence: How hypotheses are checked, in place of the default tester. A system that is
            itself an oracle, as a `Person` is, judges them by default.
        examples: Words worth trying. They are asked, honoured, and varied into further tests.
        effort: Scales how long testing goes on. ``math.inf`` tests until something stops the run.
        max_queries: The most resets, or calls of the function.
        max_states: The most states of the model.
        max_seconds: The longest the run may take.
        step_timeout: The seconds after which one step, reset or call counts as hung. By default
            the system's own ``step_timeout``, or else 60. ``math.inf`` waits for ever.
        journal: The path of a durable record of answers. Running again resumes from it.
        reuse_answers: Resume from the journal even if its last run finished.
        workers: How many instances of the system answer at once. The system is then a class, an
            object with ``spawn(index)``, or a function that is safe to call from several threads.
        executor: Where the workers run, if not in threads: any `concurrent.futures.Executor`, or
            the address of a Dask scheduler.
        seed: Fixes every random choice.
        on_hypothesis: Called with each hypothesis; returns True to stop with it.
        outputs_on: Where the model's outputs sit, if not where the system's shape suggests. With
            "states", ``reset()`` returns the first output.
        resume: An earlier result for the same system, none of whose answers is asked again. The
            alphabet may have gained inputs.
        progress: Show live progress if standard error is a terminal.

    A spent budget, Ctrl-C or a fault of the system ends the run with the best model so far and
    ``converged`` false.
    """
    algorithm = make_learner(learner)
    teacher = algorithm.teacher(system) if isinstance(system, Model) else system
    alphabet = Source.of(system).setting("alphabet") if alphabet is None else alphabet
    if alphabet is None:
        raise UsageError("no alphabet was given, and the system has no `alphabet` of its own")
    check_effort(effort)
    if equivalence is not None and not isinstance(equivalence, Equivalence):
        raise UsageError("equivalence must be an oracle, such as ExactEquivalence(target)")
    if equivalence is None and isinstance(system, Equivalence) and not isinstance(system, type):
        equivalence = system
    if isinstance(examples, str):
        raise UsageError(f"examples is a list of words: write [{examples!r}]")
    if not (resume is None or isinstance(resume, Result)):
        raise UsageError("resume is the result of an earlier run; to resume a file, use journal")
    if not (on_hypothesis is None or callable(on_hypothesis)):
        raise UsageError(f"on_hypothesis must be a function, not {on_hypothesis!r}")

    inputs = Alphabet(alphabet)
    words = tuple(map(inputs.encode, examples))
    meter = Meter(Budget(max_queries, max_states, max_seconds), algorithm.asks)
    with (
        open_gateway(
            teacher,
            alphabet if isinstance(alphabet, str) else inputs,
            meter,
            outputs_on=outputs_on,
            known=None if resume is None else resume.observations,
            journal=journal,
            reuse_answers=reuse_answers,
            workers=workers,
            executor=executor,
            step_timeout=step_timeout,
        ) as gateway,
        live_progress(meter) if progress else nullcontext(),
    ):
        if max_states is None and not isinstance(equivalence, ExactEquivalence):
            gateway.growth = GrowthWatch(inputs, patience=max(1.0, effort), examples=words)
        judged = equivalence is system or isinstance(equivalence, ExactEquivalence)
        guessing = not (judged or isinstance(system, Model))
        gateway.doubts = guessing and algorithm.asks == "membership"
        result = Driver(
            algorithm,
            gateway,
            equivalence,
            examples=words,
            effort=effort,
            seed=seed,
            on_hypothesis=on_hypothesis,
        ).run()
    if result.error is not None:
        _log.warning("learning stopped early: %s", result.error)
    return result
