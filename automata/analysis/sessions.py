"""The recorded sessions that a model does not allow."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from querist.automata.analysis.traces import Step, Trace
from querist.automata.errors import ModelError, UsageError
from querist.automata.machines import DFA, UNDEFINED, Machine
from querist.automata.model import Model
from querist.automata.probabilistic import PFA
from querist.automata.samples.traces import Trace as Session
from querist.automata.samples.traces import respelled
from querist.automata.symbols import ACCEPT, UNKNOWN, Symbol, identity, show, show_distinctly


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

    A machine must give the recorded outputs. Without outputs, a DFA must accept the session and a
    PFA must give it some probability.
    """
    listed = list(sessions)
    with_outputs = any(session.has_outputs for session in listed)
    machine = model.support() if isinstance(model, PFA) and not with_outputs else model
    if not isinstance(machine, Machine):
        what = "sessions with outputs" if with_outputs else "sessions"
        raise ModelError(f"{what} cannot be checked against a {type(model).__name__}")
    as_words = isinstance(machine, DFA) and not with_outputs
    if isinstance(machine, DFA):
        machine = machine.trim() if as_words else machine.complete()
    elif not with_outputs and machine.is_complete:
        raise UsageError("the log has no outputs to compare; name their column with --column")
    outputs = [machine.values[label] for label in set(chain.from_iterable(machine.labels))]
    spelled = respelled(listed, machine.alphabet, outputs)
    return [found for each in spelled if (found := _deviation(machine, each, as_words))]


def _deviation(machine: Machine, session: Session, as_word: bool) -> Deviation | None:
    expected: list[Symbol] = []

    def deviation(number: int, reason: str) -> Deviation:
        columns = zip(session.inputs, expected, session.outputs)
        steps = [Step((i,), (o,) if as_word else (o, recorded)) for i, o, recorded in columns]
        sides = ("allowed",) if as_word else ("model", "log")
        return Deviation(session.case, number, reason, Trace(sides, tuple(steps)))

    state = machine.initial
    for number, (symbol, recorded) in enumerate(session.steps, 1):
        code = machine.alphabet.code(symbol) if symbol in machine.alphabet else None
        if code is None or machine.transitions[state][code] == UNDEFINED:
            expected.append(False if as_word else UNKNOWN)
            where = "at all" if code is None else f"in state {machine.name(state)}"
            return deviation(number, f"the model does not allow {show(symbol)} {where}")
        output = as_word or machine.values[machine.trace((code,), state)[0]]
        expected.append(output)
        known = recorded is not UNKNOWN and output is not UNKNOWN
        if known and identity(recorded) != identity(output):
            ours, theirs = show_distinctly([output, recorded])
            where = f"in state {machine.name(state)}"
            return deviation(number, f"{show(symbol)} gave {theirs}, but gives {ours} {where}")
        state = machine.transitions[state][code]
    if as_word and machine.labels[state] != (ACCEPT,):
        reason = f"the model does not allow it to end in state {machine.name(state)}"
        return deviation(len(expected) + 1, reason)
    return None
