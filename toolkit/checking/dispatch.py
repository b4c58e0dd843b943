"""`check`, which hands a model to the check for its kind."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from querist.automata.analysis.sessions import deviations
from querist.automata.choosing import ChoosingMachine
from querist.automata.errors import ModelError, UsageError
from querist.automata.languages import NestedAutomaton, TextDFA
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Symbol
from querist.checking.choosing import check_choosing
from querist.checking.conformance import check_machine
from querist.checking.outcome import Check
from querist.checking.parsers import check_acceptor
from querist.checking.settings import CheckSettings, Patterns, Properties, gather_properties
from querist.queries.budget import Budget, check_positive
from querist.queries.equivalence import Equivalence
from querist.traces import TraceSource, read_traces

CHECKS: dict[type, Callable[[Any, object, CheckSettings], Check]] = {
    NestedAutomaton: check_acceptor,
    TextDFA: check_acceptor,
    Machine: check_machine,
    MealyProduct: check_machine,
    ChoosingMachine: check_choosing,
}
"""The kinds of model that can be checked. The first that fits is used."""


def check(
    model: Model,
    system: object = None,
    alphabet: Iterable[Symbol] | None = None,
    *,
    never: Patterns = (),
    always: Patterns = (),
    ltl: Patterns = (),
    properties: Properties = (),
    within: int | None = None,
    traces: TraceSource = (),
    equivalence: Equivalence | None = None,
    effort: float = 1.0,
    max_queries: int | None = None,
    max_seconds: float | None = None,
    step_timeout: float | None = None,
    workers: int = 1,
    executor: Executor | str | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Check:
    """Test `system` against `model`, and check properties and recorded sessions on the model.

    Args:
        system: Anything that `learn` takes. Without one, nothing is asked.
        alphabet: The inputs to test with; by default all the model's. A function is called with
            strings if this is a string or, by default, if every input is one character.
        never: Patterns that no stretch of any run may match.
        always: Patterns that every run must match, or be the beginning of a match of.
        ltl: Formulas of linear temporal logic that every endless run must satisfy.
        properties: Files of named properties, or `Never`, `Always` and `LTL` objects.
        within: For an MDP, the number of steps within which a violation's probability is given.
        traces: Recorded sessions that the model must allow: a path, or lists of steps.
        equivalence: The tester that follows the systematic tests, in place of the default one.

    The other options are those of `learn`. Each violation of a property is tried on the system.
    """
    if not isinstance(model, Model):
        raise ModelError(f"check takes a model, not a {type(model).__name__}; use querist.load")
    check_positive("effort", effort)
    if equivalence is not None and not isinstance(equivalence, Equivalence):
        raise UsageError("equivalence must be an oracle, such as WpMethod(1)")
    rules = gather_properties(never, always, ltl, properties)
    if within is not None and not (isinstance(model, ChoosingMachine) and rules):
        raise UsageError("within applies only to the properties of a model that chooses")
    settings = CheckSettings(
        alphabet=alphabet,
        properties=rules,
        within=within,
        equivalence=equivalence,
        effort=effort,
        budget=Budget(max_queries, max_seconds=max_seconds),
        dispatch={"step_timeout": step_timeout, "workers": workers, "executor": executor},
        seed=seed,
        progress=progress,
    )
    sessions = read_traces(traces, system=system)
    refused = tuple(deviations(model, sessions)) if sessions else ()
    if system is not None or settings.properties:
        kind = next((kind for kind in CHECKS if isinstance(model, kind)), None)
        if kind is None:
            name = type(model).__name__
            raise ModelError(f"a {name} cannot be checked against a system or a property")
        outcome = CHECKS[kind](model, system, settings)
    elif sessions:
        outcome = Check(model)
    else:
        raise UsageError("there is nothing to check: give a system, a property or a log")
    return replace(outcome, model=model, sessions=len(sessions), deviations=refused)
