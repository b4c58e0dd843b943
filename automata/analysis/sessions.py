"""The recorded sessions that a model does not allow."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeAlias

from querist.automata.analysis.traces import Step, Trace
from querist.automata.choosing import ChoosingMachine
from querist.automata.errors import ModelError, UsageError
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.probabilistic import PFA
from querist.automata.samples.traces import Trace as Session
from querist.automata.samples.traces import respelled
from querist.automata.symbols import ACCEPT, UNKNOWN, Symbol, identity, show, show_distinctly

_Choices: TypeAlias = list[list[list[tuple[int, int]]]]
"""For each state and input, the labels that it can give, each with its target."""


@dataclass(frozen=True)
class Deviation:
    case: str
    """What the log calls the session."""
    step: int
    """The number of the first step that deviates, from 1; one past the last if the end does."""
    reason: str
    trace: Trace
    """The session up to that step, with the model's outputs and the log's."""

    def __str__(self) -> str:
        return f"Session {self.case}, step {self.step:,}: {self.reason}"


def deviations(model: Model, sessions: Iterable[Session]) -> list[Deviation]:
    """Each session that the model does not allow, in the log's order.

    A machine must be able to give the recorded outputs. Without outputs, a DFA must accept the
    session and a PFA must give it some probability.
    """
    listed = list(sessions)
    if isinstance(model, MealyProduct):
        listed = list(respelled(listed, model.alphabet, model.values[ACCEPT + 1 :]))
        known = model.alphabet.__contains__
        model = model.along(tuple(takewhile(known, session.inputs)) for session in listed)
    with_outputs = any(session.has_outputs for session in listed)
    machine = model.support() if isinstance(model, PFA) and not with_outputs else model
    if not isinstance(machine, Machine | ChoosingMachine):
        what = "sessions with outputs" if with_outputs else "sessions"
        raise ModelError(f"{what} cannot be checked against a {type(model).__name__}")
    as_words = isinstance(machine, DFA) and not with_outputs
    if isinstance(machine, DFA):
        machine = machine.trim() if as_words else machine.complete()
    choices = _choices(machine)
    if not (with_outputs or as_words) and all(map(all, choices)):
        raise UsageError("the log has no outputs to compare; name their column with --column")
    outputs = [machine.values[label] for label in machine.shown_outputs()]
    spelled = respelled(listed, machine.alphabet, outputs)
    found = (_deviation(machine, choices, session, as_words) for session in spelled)
    return [each for each in found if each is not None]


def _choices(machine: Machine | ChoosingMachine) -> _Choices:
    if isinstance(machine, ChoosingMachine):
        return [[[each[:2] for each in cell] for cell in row] for row in machine.outcomes]
    return [
        [[(label, t) for label in machine.trace((code,), state)] for code, t in enumerate(row)]
        for state, row in enumerate(machine.transitions)
    ]


def _deviation(
    machine: Machine | ChoosingMachine, choices: _Choices, session: Session, as_word: bool
) -> Deviation | None:
    """Where an output was not recorded, a model that chooses may be in several states."""
    values, states = machine.values, [machine.initial]
    expected: list[Symbol] = []

    def deviation(number: int, reason: str) -> Deviation:
        columns = zip(session.inputs, expected, session.outputs)
        steps = [Step((i,), (o,) if as_word else (o, recorded)) for i, o, recorded in columns]
        trace = Trace(("allowed",) if as_word else ("model", "log"), tuple(steps))
        where = " or ".join(map(machine.name, states))
        return Deviation(session.case, number, f"{reason} in state {where}", trace)

    for number, (symbol, recorded) in enumerate(session.steps, 1):
        offered = []
        if symbol in machine.alphabet:
            code = machine.alphabet.code(symbol)
            offered = [choice for state in states for choice in choices[state][code]]
        if not offered:
            expected.append(False if as_word else UNKNOWN)
            return deviation(number, f"the model does not allow {show(symbol)}")
        fitting = [
            (label, target)
            for label, target in offered
            if recorded is UNKNOWN or not label or identity(values[label]) == identity(recorded)
        ]
        expected.append(as_word or values[(fitting or offered)[0][0]])
        if not fitting:
            theirs, *ours = show_distinctly([recorded, *(values[x] for x in dict(offered))])
            return deviation(number, f"{show(symbol)} gave {theirs}, but gives {' or '.join(ours)}")
        states = sorted({target for _, target in fitting})
    if as_word and isinstance(machine, DFA) and not machine.is_accepting(states[0]):
        return deviation(len(expected) + 1, "the model does not allow it to end")
    return None
