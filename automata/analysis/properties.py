"""Properties of runs, written as regular expressions over steps.

An atom is ``input``, ``input/output`` or ``/output``. A name that starts with ``~`` stands for all
names that contain the rest. The pattern becomes a monitor, a DFA over steps that accepts once the
property is broken, and a breadth-first search of its product with the model finds the violations.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

from querist.automata.analysis.traces import Trace, outputs_of
from querist.automata.errors import LimitError, ModelError, UsageError
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.regex import pattern_dfa, unquote
from querist.automata.regex.syntax import Choice, atoms, parse
from querist.automata.symbols import ACCEPT, show, show_distinctly

MAX_PAIRS = 2_000_000

_ATOM = re.compile(r'((?:[^"/]|"(?:[^"\\]|\\.)*")*)(?:/(.*))?', re.DOTALL)


@dataclass(frozen=True)
class Violation:
    trace: Trace
    confirmed: bool | None = None
    """Whether the live system gave the same outputs; None if it was not asked."""


@dataclass(frozen=True)
class Property(ABC):
    pattern: str
    keyword: ClassVar[str]

    def __post_init__(self) -> None:
        if not isinstance(self.pattern, str):
            raise UsageError(f"{self.keyword} takes a pattern as text, not {self.pattern!r:.60}")
        if not self.pattern.strip():  # Most likely a variable that was not set.
            raise UsageError(f"the pattern for {self.keyword} is empty")

    def __str__(self) -> str:
        return f"{self.keyword} {self.pattern}"

    @abstractmethod
    def _monitor(self, steps: "_Steps") -> DFA:
        """Accepts a run at the step that breaks the property."""

    def unseen_outputs(self, model: Model) -> list[str]:
        """The outputs that the pattern names and the model never gives: perhaps misspelt."""
        return _Steps(_machine(model), self.pattern).unseen

    def violations(self, model: Model, limit: int = 5) -> list[Violation]:
        """The shortest violation that ends in each transition of the model, shortest first."""
        machine = _machine(model)
        steps = _Steps(machine, self.pattern)
        monitor = self._monitor(steps)
        arrival = {(machine.initial, monitor.initial): ((-1, -1), -1)}
        queue = list(arrival)
        ends: dict[tuple[int, int], tuple[int, int]] = {}
        for pair in queue:
            state, watch = pair
            for code, target in enumerate(machine.transitions[state]):
                if target < 0:
                    continue
                after = monitor.transitions[watch][steps.code(state, code)]
                if monitor.labels[after] == (ACCEPT,):
                    ends.setdefault((state, code), pair)
                elif (target, after) not in arrival:
                    arrival[target, after] = (pair, code)
                    queue.append((target, after))
            if len(ends) >= limit:
                break
            if len(queue) > MAX_PAIRS:
                raise LimitError(f"checking {self} passes the limit of {MAX_PAIRS:,} state pairs")
        found = []
        for (_, last), pair in list(ends.items())[:limit]:
            backwards = [last]
            while pair != queue[0]:
                pair, code = arrival[pair]
                backwards.append(code)
            word = machine.alphabet.decode(reversed(backwards))
            found.append(Violation(Trace.of(word, {"model": outputs_of(machine, word)})))
        return found


class Never(Property):
    """No stretch of any run matches the pattern. With ``^`` in front, no run starts with one."""

    keyword = "never"

    def _monitor(self, steps: "_Steps") -> DFA:
        anchored = self.pattern.lstrip().startswith("^")
        whole = parse(steps.pattern, names=True)
        if anchored and isinstance(whole, Choice) and len(whole.parts) > 1:
            raise UsageError(f"{self}: put the choice in brackets, as in ^(a | b)")
        monitor = steps.dfa(steps.pattern if anchored else f".* ({steps.pattern})")
        if monitor.is_accepting(monitor.initial):
            raise UsageError(f"{self}: the pattern matches no steps at all, so it always occurs")
        return monitor


class Always(Property):
    """Every run matches the pattern, or is the beginning of something that does."""

    keyword = "always"

    def _monitor(self, steps: "_Steps") -> DFA:
        hopeful = steps.dfa(steps.pattern).trim()
        return ~DFA.from_codes(
            hopeful.alphabet,
            hopeful.transitions,
            [(ACCEPT,)] * len(hopeful),
            hopeful.values,
            hopeful.initial,
        )


class _Steps:
    """The letters of a monitor: each input with each output, the model's or not."""

    def __init__(self, machine: Machine, pattern: str) -> None:
        self._machine = machine
        self.pattern = pattern.strip().removeprefix("^")
        self._inputs = [
            _names(*pair) for pair in zip(machine.alphabet, show_distinctly(machine.alphabet))
        ]
        shown = machine.shown_outputs()
        self._position = {label: position for position, label in enumerate(shown)}
        self._outputs = [_names(machine.values[label], text) for label, text in shown.items()]
        self.unseen: list[str] = []
        for atom in atoms(parse(self.pattern, names=True)):
            for text in atom.texts:
                self._add_output(self._split(text)[1])
        self._outputs.append(())  # Any output that has no name here.

    def code(self, state: int, input_: int) -> int:
        (label,) = self._machine.trace((input_,), state)
        return input_ * len(self._outputs) + self._position[label]

    def dfa(self, pattern: str) -> DFA:
        return pattern_dfa(pattern, range(len(self._inputs) * len(self._outputs)), self._match)

    def _split(self, atom: str) -> tuple[str, str]:
        """An input's own slash, as in ``"GET /x"`` or ``a/b``, does not start an output."""
        parts = _ATOM.fullmatch(atom)
        if parts is None or any(unquote(atom) in names for names in self._inputs):
            return atom, ""
        return parts[1], parts[2] or ""

    def _add_output(self, name: str) -> None:
        if not _named(name, self._outputs) and name:
            text = unquote(name.removeprefix("~"))
            for known, *_ in self._outputs:
                if known.casefold() == text.casefold():
                    raise UsageError(f"the model has no output {text}; did you mean {known}?")
            self._outputs.append((text,))
            self.unseen.append(text)

    def _match(self, atom: str) -> Iterable[int]:
        input_, output = self._split(atom)
        inputs = _named(input_, self._inputs)
        if not inputs:
            known = ", ".join(names[0] for names in self._inputs)
            raise UsageError(f"the model has no input {unquote(input_)}; it has {known:.300}")
        pairs = product(inputs, _named(output, self._outputs))
        return [code * len(self._outputs) + position for code, position in pairs]


def _names(symbol: object, shown: str) -> tuple[str, ...]:
    """``200`` in a pattern names the number and the string alike."""
    return shown, symbol if isinstance(symbol, str) else show(symbol)


def _named(name: str, candidates: Sequence[tuple[str, ...]]) -> list[int]:
    if not name:
        return list(range(len(candidates)))
    text = unquote(name.removeprefix("~"))
    if name.startswith("~"):
        return [i for i, names in enumerate(candidates) if any(text in each for each in names)]
    return [i for i, names in enumerate(candidates) if text in names]


def _machine(model: Model) -> Machine:
    if not isinstance(model, Machine):
        raise ModelError("properties apply to DFAs, Moore and Mealy machines only")
    return model.complete() if isinstance(model, DFA) else model
