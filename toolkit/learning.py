"""`learn`: a user's arguments as settings, and a result typed by its model."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar, overload

from querist.automata.errors import UsageError
from querist.automata.formats import load
from querist.automata.machines import DFA, Machine, Mealy, Moore
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Symbol
from querist.learners.registry import AnyLearner, make_learner
from querist.learners.result import Result
from querist.learners.settings import Settings
from querist.queries.equivalence import Equivalence
from querist.queries.equivalence.words import Tests, as_oracle
from querist.queries.gateway import Hints
from querist.queries.systems.source import System
from querist.running import run

if TYPE_CHECKING:
    from querist.checking.settings import Patterns, Properties

_log = logging.getLogger("querist")

M = TypeVar("M", bound=Model)
Inputs: TypeAlias = Iterable[Symbol] | None
Previous: TypeAlias = Model | str | os.PathLike[str]


@overload
def learn(
    system: object, alphabet: Inputs = None, *, learner: AnyLearner, **options: Any
) -> Result[Any]: ...
@overload
def learn(system: M, alphabet: Inputs = None, **options: Any) -> Result[M]: ...
@overload
def learn(
    system: object, alphabet: Inputs = None, *, outputs_on: Literal["states"], **options: Any
) -> Result[DFA | Moore]: ...
@overload
def learn(
    system: System | type[System], alphabet: Inputs = None, **options: Any
) -> Result[Mealy]: ...
@overload
def learn(
    system: Callable[[Any], bool], alphabet: Inputs = None, **options: Any
) -> Result[DFA]: ...
@overload
def learn(
    system: object, alphabet: Inputs = None, learner: AnyLearner = "auto", **options: Any
) -> Result[Any]: ...
def learn(  # type: ignore[misc]
    system: object,
    alphabet: Inputs = None,
    learner: AnyLearner = "auto",
    *,
    equivalence: Equivalence | Tests | None = None,
    examples: Iterable[Iterable[Symbol]] = (),
    previous: Previous | Iterable[Previous] = (),
    traces: Any = (),
    keywords: Iterable[str] = (),
    never: "Patterns" = (),
    always: "Patterns" = (),
    ltl: "Patterns" = (),
    properties: "Properties" = (),
    stop_at_violation: bool = False,
    effort: float = 1.0,
    reset_cost: float | None = None,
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
    resume: Result[Any] | None = None,
    progress: bool = False,
) -> Result[Any]:
    """Learn a model of `system` by asking it words over `alphabet`.

    Args:
        system: An object or class with ``reset()`` and ``step(symbol)``, which gives a Mealy
            machine; a function of a whole word, which gives a DFA (a Moore machine if its answers
            are not Booleans); or a model, to be treated as a black box.
        alphabet: The inputs; by default the system's own ``alphabet``. A function is called with
            strings if this is a string or `TEXT`, which is all characters; otherwise with tuples.
        learner: The name of an algorithm, a learner object, or a generator of hypotheses.
        equivalence: How hypotheses are checked, in place of the default tester: an oracle, or a
            generator of test words. A system that is itself an oracle, as a `Person` is, judges
            them by default.
        examples: Words worth trying. They are asked, honoured, and varied into further tests.
        previous: An earlier model of the system or its path, or several. They only choose what to
            ask, so a wrong one never changes the result.
        traces: Recorded sessions, as a path or as lists of (input, output) steps. They too only
            choose what to ask.
        never, always, ltl, properties: As for `check`. Each hypothesis's violations are tried on
            the system; see the result's `verdicts` and `violated`.
        stop_at_violation: End the run once the system has violated a property.
        keywords: Strings that a system of text may treat specially, beyond those in its code.
        effort: Scales how long testing goes on. ``math.inf`` tests until something stops the run.
        reset_cost: What a reset costs, in inputs. By default it is measured.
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
        resume: An earlier result for the same system, whose answers are only spot-checked. The
            alphabet may have gained inputs.
        progress: Show live progress if standard error is a terminal.

    A spent budget, Ctrl-C or a fault of the system ends the run with the best model so far and
    ``converged`` false.
    """
    settings = settings_of(
        system,
        equivalence=equivalence,
        examples=examples,
        previous=previous,
        traces=traces,
        keywords=keywords,
        never=never,
        always=always,
        ltl=ltl,
        properties=properties,
        stop_at_violation=stop_at_violation,
        effort=effort,
        reset_cost=reset_cost,
        max_queries=max_queries,
        max_states=max_states,
        max_seconds=max_seconds,
        step_timeout=step_timeout,
        journal=journal,
        reuse_answers=reuse_answers,
        workers=workers,
        executor=executor,
        seed=seed,
        on_hypothesis=on_hypothesis,
        outputs_on=outputs_on,
        resume=resume,
        progress=progress,
    )
    result = run(system, alphabet, make_learner(learner, system), settings)
    if result.error is not None:
        _log.warning("learning stopped early: %s", result.error)
    return result


def settings_of(
    system: object,
    equivalence: Equivalence | Tests | None = None,
    previous: Previous | Iterable[Previous] = (),
    traces: Any = (),
    keywords: Iterable[str] = (),
    **options: Any,
) -> Settings:
    """The keyword arguments of `learn`, with their files read."""
    several = isinstance(previous, Iterable) and not isinstance(previous, str | Model)
    earlier: list[Any] = list(previous) if several else [previous]  # type: ignore[arg-type]
    names = [os.path.basename(p) if isinstance(p, str | os.PathLike) else "" for p in earlier]
    earlier = list(map(_earlier_model, earlier))
    products = tuple(each for each in earlier if isinstance(each, MealyProduct))
    names = [name for name, each in zip(names, earlier) if isinstance(each, Machine)]
    machines = tuple(each for each in earlier if isinstance(each, Machine))
    if isinstance(keywords, str):
        raise UsageError(f"keywords is a list: write [{keywords!r}]")
    if not (isinstance(traces, tuple | list) and not traces):
        from querist.traces import read_traces

        traces = read_traces(traces, system=system)
    rules = [options.pop(name, ()) for name in ("never", "always", "ltl", "properties")]
    if any(rule not in ((), []) for rule in rules):
        from querist.checking.settings import gather_properties

        options["properties"] = gather_properties(*rules)
    hints = Hints(machines, tuple(traces), tuple(names), tuple(keywords), products)
    return Settings(equivalence=as_oracle(equivalence), hints=hints, **options)


def _earlier_model(previous: Previous) -> Machine | MealyProduct:
    model = load(previous) if isinstance(previous, str | os.PathLike) else previous
    if not isinstance(model, Machine | MealyProduct):
        kind = type(model).__name__
        raise UsageError(f"previous is a DFA, a Moore or a Mealy machine, not a {kind}")
    return model
