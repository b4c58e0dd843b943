"""Deterministic finite automata: Moore machines whose outputs are Booleans."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, Self

from querist.automata.graphs import closure
from querist.automata.machines.core import UNDEFINED, Table
from querist.automata.machines.machine import Machine
from querist.automata.machines.moore import StateLabelled
from querist.automata.machines.named import NamedTable
from querist.automata.model import keeps_unfinished
from querist.automata.pushdown import Pushdown
from querist.automata.symbols import ACCEPT, REJECT, Alphabet, Outputs, Symbol, Word

_YES, _NO = (ACCEPT,), (REJECT,)


class DFA(StateLabelled):
    """An acceptor of words. A partial DFA's language has no word that takes an undefined step."""

    kind = "dfa"

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        transitions: Table,
        accepting: Iterable[int],
        initial: int = 0,
        names: Iterable[Hashable] | None = None,
    ) -> None:
        rows, listed = list(transitions), list(accepting)
        chosen = set(listed)
        labels = [_YES if state in chosen else _NO for state in range(len(rows))]
        self._build(alphabet, rows, labels, Outputs().values, initial, names)
        for state in listed:
            self._state(state)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Symbol, Hashable]],
        initial: Hashable,
        accepting: Iterable[Hashable],
        *,
        states: Iterable[Hashable] = (),
        alphabet: Iterable[Symbol] | None = None,
    ) -> Self:
        """Build from ``(source, input, target)`` triples between states of any name."""
        triples, chosen = list(edges), list(accepting)
        order = [*states, initial, *(end for p, _, q in triples for end in (p, q)), *chosen]
        table = NamedTable(((p, a, None, q) for p, a, q in triples), initial, order, alphabet)
        numbers = [table.number[name] for name in chosen]
        return cls(table.alphabet, table.transitions, numbers, table.initial, table.states)

    def is_accepting(self, state: int) -> bool:
        return self.labels[self._state(state)] == _YES

    def accepts(self, word: Iterable[Symbol]) -> bool:
        rows, state = self.transitions, self.initial
        for code in self.alphabet.encode(word):
            state = rows[state][code]
            if state == UNDEFINED:
                return False
        return self.labels[state] == _YES

    def answer(self, word: Iterable[Symbol]) -> bool:
        return self.accepts(word)

    def complete(self) -> Self:
        """Send every undefined step to a new rejecting sink."""
        return self._with_sink(_NO, self.values)

    @keeps_unfinished
    def trim(self) -> Self:
        """Drop the states that no accepted word passes through, except the initial one."""
        reachable = self.reachable()
        predecessors: dict[int, list[int]] = defaultdict(list)
        for state in reachable:
            for target in self.transitions[state]:
                predecessors[target].append(state)
        accepting = [state for state in reachable if self.labels[state] == _YES]
        useful = set(closure(accepting, predecessors))
        kept = [state for state in reachable if state in useful or state == self.initial]
        number = [UNDEFINED] * (len(self) + 1)
        for index, state in enumerate(kept):
            number[state] = index
        return self._select(kept, number)

    def minimize(self) -> Self:
        """The smallest DFA of this language: complete if this one is, else trimmed."""
        return super().minimize() if self.is_complete else self.complete().minimize().trim()

    def characterizing_set(self) -> list[Word]:
        """An undefined step looks like any other rejection, so it separates nothing by itself."""
        return Machine.characterizing_set(self.complete())

    @keeps_unfinished
    def complement(self) -> Self:
        full = self.complete()
        labels = [_NO if row == _YES else _YES for row in full.labels]
        return self.from_codes(
            full.alphabet, full.transitions, labels, full.values, full.initial, full.names
        )

    def __invert__(self) -> Self:
        return self.complement()

    def __and__(self, other: "DFA") -> Self:
        return self._combined(other, operator.and_)

    def __or__(self, other: "DFA") -> Self:
        return self._combined(other, operator.or_)

    def __xor__(self, other: "DFA") -> Self:
        return self._combined(other, operator.xor)

    def __sub__(self, other: "DFA") -> Self:
        return self._combined(other, operator.gt)

    @keeps_unfinished
    def _combined(self, other: "DFA", rule: Callable[[bool, bool], bool]) -> Self:
        both = self.product(other, rule)
        return self.from_codes(both.alphabet, both.transitions, both.labels, both.values)

    def shortest_accepted(self) -> Word | None:
        """A shortest word of the language, or None if it is empty."""
        return self.shortest_difference(DFA(self.alphabet, [[0] * len(self.alphabet)], []))

    def shortest_outside(self, other: "DFA") -> Word | None:
        """A shortest word that this DFA accepts and `other` rejects; None if there is none."""
        return (self - other).shortest_accepted()

    def is_subset(self, other: "DFA") -> bool:
        return self.shortest_outside(other) is None

    @cached_property
    def table(self) -> Pushdown:
        """The transitions in the form that DFAs share with nested automata."""
        accepting = (state for state, labels in enumerate(self.labels) if labels == _YES)
        return Pushdown.finite(self.transitions, accepting, self.initial)

    def to_regex(self) -> str:
        """A pattern that `re.fullmatch` matches with exactly the accepted words.

        Over symbols that are not characters, it is in `regex_dfa`'s notation for names.
        Raises `LimitError` if it would be too long to read.
        """
        from querist.automata.patterns.writing import write_pattern  # Few runs need these.

        smallest = self.minimize().trim()
        return write_pattern(smallest.alphabet, smallest.table)

    def generate(
        self, count: int | None = None, seed: int = 0, *, rejected: bool = False
    ) -> list[Any]:
        """Up to `count` distinct accepted words; by default, enough to cover every transition.

        The covering words come first. With `rejected`, the words are near misses instead.
        Over characters, they are strings.
        """
        from querist.automata.pushdown.generation import generate

        return generate(self.alphabet, self.table, count, seed, rejected)

    def _comparable(self, inputs: Alphabet) -> Machine:
        return self.with_alphabet(inputs).complete()
