"""Running, minimising, comparing and showing DFAs, Moore machines and Mealy machines."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Self

from querist.automata.drawing import Diagram
from querist.automata.errors import ModelError
from querist.automata.graphs import closure
from querist.automata.machines import comparison, separation
from querist.automata.machines.core import UNDEFINED, MachineTables, Rows, Table
from querist.automata.machines.picture import DiagramBuilder
from querist.automata.machines.refinement import equivalence_classes
from querist.automata.model import common_alphabet, keeps_unfinished
from querist.automata.symbols import NO_LABEL, Alphabet, Symbol, Word, show

if TYPE_CHECKING:
    import networkx


class Machine(MachineTables):
    """A deterministic machine, complete or partial."""

    @classmethod
    def from_codes(
        cls,
        alphabet: Alphabet,
        transitions: Iterable[tuple[int, ...]],
        labels: Iterable[tuple[int, ...]],
        values: Iterable[Symbol],
        initial: int = 0,
        names: tuple[str, ...] | None = None,
    ) -> Self:
        """Wrap tables that an algorithm built. Nothing is checked."""
        self = cls.__new__(cls)
        self._freeze(
            alphabet=alphabet,
            transitions=tuple(transitions),
            labels=tuple(labels),
            values=tuple(values),
            initial=initial,
            names=names,
        )
        return self

    def _build(
        self,
        alphabet: Iterable[Symbol],
        transitions: Table,
        labels: Sequence[tuple[int, ...]],
        values: Iterable[Symbol],
        initial: int,
        names: Iterable[Hashable] | None,
    ) -> None:
        """Check and keep what a user passed to a constructor."""
        inputs = Alphabet(alphabet)
        rows = _checked_rows(transitions, len(inputs))
        named = None if names is None else tuple(map(str, names))
        for what, column in (("outputs", labels), ("names", named)):
            if column is not None and len(column) != len(rows):
                raise ModelError(f"there are {len(rows)} states but {what} for {len(column)}")
        self._freeze(alphabet=inputs, transitions=rows, labels=tuple(labels), names=named)
        self._freeze(values=tuple(values), initial=self._state(initial))

    # Running

    def successor(self, state: int, symbol: Symbol) -> int:
        return self.follow((self.alphabet.code(symbol),), self._state(state))

    def state_after(self, word: Iterable[Symbol]) -> int:
        return self.follow(self.alphabet.encode(word), self.initial)

    def run(self, word: Iterable[Symbol]) -> Word:
        """The output of each step of `word`."""
        codes = self.alphabet.encode(word)
        self.follow(codes, self.initial)
        return tuple([self.values[label] for label in self.trace(codes, self.initial)])

    def steps(self, word: Iterable[Symbol]) -> list[tuple[int, Symbol]]:
        """The state and input of each step of `word`, while steps are defined."""
        steps, state = [], self.initial
        for code in self.alphabet.encode(word):
            if self.transitions[state][code] == UNDEFINED:
                break
            steps.append((state, self.alphabet[code]))
            state = self.transitions[state][code]
        return steps

    def follow(self, codes: Iterable[int], state: int) -> int:
        """The state that an encoded word leads to from `state`."""
        rows = self.transitions
        for code in codes:
            target = rows[state][code]
            if target == UNDEFINED:
                raise ModelError(
                    f"state {self.name(state)} has no transition on {show(self.alphabet[code])}; "
                    "the model is partial, and complete() would fill it"
                )
            state = target
        return state

    # Structure

    def reachable(self) -> list[int]:
        """The states that some word reaches, in breadth-first order."""
        return closure([self.initial], self.transitions, avoiding=[UNDEFINED])

    def access_words(self) -> dict[int, Word]:
        """A shortest word to each reachable state."""
        access = separation.access_codes(self)
        return {state: self.alphabet.decode(codes) for state, codes in access.items()}

    def characterizing_set(self) -> list[Word]:
        """Words that between them separate every two inequivalent states."""
        return [self.alphabet.decode(codes) for codes in separation.Separators(self).words]

    def reduced(self) -> Self:
        return self.minimize()

    @keeps_unfinished
    def minimize(self) -> Self:
        """The smallest equivalent machine, with its states in breadth-first order."""
        block = equivalence_classes(self.transitions, self.labels)
        first: dict[int, int] = {}
        for state in self.reachable():
            first.setdefault(block[state], state)
        position = {member: index for index, member in enumerate(first)}
        return self._select(first.values(), [position.get(member, UNDEFINED) for member in block])

    def _select(self, states: Iterable[int], number: Sequence[int]) -> Self:
        """Keep `states` and renumber their targets. ``number[UNDEFINED]`` is `UNDEFINED`."""
        kept = list(states)
        return self.from_codes(
            self.alphabet,
            [tuple([number[target] for target in self.transitions[state]]) for state in kept],
            [self.labels[state] for state in kept],
            self.values,
            number[self.initial],
            None if self.names is None else tuple([self.names[state] for state in kept]),
        )

    @keeps_unfinished
    def with_alphabet(self, alphabet: Iterable[Symbol]) -> Self:
        """This machine over other inputs: those left out go, and new ones are undefined."""
        inputs = Alphabet(alphabet)
        if inputs is self.alphabet or list(inputs.identities()) == list(self.alphabet.identities()):
            return self
        columns = [self.alphabet.code(s) if s in self.alphabet else None for s in inputs]

        def rearranged(rows: Rows, filler: int) -> Rows:
            return tuple(tuple([filler if c is None else row[c] for c in columns]) for row in rows)

        labels = rearranged(self.labels, NO_LABEL) if self.labels_edges else self.labels
        rows = rearranged(self.transitions, UNDEFINED)
        return self.from_codes(inputs, rows, labels, self.values, self.initial, self.names)

    @keeps_unfinished
    def _with_sink(self, sink_labels: tuple[int, ...], values: Iterable[Symbol]) -> Self:
        """Send every undefined step to one new state."""
        if self.is_complete:
            return self
        sink = len(self)
        rows = [tuple([sink if t == UNDEFINED else t for t in row]) for row in self.transitions]
        labels = self.labels
        if self.labels_edges:
            labels = tuple(
                tuple([new if t == UNDEFINED else old for t, old, new in zip(*pair, sink_labels)])
                for pair in zip(self.transitions, labels)
            )
        rows.append((sink,) * len(self.alphabet))
        names = None if self.names is None else (*self.names, _fresh_name(self.names))
        return self.from_codes(
            self.alphabet, rows, (*labels, sink_labels), values, self.initial, names
        )

    # Showing

    @keeps_unfinished
    def diagram(
        self, *, show_all: bool = False, highlight: Iterable[tuple[int, Symbol]] = ()
    ) -> Diagram:
        """`highlight` lists (state, input) pairs, as `steps` gives them. They are never folded."""
        return DiagramBuilder(self, show_all, highlight).diagram()

    def to_networkx(self) -> networkx.MultiDiGraph:
        """One edge for each transition, with its `input`; `output` is on edges or on nodes."""
        import networkx

        graph = networkx.MultiDiGraph(initial=self.initial)
        graph.add_nodes_from((state, {"name": self.name(state)}) for state in range(len(self)))
        for state, (row, labels) in enumerate(zip(self.transitions, self.labels)):
            if not self.labels_edges:
                graph.nodes[state]["output"] = self.values[labels[0]]
            for code, target in enumerate(row):
                if target != UNDEFINED:
                    shown = {"output": self.values[labels[code]]} if self.labels_edges else {}
                    graph.add_edge(state, target, input=self.alphabet[code], **shown)
        return graph

    # Comparing

    def shortest_difference(self, other: Machine) -> Word | None:
        """A shortest word on which the machines' last outputs differ, or only one is defined."""
        if getattr(other, "kind", None) == "product":  # It compares itself part by part.
            return other.shortest_difference(self)
        if self.kind == "dfa" and getattr(other, "compares_with_dfa", False):
            return other.shortest_difference(self)
        left, right = self._aligned(other)
        codes = comparison.first_difference(left, right)
        return None if codes is None else left.alphabet.decode(codes)

    def _aligned(self, other: Machine) -> tuple[Machine, Machine]:
        if not isinstance(other, Machine) or other.labels_edges != self.labels_edges:
            kinds = f"a {type(self).__name__} with a {type(other).__name__}"
            raise ModelError(f"cannot compare or combine {kinds}")
        inputs = common_alphabet(self, other)
        return self._comparable(inputs), other._comparable(inputs)

    def _comparable(self, inputs: Alphabet) -> Machine:
        return self.with_alphabet(inputs)


def _fresh_name(taken: Sequence[str]) -> str:
    name = "sink"
    while name in taken:
        name += "'"
    return name


def _checked_rows(transitions: Table, width: int) -> Rows:
    table = [tuple(row) for row in transitions]
    if not table:
        raise ModelError("a machine needs at least one state")
    size = len(table)
    for state, row in enumerate(table):
        if len(row) != width:
            raise ModelError(f"state {state} has {len(row)} transitions for {width} inputs")
        for target in row:
            if type(target) is int and 0 <= target < size:
                continue
            if target is not None:
                raise ModelError(f"state {state} leads to {target!r}, which is not a state")
            table[state] = tuple([UNDEFINED if t is None else t for t in row])
    return tuple(table)  # type: ignore[arg-type]
