"""An acceptor that may be in several states at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Self

from querist.automata.drawing import Diagram, Edge, Node, check_size
from querist.automata.errors import ModelError
from querist.automata.machines import DFA, UNDEFINED
from querist.automata.model import Model, common_alphabet, keeps_unfinished
from querist.automata.nfa import subsets
from querist.automata.nfa.subsets import MAX_SUBSETS, States
from querist.automata.symbols import Alphabet, Symbol, Word, show_distinctly


class NFA(Model):
    """Accepts a word if some path spells it from an initial state to an accepting one."""

    kind = "nfa"
    compares_with_dfa = True

    transitions: tuple[tuple[States, ...], ...]
    initial: States
    accepting: States

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        transitions: Iterable[Iterable[Iterable[int]]],
        accepting: Iterable[int],
        initial: int | Iterable[int] = 0,
    ) -> None:
        """`transitions` has a row for each state, which lists the next states for each input."""
        inputs, rows = Alphabet(alphabet), [list(row) for row in transitions]
        if not rows:
            raise ModelError("an NFA needs at least one state")

        def states(given: Iterable[int]) -> States:
            if not isinstance(given, Iterable):
                raise ModelError(f"an NFA takes a list of states, not {given!r:.40}")
            for state in (listed := list(given)):
                if type(state) is not int or not 0 <= state < len(rows):
                    raise ModelError(f"{state!r:.40} is not one of the {len(rows)} states")
            return frozenset(listed)

        for state, row in enumerate(rows):
            if len(row) != len(inputs):
                raise ModelError(f"state {state} has {len(row)} entries for {len(inputs)} inputs")
        self._freeze(
            alphabet=inputs,
            transitions=tuple(tuple(map(states, row)) for row in rows),
            accepting=states(accepting),
            initial=states([initial] if isinstance(initial, int) else initial),
        )

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Symbol, Hashable]],
        initial: Iterable[Hashable],
        accepting: Iterable[Hashable],
        *,
        alphabet: Iterable[Symbol] | None = None,
    ) -> Self:
        """Build from ``(source, input, target)`` triples. States are numbered as they appear."""
        for given in (initial, accepting):
            if isinstance(given, str) or not isinstance(given, Iterable):
                raise ModelError(f"an NFA takes a list of states: write [{given!r:.40}]")
        triples, starts, ends = list(edges), list(initial), list(accepting)
        inputs = Alphabet([a for _, a, _ in triples] if alphabet is None else alphabet)
        names = dict.fromkeys([*starts, *(end for p, _, q in triples for end in (p, q)), *ends])
        number = {name: state for state, name in enumerate(names)}
        rows: list[list[list[int]]] = [[[] for _ in inputs] for _ in names]
        for source, symbol, target in triples:
            rows[number[source]][inputs.code(symbol)].append(number[target])
        return cls(inputs, rows, [number[s] for s in ends], [number[s] for s in starts])

    @classmethod
    @keeps_unfinished
    def from_dfa(cls, dfa: DFA) -> Self:
        """The same states and transitions."""
        if not isinstance(dfa, DFA) or dfa.kind != DFA.kind:
            raise ModelError(f"an NFA goes with a DFA over listed inputs, not {dfa!r:.60}")
        rows = [[[t] * (t != UNDEFINED) for t in row] for row in dfa.transitions]
        return cls(dfa.alphabet, rows, filter(dfa.is_accepting, range(len(dfa))), dfa.initial)

    def __len__(self) -> int:
        return len(self.transitions)

    def edges(self) -> Iterator[tuple[int, int, int]]:
        """Each transition: its source, the position of its input, and its target."""
        for source, row in enumerate(self.transitions):
            for code, targets in enumerate(row):
                yield from ((source, code, target) for target in sorted(targets))

    def states_after(self, word: Iterable[Symbol]) -> States:
        states, rows = self.initial, self.transitions
        for code in self.alphabet.encode(word):
            states = subsets.after(rows, states, code)
        return states

    def accepts(self, word: Iterable[Symbol]) -> bool:
        return not self.accepting.isdisjoint(self.states_after(word))

    def answer(self, word: Iterable[Symbol]) -> bool:
        return self.accepts(word)

    @keeps_unfinished
    def to_dfa(self, limit: int = MAX_SUBSETS) -> DFA:
        """The minimal complete DFA. Raises `LimitError` past `limit` sets of states."""
        found, rows = subsets.subset_construction(self.transitions, self.initial, limit)
        accepting = [state for state, subset in enumerate(found) if subset & self.accepting]
        return DFA(self.alphabet, rows, accepting).minimize()

    def shortest_difference(self, other: NFA | DFA) -> Word | None:
        other = other if isinstance(other, NFA) else NFA.from_dfa(other)
        inputs = common_alphabet(self, other)

        def shifted(states: States) -> States:
            return frozenset([state + len(self) for state in states])

        ours, theirs = self.alphabet.encode(inputs), other.alphabet.encode(inputs)
        rows = [[row[code] for code in ours] for row in self.transitions]
        rows += [[shifted(row[code]) for code in theirs] for row in other.transitions]
        accepting = self.accepting | shifted(other.accepting)
        codes = subsets.first_difference(rows, accepting, self.initial, shifted(other.initial))
        return None if codes is None else inputs.decode(codes)

    @keeps_unfinished
    def diagram(self, *, show_all: bool = False) -> Diagram:
        between = defaultdict(list)
        for source, code, target in self.edges():
            between[source, target].append(code)
        check_size(len(self), len(between))
        names = show_distinctly(self.alphabet)
        nodes = [Node(state, (f"s{state}",), state in self.accepting) for state in range(len(self))]
        edges = [
            Edge(*ends, (", ".join(names[code] for code in codes),), self.alphabet.decode(codes))
            for ends, codes in between.items()
        ]
        return Diagram(tuple(nodes), tuple(edges), tuple(sorted(self.initial)))
