"""Properties of a machine's runs: regular expressions over steps, and temporal formulas.

Each property becomes a monitor that recognises its violations, and a search of the monitor's
product with the machine finds them.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

from querist.automata.analysis.atoms import Atoms
from querist.automata.analysis.ltl import Formula
from querist.automata.analysis.monitors import DFAMonitor, Monitor
from querist.automata.analysis.product import Product, Run
from querist.automata.analysis.traces import Trace, trace_of
from querist.automata.errors import ModelError, UsageError
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.patterns.syntax import Choice, atoms, parse
from querist.automata.regex import pattern_dfa
from querist.automata.symbols import ACCEPT, Alphabet

SHOWN_VIOLATIONS = 5


@dataclass(frozen=True)
class Frequency:
    """How often a live system did something when it was asked one word again and again."""

    seen: int
    tries: int

    def __str__(self) -> str:
        return f"{self.seen:,} of {self.tries:,} tries"


@dataclass(frozen=True)
class Violation:
    trace: Trace
    """If its `loop` is not 0, the violation consists in repeating the last steps for ever."""
    confirmed: bool | None = None
    """Whether the live system gave the same outputs; None if it was not asked."""
    state: str | None = None
    """The model's state before the last step; None if the trace is the system's alone."""
    frequency: Frequency | None = None
    """Set if the system violated the property only some of the time."""
    turns: int = 0
    """How many times the system was taken round the loop."""

    @classmethod
    def of(cls, machine: Machine, run: Run) -> "Violation":
        word = run.stem + run.loop
        state = machine.name(machine.follow(word[:-1], machine.initial))
        return cls(trace_of(machine, word, len(run.loop)), state=state)


@dataclass(frozen=True)
class Property(ABC):
    pattern: str
    name: str = ""
    description: str = ""
    keyword: ClassVar[str]

    def __post_init__(self) -> None:
        what = "formula" if self.keyword == "ltl" else "pattern"
        if not isinstance(self.pattern, str):
            raise UsageError(f"{self.keyword} takes a {what} as text, not {self.pattern!r:.60}")
        if not self.pattern.strip():  # Most likely a variable that was not set.
            raise UsageError(f"the {what} for {self.keyword} is empty")

    def __str__(self) -> str:
        return self.name or self.definition

    @property
    def definition(self) -> str:
        return f"{self.keyword} {' '.join(map(str.strip, self.pattern.strip().splitlines()))}"

    @abstractmethod
    def monitor(self, alphabet: Alphabet) -> Monitor:
        """The automaton that recognises this property's violations."""

    def unseen_outputs(self, model: Model) -> list[str]:
        """The outputs that the property names and the model never gives: perhaps misspelt."""
        machine = complete_machine(model)
        outputs = [machine.values[label] for label in machine.shown_outputs()]
        return self.monitor(machine.alphabet).atoms.unseen_outputs(outputs)

    def violations(self, model: Model, limit: int = SHOWN_VIOLATIONS) -> list[Violation]:
        """The shortest violations that end in different transitions, or else one endless one."""
        machine = complete_machine(model)
        self.unseen_outputs(machine)  # Raises if one is misspelt.
        runs = Product(machine, self.monitor(machine.alphabet)).violations(limit)
        return [Violation.of(machine, run) for run in runs]

    def idle_premises(self, model: Model) -> list[str]:
        """The premises that never occur where they would matter, if the property holds."""
        return []


class _Pattern(Property):
    @property
    def _unanchored(self) -> str:
        return self.pattern.strip().removeprefix("^")

    def monitor(self, alphabet: Alphabet) -> Monitor:
        texts = (text for atom in atoms(parse(self._unanchored, names=True)) for text in atom.texts)
        named = Atoms(texts, alphabet)
        return DFAMonitor(named, partial(self._violating, named))

    @abstractmethod
    def _violating(self, named: Atoms, letters: list[int]) -> DFA:
        """Accepts a run at the step that violates the property."""


class Never(_Pattern):
    """No stretch of any run matches the pattern. With ``^`` in front, no run starts with one."""

    keyword = "never"

    def _violating(self, named: Atoms, letters: list[int]) -> DFA:
        pattern, anchored = self._unanchored, self.pattern.lstrip().startswith("^")
        whole = parse(pattern, names=True)
        if anchored and isinstance(whole, Choice) and len(whole.parts) > 1:
            raise UsageError(f"{self}: put the choice in brackets, as in ^(a | b)")
        dfa = _matching(pattern if anchored else f".* ({pattern})", named, letters)
        if dfa.is_accepting(dfa.initial):
            raise UsageError(f"{self}: the pattern matches no steps at all, so it always occurs")
        return dfa


class Always(_Pattern):
    """Every run matches the pattern, or is the beginning of something that does."""

    keyword = "always"

    def _violating(self, named: Atoms, letters: list[int]) -> DFA:
        live = _matching(self._unanchored, named, letters).trim()
        if (ACCEPT,) not in live.labels:
            raise UsageError(f"{self}: the pattern matches nothing, so no run can keep to it")
        labels = [(ACCEPT,)] * len(live)
        return ~DFA.from_codes(live.alphabet, live.transitions, labels, live.values, live.initial)


class LTL(Property):
    """Every endless run satisfies the formula of linear temporal logic."""

    keyword = "ltl"

    @cached_property
    def _formula(self) -> Formula:
        return Formula(self.pattern)

    def monitor(self, alphabet: Alphabet) -> Monitor:
        return self._formula.monitor(alphabet)

    def idle_premises(self, model: Model) -> list[str]:
        machine = complete_machine(model)
        premises = self._formula.premises(machine.alphabet)
        return [text for text, monitor in premises if not Product(machine, monitor).violations(1)]


KINDS: dict[str, type[Property]] = {"never": Never, "always": Always, "ltl": LTL}


def _matching(pattern: str, named: Atoms, letters: list[int]) -> DFA:
    return pattern_dfa(pattern, letters, lambda atom: [x for x in letters if x & named.bit[atom]])


def complete_machine(model: Model) -> Machine:
    """The model as properties see it: a DFA rejects where it has no transition."""
    if not isinstance(model, Machine):
        raise ModelError("properties apply to DFAs, Moore and Mealy machines only")
    return model.complete() if isinstance(model, DFA) else model
