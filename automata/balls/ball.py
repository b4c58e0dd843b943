"""The words within a number of edits of one word."""

from __future__ import annotations

from collections.abc import Iterable

from querist.automata.balls.edits import Alignment
from querist.automata.drawing import Diagram, Edge, Node, check_size
from querist.automata.errors import ModelError
from querist.automata.graphs import tabulate
from querist.automata.machines import DFA
from querist.automata.model import Model, common_alphabet, keeps_unfinished
from querist.automata.symbols import Alphabet, Symbol, Word, identity, show, show_word

MAX_DFA_STATES = 50_000


class Ball(Model):
    """The words within an edit distance of a centre.

    Its states are those of its Levenshtein automaton: a position and a number of edits.
    """

    kind = "ball"
    compares_with_dfa = True

    centre: Word
    radius: int

    def __init__(self, alphabet: Iterable[Symbol], centre: Iterable[Symbol], radius: int) -> None:
        inputs = Alphabet(alphabet)
        if type(radius) is not int or not 0 <= radius < 10**9:
            raise ModelError(f"a radius is a whole number from 0 to below 1e9, not {radius!r:.40}")
        self._freeze(alphabet=inputs, centre=inputs.decode(inputs.encode(centre)), radius=radius)

    def __len__(self) -> int:
        return (len(self.centre) + 1) * (self.radius + 1)

    def _summary(self) -> str:
        return f"radius {self.radius} around {show_word(self.centre)}"

    def distance(self, word: Iterable[Symbol]) -> int:
        """The fewest edits that bring `word` into the ball."""
        return max(0, self._aligned(word).distance - self.radius)

    def accepts(self, word: Iterable[Symbol]) -> bool:
        return self.distance(word) == 0

    def answer(self, word: Iterable[Symbol]) -> bool:
        return self.accepts(word)

    def nearest(self, word: Iterable[Symbol]) -> Word:
        """One of the ball's words at the least edit distance from `word`."""
        return self.alphabet.decode(self._aligned(word).approach(self.radius))

    def _aligned(self, word: Iterable[Symbol]) -> Alignment:
        return Alignment(self.alphabet.encode(word), self.alphabet.encode(self.centre))

    @keeps_unfinished
    def to_dfa(self) -> DFA:
        """The minimal DFA. It grows exponentially with the radius."""
        centre, beyond = self.alphabet.encode(self.centre), self.radius + 1

        def successors(column: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
            for code in range(len(self.alphabet)):
                after = [min(column[0] + 1, beyond)]
                for symbol, diagonal, beside in zip(centre, column, column[1:]):
                    cheapest = min(diagonal + (symbol != code), beside + 1, after[-1] + 1)
                    after.append(min(cheapest, beyond))
                yield tuple(after)

        first = tuple([min(position, beyond) for position in range(len(centre) + 1)])
        columns, rows = tabulate(first, successors, MAX_DFA_STATES, "the ball's DFA")
        inside = [state for state, column in enumerate(columns) if column[-1] < beyond]
        return DFA(self.alphabet, rows, inside).minimize()

    def shortest_difference(self, other: Ball | DFA) -> Word | None:
        if not isinstance(other, Ball):
            return self.to_dfa().shortest_difference(other)
        common_alphabet(self, other)
        if self.radius == other.radius and identity(self.centre) == identity(other.centre):
            return None
        return self.to_dfa().shortest_difference(other.to_dfa())

    @keeps_unfinished
    def diagram(self, *, show_all: bool = False) -> Diagram:
        """The centre as a chain; with `show_all`, a copy of it for each number of edits."""
        width, layers = len(self.centre) + 1, self.radius + 1 if show_all else 1
        check_size(width * layers)
        nodes, edges = [], []
        for state in range(width * layers):
            edits, position = divmod(state, width)
            name = f"{position}, {edits}" if show_all else str(position)
            nodes.append(Node(state, (name,), accepting=position == width - 1))
            if position < width - 1:
                symbol = self.centre[position]
                edges.append(Edge(state, state + 1, (show(symbol),), (symbol,)))
            if edits < layers - 1:
                edges.append(Edge(state, state + width, ("any",), self.alphabet))
                if position < width - 1:
                    edges.append(Edge(state, state + width + 1, ("any, ε",), self.alphabet))
        note = f"Every word within edit distance {self.radius} of this one is accepted."
        return Diagram(tuple(nodes), tuple(edges), (0,), () if show_all else (note,))
