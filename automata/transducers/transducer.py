"""Subsequential transducers.

A deterministic machine writes a word before it starts, a word on each transition, and a word when
the input ends. An input is outside its domain if it takes an undefined step, or ends in a state
with no final output. Two transducers may write one translation at different moments; the *onward*
form writes everything as early as possible, and that makes the minimal transducer unique.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Self

from querist.automata.drawing import Diagram, Edge, Node, check_size
from querist.automata.errors import ModelError
from querist.automata.graphs import word_to
from querist.automata.machines import DFA, UNDEFINED
from querist.automata.machines.core import Rows, Table
from querist.automata.machines.refinement import Refinement
from querist.automata.model import Model, common_alphabet, keeps_unfinished
from querist.automata.symbols import Alphabet, Symbol, Word, identity, show, show_distinctly
from querist.automata.transducers.packing import Output, Packing, cancel, shared_length


class Transducer(Model):
    """A subsequential transducer: a function from words to words.

    Translates to strings if every output is given as one, and otherwise to tuples.
    """

    kind = "transducer"

    transitions: Rows
    initial: int
    packing: Packing
    opening: str
    writes: tuple[tuple[str, ...], ...]
    endings: tuple[str | None, ...]
    """The initial, transition and final outputs, packed."""

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        transitions: Table,
        outputs: Iterable[Iterable[Iterable[Symbol] | None]],
        final_outputs: Iterable[Iterable[Symbol] | None],
        initial_output: Iterable[Symbol] = "",
        initial: int = 0,
    ) -> None:
        """None marks an undefined transition, and a state in which no input may end."""
        shape = DFA(alphabet, transitions, (), initial)
        rows, finals = [list(row) for row in outputs], list(final_outputs)
        if len(finals) != len(shape):
            raise ModelError(f"there are {len(shape)} states but final outputs for {len(finals)}")
        if list(map(len, rows)) != [len(shape.alphabet)] * len(shape):
            raise ModelError("the outputs must have the shape of the transitions")
        given = [initial_output, *finals, *(word for row in rows for word in row)]
        packing = Packing(text=all(word is None or isinstance(word, str) for word in given))
        self._freeze(
            alphabet=shape.alphabet,
            transitions=shape.transitions,
            initial=initial,
            packing=packing,
            opening=packing.pack(initial_output),
            writes=tuple(tuple(["" if w is None else packing.pack(w) for w in r]) for r in rows),
            endings=tuple([None if word is None else packing.pack(word) for word in finals]),
        )

    @classmethod
    def from_packed(
        cls,
        alphabet: Alphabet,
        packing: Packing,
        transitions: Iterable[Iterable[int]],
        writes: Iterable[Iterable[str]],
        endings: Iterable[str | None],
        opening: str = "",
    ) -> Self:
        """Wrap tables that an algorithm built, with initial state 0. Nothing is checked."""
        self = cls.__new__(cls)
        self._freeze(alphabet=alphabet, packing=packing, initial=0, opening=opening)
        self._freeze(transitions=tuple(map(tuple, transitions)), writes=tuple(map(tuple, writes)))
        self._freeze(endings=tuple(endings))
        return self

    # Running

    def __len__(self) -> int:
        return len(self.transitions)

    def translate(self, word: Iterable[Symbol]) -> Output | None:
        """The translation of `word`, or None if it is outside the domain."""
        rows, writes, state, parts = self.transitions, self.writes, self.initial, [self.opening]
        for code in self.alphabet.encode(word):
            parts.append(writes[state][code])
            state = rows[state][code]
            if state == UNDEFINED:
                return None
        ending = self.endings[state]
        return None if ending is None else self.packing.unpack("".join(parts) + ending)

    def answer(self, word: Iterable[Symbol]) -> Output | None:
        return self.translate(word)

    def agrees(self, word: Iterable[Symbol], answer: Symbol) -> bool:
        ours = self.translate(word)
        if ours is None or answer is None or (type(ours) is type(answer) is str):
            return bool(ours == answer)
        return identity(tuple(ours)) == identity(tuple(answer))

    def successor(self, state: int, symbol: Symbol) -> int:
        return self.domain().successor(state, symbol)

    def output(self, state: int, symbol: Symbol) -> Output:
        self.successor(state, symbol)
        return self.packing.unpack(self.writes[state][self.alphabet.code(symbol)])

    def final_output(self, state: int) -> Output | None:
        ending = self.endings[self.domain()._state(state)]
        return None if ending is None else self.packing.unpack(ending)

    @property
    def initial_output(self) -> Output:
        return self.packing.unpack(self.opening)

    @keeps_unfinished
    def domain(self) -> DFA:
        """The words that have a translation, on the same states."""
        if "_domain" not in self.__dict__:
            rows = [[None if t == UNDEFINED else t for t in row] for row in self.transitions]
            final = [state for state, ending in enumerate(self.endings) if ending is not None]
            self._freeze(_domain=DFA(self.alphabet, rows, final, self.initial))
        domain: DFA = self.__dict__["_domain"]
        return domain

    # Normal forms

    @keeps_unfinished
    def onward(self) -> Self:
        """The same function, written as early as possible, without useless states."""
        sure = self._certain_outputs()
        if self.initial not in sure:
            width = len(self.alphabet)
            return self.from_packed(
                self.alphabet, self.packing, [[UNDEFINED] * width], [[""] * width], [None]
            )
        kept = [state for state in self.domain().reachable() if state in sure]
        number = {state: index for index, state in enumerate(kept)}
        writes, endings = [], []
        for state in kept:
            early, ending = len(sure[state]), self.endings[state]
            steps = zip(self.writes[state], self.transitions[state])
            writes.append([(word + sure[t])[early:] if t in sure else "" for word, t in steps])
            endings.append(None if ending is None else ending[early:])
        rows = [[number.get(t, UNDEFINED) for t in self.transitions[state]] for state in kept]
        opening = self.opening + sure[self.initial]
        return self.from_packed(self.alphabet, self.packing, rows, writes, endings, opening)

    def _certain_outputs(self) -> dict[int, str]:
        """For each state from which an input can end: what it writes first whatever follows."""
        entering: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for state, (row, words) in enumerate(zip(self.transitions, self.writes)):
            for target, word in zip(row, words):
                entering[target].append((state, word))
        sure = {state: ending for state, ending in enumerate(self.endings) if ending is not None}
        changed = list(sure)
        for target in changed:
            for state, word in entering[target]:
                offer, held = word + sure[target], sure.get(state)
                if held is None or not offer.startswith(held):
                    sure[state] = offer if held is None else held[: shared_length(held, offer)]
                    changed.append(state)
        return sure

    @keeps_unfinished
    def minimize(self) -> Self:
        """The smallest transducer of this function: onward, with states in breadth-first order."""
        early = self.onward()
        block = Refinement(early.transitions, list(zip(early.writes, early.endings))).block
        first: dict[int, int] = {}
        for state in range(len(early)):
            first.setdefault(block[state], state)
        number = {member: index for index, member in enumerate(first)}
        kept = first.values()
        return self.from_packed(
            self.alphabet,
            self.packing,
            [[number.get(block[t], UNDEFINED) for t in early.transitions[s]] for s in kept],
            [early.writes[state] for state in kept],
            [early.endings[state] for state in kept],
            early.opening,
        )

    # Comparing

    def shortest_difference(self, other: Transducer) -> Word | None:
        """A shortest word that is translated differently, or that only one domain has.

        The search runs both transducers and keeps their *lag*: what each has written beyond the
        common prefix. A continuation makes up for at most one lag, so two different lags at a
        pair of states are all that need following.
        """
        if not isinstance(other, Transducer):
            raise ModelError(f"cannot compare a Transducer with a {type(other).__name__}")
        inputs = common_alphabet(self, other)
        packing = Packing(self.packing.text and other.packing.text)
        left, right = self._recoded(inputs, packing), other._recoded(inputs, packing)
        start = (self.initial, other.initial)
        queue = [(start, cancel(left.opening, right.opening), 0, 0)]  # Then a parent and an input.
        lags = {start: [queue[0][1]]}
        for index, ((p, q), (ours, theirs), _, _) in enumerate(queue):
            a, b = left.endings[p], right.endings[q]
            if (a is None) != (b is None) or (a is not None and ours + a != f"{theirs}{b}"):
                return inputs.decode(word_to(queue, index))
            for code, pair in enumerate(zip(left.transitions[p], right.transitions[q])):
                lag = cancel(ours + left.writes[p][code], theirs + right.writes[q][code])
                seen = lags.setdefault(pair, [])
                if len(seen) < 2 and lag not in seen:
                    seen.append(lag)
                    queue.append((pair, lag, index, code))
        return None

    def _recoded(self, inputs: Alphabet, packing: Packing) -> Self:
        """The tables over other codes, with a last state that serves as `UNDEFINED`."""
        columns = self.alphabet.encode(inputs)

        def repack(word: str) -> str:
            return packing.pack(self.packing.unpack(word))

        return self.from_packed(
            inputs,
            packing,
            [*([row[c] for c in columns] for row in self.transitions), [UNDEFINED] * len(inputs)],
            [*([repack(row[c]) for c in columns] for row in self.writes), [""] * len(inputs)],
            [*(None if word is None else repack(word) for word in self.endings), None],
            repack(self.opening),
        )

    # Showing

    @keeps_unfinished
    def diagram(self, *, show_all: bool = False) -> Diagram:
        """Inputs that an edge copies to the output share one line, unless `show_all`."""
        if not show_all:
            check_size(len(self))
        names = show_distinctly(self.alphabet)
        nodes, edges = [], []
        for state, ending in enumerate(self.endings):
            final = [f"end / {self._shown(ending)}"] if ending else []
            nodes.append(Node(state, (f"s{state}", *final), accepting=ending is not None))
            leaving: dict[int, list[int]] = defaultdict(list)
            for code, target in enumerate(self.transitions[state]):
                if target != UNDEFINED:
                    leaving[target].append(code)
            for target, codes in leaving.items():
                lines = self._lines(state, codes, names, show_all)
                edges.append(Edge(state, target, lines, self.alphabet.decode(codes)))
        notes = (f"Every output starts with {self._shown(self.opening)}.",) if self.opening else ()
        return Diagram(tuple(nodes), tuple(edges), (self.initial,), notes)

    def _lines(
        self, state: int, codes: list[int], names: Sequence[str], show_all: bool
    ) -> tuple[tuple[str, str], ...]:
        words = self.writes[state]
        copied = {c for c in codes if self._copies(words[c], self.alphabet[c]) and not show_all}
        groups: dict[str | None, list[str]] = defaultdict(list)
        for code in codes:
            groups[None if code in copied and len(copied) > 2 else words[code]].append(names[code])
        return tuple(
            (", ".join(group), "(itself)" if word is None else self._shown(word))
            for word, group in groups.items()
        )

    def _copies(self, packed: str, symbol: Symbol) -> bool:
        return len(packed) == 1 and identity(self.packing.unpack(packed)[0]) == identity(symbol)

    def _shown(self, packed: str) -> str:
        word = self.packing.unpack(packed)
        return "ε" if not word else show(word) if self.packing.text else " ".join(map(show, word))
