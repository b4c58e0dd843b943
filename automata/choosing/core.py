"""The core that non-deterministic Mealy machines and MDPs share.

In each state an input has a few *outcomes*, and the system chooses among them. No two outcomes of
one input have the same output, so the inputs and outputs of a run determine its states. Such a
machine is deterministic over (input, output) pairs, and is minimised and compared as one.

A learned model also says how often each outcome was seen. A model without counts is taken as exact.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

from querist.automata.choosing.intervals import unseen_bound
from querist.automata.choosing.picture import draw
from querist.automata.choosing.simulation import Simulator
from querist.automata.drawing import Diagram
from querist.automata.errors import LimitError, ModelError
from querist.automata.graphs import closure
from querist.automata.machines import Mealy
from querist.automata.machines.named import MAX_CELLS
from querist.automata.machines.refinement import Refinement
from querist.automata.model import NamedStates, common_alphabet, keeps_unfinished
from querist.automata.symbols import (
    Alphabet,
    Outputs,
    Symbol,
    Word,
    identity,
    show,
    show_distinctly,
)

DIGITS = 9
"""Probabilities that agree in this many decimal places are equal."""
ROUNDING = 0.005
"""How far a written probability may be off, as it is when rounded to two places."""


class Outcome(NamedTuple):
    label: int
    """The output's position in the model's `values`."""
    target: int
    chance: float
    """The outcomes of a non-deterministic machine are equally likely when it is simulated."""
    seen: int = 0
    """How often it was observed; 0 if the model was not learned."""


Outcomes: TypeAlias = tuple[Outcome, ...]
WeightedEdge: TypeAlias = tuple[Hashable, Symbol, Symbol, Hashable, float, int]
"""Source, input, output, target, probability (1 if there is none) and count."""


class ChoosingMachine(NamedStates):
    """A machine in which an input and the output chosen for it determine the next state."""

    has_chances: ClassVar[bool]
    labels_edges: ClassVar[bool] = True

    outcomes: tuple[tuple[Outcomes, ...], ...]
    """``outcomes[state][input code]``. There are none where the model is partial."""
    values: tuple[Symbol, ...]
    """The values of an `Outputs` table. Some may be unused."""
    initial: int

    @classmethod
    def from_codes(
        cls,
        alphabet: Alphabet,
        outcomes: Iterable[Iterable[Iterable[Outcome]]],
        values: Iterable[Symbol],
        initial: int = 0,
        names: tuple[str, ...] | None = None,
    ) -> Self:
        """Wrap a table that an algorithm built. Chances are scaled to add up to 1."""
        self = cls.__new__(cls)
        rows = tuple(tuple([cls._scaled(sorted(cell)) for cell in row]) for row in outcomes)
        self._freeze(
            alphabet=alphabet, outcomes=rows, values=tuple(values), initial=initial, names=names
        )
        return self

    @classmethod
    def _scaled(cls, cell: Sequence[Outcome]) -> Outcomes:
        if not cls.has_chances:
            return tuple([Outcome(o.label, o.target, 1 / len(cell), o.seen) for o in cell])
        total = math.fsum(o.chance for o in cell)
        if abs(total - 1) < 1e-12:  # So that saving and loading changes no digit.
            return tuple(cell)
        return tuple([Outcome(o.label, o.target, o.chance / total, o.seen) for o in cell])

    @classmethod
    def from_weighted_edges(
        cls,
        edges: Iterable[WeightedEdge],
        initial: Hashable,
        states: Iterable[Hashable] = (),
        alphabet: Iterable[Symbol] | None = None,
        names: Iterable[Hashable] | None = None,
    ) -> Self:
        """Check and build a model. States are numbered in order of appearance."""
        listed = list(edges)
        ends = [end for edge in listed for end in (edge[0], edge[3])]
        number = {name: n for n, name in enumerate(dict.fromkeys([*states, initial, *ends]))}
        inputs = Alphabet([edge[1] for edge in listed] if alphabet is None else alphabet)
        if len(number) * len(inputs) > MAX_CELLS:
            size = f"{len(number):,} states times {len(inputs):,} inputs"
            raise LimitError(f"{size} is past the limit of {MAX_CELLS:,} transitions")
        named = tuple(map(str, number if names is None else names))
        if len(named) != len(number):
            raise ModelError(f"there are {len(number)} states but names for {len(named)}")
        table = Outputs()
        cells: dict[tuple[int, int], dict[int, Outcome]] = {}
        for source, symbol, output, target, chance, seen in listed:
            place = f"in state {show(source)}, {show(symbol)}/{show(output)}"
            if type(chance) is bool or not isinstance(chance, int | float) or not 0 <= chance <= 1:
                raise ModelError(f"{place} has {chance!r:.40} for a probability")
            if type(seen) is not int or not 0 <= seen < 2**53:
                raise ModelError(f"{place} has {seen!r:.40} for a count")
            cell = cells.setdefault((number[source], inputs.code(symbol)), {})
            if chance:
                new = Outcome(table.code(output), number[target], float(chance), seen)
                old = cell.get(new.label, Outcome(new.label, new.target, 0.0))
                if old.target != new.target:
                    raise ModelError(
                        f"{place} leads to both {named[old.target]} and {named[new.target]}; "
                        "an input and its output must determine the next state"
                    )
                cell[new.label] = new._replace(chance=old.chance + chance, seen=old.seen + seen)
        rows: list[list[Iterable[Outcome]]] = [[()] * len(inputs) for _ in number]
        for (state, code), cell in cells.items():
            total = sum(outcome.chance for outcome in cell.values())
            if cls.has_chances and abs(total - 1) > ROUNDING * len(cell) + 1e-9:
                place = f"in state {named[state]}, the probabilities of {show(inputs[code])}"
                raise ModelError(f"{place} add up to {total:.6g}, not to 1")
            counted = all(outcome.seen for outcome in cell.values())
            rows[state][code] = [o if counted else o._replace(seen=0) for o in cell.values()]
        plain = all(name in (f"s{state}", str(state)) for state, name in enumerate(named))
        return cls.from_codes(inputs, rows, table.values, number[initial], None if plain else named)

    @classmethod
    @keeps_unfinished
    def from_mealy(cls, machine: Mealy) -> Self:
        """The machine in which every transition of `machine` is certain."""
        rows = [
            [[Outcome(label, target, 1.0)] if target >= 0 else [] for target, label in zip(*pair)]
            for pair in zip(machine.transitions, machine.labels)
        ]
        return cls.from_codes(
            machine.alphabet, rows, machine.values, machine.initial, machine.names
        )

    # Running

    def __len__(self) -> int:
        return len(self.outcomes)

    def choices(self, state: int, symbol: Symbol) -> dict[Symbol, int]:
        """Each output that `symbol` can give in `state`, with the state that follows."""
        return {self.values[o.label]: o.target for o in self._cell(state, symbol)}

    def outcome(self, state: int, symbol: Symbol, output: Symbol) -> Outcome | None:
        """None if `symbol` never gives `output` in `state`."""
        key = identity(output)
        cell = self._cell(state, symbol)
        return next((o for o in cell if identity(self.values[o.label]) == key), None)

    def state_after(self, steps: Iterable[tuple[Symbol, Symbol]]) -> int | None:
        """Where some (input, output) steps lead; None if the model cannot take them."""
        state = self.initial
        for symbol, output in steps:
            if (outcome := self.outcome(state, symbol, output)) is None:
                return None
            state = outcome.target
        return state

    def answer(self, word: Iterable[Symbol]) -> Any:
        """The set of outputs that the last step of `word` can give."""
        return frozenset(self.values[label] for label in self._last_outputs(word))

    def agrees(self, word: Iterable[Symbol], answer: Symbol) -> bool:
        possible = (self.values[label] for label in self._last_outputs(word))
        return identity(answer) in map(identity, possible)

    def _last_outputs(self, word: Iterable[Symbol]) -> dict[int, float]:
        states: dict[int, float] = {self.initial: 1.0}
        labels: dict[int, float] = {}
        for code in self.alphabet.encode(word):
            before, states, labels = states, {}, {}
            for state, mass in before.items():
                for label, target, chance, _ in self.outcomes[state][code]:
                    states[target] = states.get(target, 0.0) + mass * chance
                    labels[label] = labels.get(label, 0.0) + mass * chance
        return labels

    def simulate(self, seed: int = 0) -> Simulator:
        """A system with ``reset()`` and ``step(symbol)`` that chooses at random, as this model."""
        return Simulator(self.alphabet, self.outcomes, self.values, self.initial, seed)

    def _cell(self, state: int, symbol: Symbol) -> Outcomes:
        return self.outcomes[self._state(state)][self.alphabet.code(symbol)]

    # Evidence

    def samples(self, state: int, symbol: Symbol) -> int:
        """How often `symbol` was tried in `state`; 0 if the model was not learned."""
        return sum(outcome.seen for outcome in self._cell(state, symbol))

    def unseen_chance(self, state: int, symbol: Symbol, confidence: float = 0.95) -> float:
        """How likely an output could still be that `symbol` was never seen to give in `state`."""
        if not self._cell(state, symbol):
            return 1.0
        samples = self.samples(state, symbol)
        return unseen_bound(samples, confidence) if samples else 0.0

    # Structure

    def edges(self) -> Iterator[tuple[int, int, Outcome]]:
        """The state, input code and outcome of every edge."""
        for state, row in enumerate(self.outcomes):
            for code, cell in enumerate(row):
                for outcome in cell:
                    yield state, code, outcome

    @property
    def is_complete(self) -> bool:
        return all(map(all, self.outcomes))

    @property
    def is_deterministic(self) -> bool:
        return all(len(cell) < 2 for row in self.outcomes for cell in row)

    @keeps_unfinished
    def to_mealy(self) -> Mealy:
        """This model as a Mealy machine, if no input has two outcomes."""
        for state, code, _ in self.edges():
            if len(cell := self.outcomes[state][code]) > 1:
                place = f"in state {self.name(state)}, {show(self.alphabet[code])}"
                raise ModelError(f"not deterministic: {place} has {len(cell)} outcomes")
        return self._certain_part(fallback=-1)

    def _certain_part(self, fallback: int) -> Mealy:
        """The transitions that have one outcome. Those with several lead to `fallback`."""
        rows = [
            tuple([c[0].target if len(c) == 1 else fallback if c else -1 for c in row])
            for row in self.outcomes
        ]
        labels = [tuple([c[0].label if len(c) == 1 else 0 for c in row]) for row in self.outcomes]
        return Mealy.from_codes(self.alphabet, rows, labels, self.values, self.initial, self.names)

    def _targets(self) -> list[list[int]]:
        return [[outcome.target for cell in row for outcome in cell] for row in self.outcomes]

    def reachable(self) -> list[int]:
        """The states that some run reaches, in breadth-first order."""
        return closure([self.initial], self._targets())

    @keeps_unfinished
    def minimize(self) -> Self:
        """The smallest equivalent model. The counts of states that merge are added up."""
        shown = [
            tuple(tuple([(o.label, round(o.chance, DIGITS)) for o in cell]) for cell in row)
            for row in self.outcomes
        ]
        block = Refinement(self._targets(), shown).block
        first: dict[int, int] = {}
        seen: Counter[tuple[int, int, int]] = Counter()
        for state in self.reachable():
            first.setdefault(block[state], state)
        for state, code, outcome in self.edges():
            seen[block[state], code, outcome.label] += outcome.seen
        position = {member: index for index, member in enumerate(first)}
        rows = [
            [
                [Outcome(o, position[block[t]], p, seen[member, code, o]) for o, t, p, _ in cell]
                for code, cell in enumerate(self.outcomes[state])
            ]
            for member, state in first.items()
        ]
        names = self.names and tuple([self.names[state] for state in first.values()])
        return self.from_codes(self.alphabet, rows, self.values, 0, names)

    @keeps_unfinished
    def with_alphabet(self, alphabet: Iterable[Symbol]) -> Self:
        """This model over other inputs: those left out go, and new ones have no outcomes."""
        inputs = Alphabet(alphabet)
        columns = [self.alphabet.code(s) if s in self.alphabet else None for s in inputs]
        rows = [[() if code is None else row[code] for code in columns] for row in self.outcomes]
        return self.from_codes(inputs, rows, self.values, self.initial, self.names)

    @keeps_unfinished
    def with_outputs(self, table: Outputs) -> Self:
        """This model with its labels as positions in `table`, which gains any that it lacks."""
        code = list(map(table.code, self.values))
        rows = [
            [[o._replace(label=code[o.label]) for o in cell] for cell in row]
            for row in self.outcomes
        ]
        return self.from_codes(self.alphabet, rows, table.values, self.initial, self.names)

    # Showing and comparing

    def shown_outputs(self) -> dict[int, str]:
        """A distinct text for each label in use."""
        used = sorted({outcome.label for _, _, outcome in self.edges()})
        return dict(zip(used, show_distinctly(self.values[label] for label in used)))

    @keeps_unfinished
    def diagram(self, *, show_all: bool = False) -> Diagram:
        shown = self.shown_outputs()
        uncertain = [
            (state, code, target, shown[label], chance if self.has_chances else None)
            for state, code, (label, target, chance, _) in self.edges()
            if len(self.outcomes[state][code]) > 1
        ]
        return draw(self._certain_part(fallback=self.initial), uncertain, show_all)

    def shortest_difference(self, other: ChoosingMachine | Mealy) -> Word | None:
        """The inputs of a shortest run whose last step has other outcomes in the two models.

        Probabilities count only between two MDPs. `querist.diff` allows for sampling error.
        """
        if isinstance(other, Mealy):
            other = NondeterministicMealy.from_mealy(other)
        if not isinstance(other, ChoosingMachine):
            raise ModelError(
                f"cannot compare a {type(self).__name__} with a {type(other).__name__}"
            )
        inputs, table = common_alphabet(self, other), Outputs()
        left, right = (m.with_alphabet(inputs).with_outputs(table) for m in (self, other))
        tolerance = 10**-DIGITS if self.has_chances and other.has_chances else 1.0
        queue: list[tuple[int, int, Word]] = [(left.initial, right.initial, ())]
        found = {(left.initial, right.initial)}
        for p, q, word in queue:
            for symbol, ours, theirs in zip(inputs, left.outcomes[p], right.outcomes[q]):
                if len(ours) != len(theirs):
                    return (*word, symbol)
                for a, b in zip(ours, theirs):
                    if a.label != b.label or abs(a.chance - b.chance) > tolerance:
                        return (*word, symbol)
                    if (a.target, b.target) not in found:
                        found.add((a.target, b.target))
                        queue.append((a.target, b.target, (*word, symbol)))
        return None


class NondeterministicMealy(ChoosingMachine):
    """A Mealy machine in which an input may give one of several outputs."""

    kind = "nondeterministic"
    has_chances = False

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Symbol, Symbol, Hashable]],
        initial: Hashable,
        *,
        states: Iterable[Hashable] = (),
        alphabet: Iterable[Symbol] | None = None,
    ) -> Self:
        """Build from ``(source, input, output, target)`` between states of any name."""
        weighted = ((p, symbol, output, q, 1.0, 0) for p, symbol, output, q in edges)
        return cls.from_weighted_edges(weighted, initial, states, alphabet)
