"""Words that one pushdown automaton accepts and another rejects.

The first automaton runs with its own stack, and the second runs inside its states. Whenever the
first pushes, it also pushes what the second has pushed since. If both have the same brackets, or
one has none, that decides the question. If they push at different symbols, the top of the second's
stack stays in the state, which decides it when their brackets are a few symbols apart.
"""

from collections.abc import Hashable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from querist.automata.errors import LimitError
from querist.automata.pushdown.paths import Paths, Search
from querist.automata.pushdown.table import Call, Move, Pushdown, Return
from querist.automata.symbols import Codes

MAX_PLACES = 200_000
_MOST_KEPT, _MOST_HELD = 2, 8
"""Symbols of the second stack that stay in the state at a call, and that it may ever hold."""

_BOTTOM = "bottom"


class _Pair(NamedTuple):
    first: int
    second: int | None
    """None once the second automaton has rejected."""
    top: tuple[Hashable, ...] = ()


class _Outside:
    """Accepts what `first` does and `second` does not, except where it sets `incomplete`."""

    def __init__(self, first: Pushdown, second: Pushdown, kept: int) -> None:
        self._first, self._second, self._kept = first, second, kept
        self.initial = _Pair(first.initial, second.initial, (_BOTTOM,))
        self.incomplete = False

    def is_accepting(self, pair: _Pair) -> bool:
        agreed = pair.second in self._second.accepting and len(pair.top) == 1
        return pair.first in self._first.accepting and not agreed

    def moves(self, pair: _Pair) -> Mapping[int, Move]:
        moves: dict[int, Move] = {}
        for code, move in self._first.rows[pair.first].items():
            if type(move) is Return:
                moves[code] = Return(_Returns(self, pair, code, move))
            elif type(move) is not Call:
                if (after := self.follow(move, pair.second, pair.top, code)) is not None:
                    moves[code] = after
            elif (after := self.follow(move.target, pair.second, pair.top, code)) is not None:
                cut = max(0, len(after.top) - self._kept)
                saved = move.pushed, after.top[:cut]
                moves[code] = Call(after._replace(top=after.top[cut:]), saved)
        return moves

    def follow(
        self, first: int, second: int | None, top: tuple[Hashable, ...], code: int
    ) -> _Pair | None:
        """The pair after the second automaton has moved too."""
        move = None if second is None else self._second.rows[second].get(code)
        if (type(move) is Return and not top) or len(top) > _MOST_HELD:
            self.incomplete = True
            return None
        if type(move) is Call:
            move, top = move.target, (*top, move.pushed)
        elif type(move) is Return:
            move, top = move.targets.get(top[-1]), top[:-1]
        return _Pair(first, move, () if move is None else top)


class _Returns(dict[Any, _Pair]):
    """The targets of a return, worked out as the search asks for them."""

    def __init__(self, product: _Outside, pair: _Pair, code: int, move: Return) -> None:
        self._of = product, pair, code, move

    def get(self, pushed: Any, default: Any = None, /) -> Any:
        (product, pair, code, move), (popped, below) = self._of, pushed
        if popped not in move.targets:
            return default
        return product.follow(move.targets[popped], pair.second, below + pair.top, code)


def shortest_outside(first: Pushdown, second: Pushdown) -> Codes | None:
    """A shortest word that only `first` accepts. Both are trimmed, and have the same codes."""
    found: list[Codes] = []
    for kept in range(_MOST_KEPT + 1):
        search = Search(product := _Outside(first, second, kept))
        final = next(filter(search.is_final, islice(search.places(), MAX_PLACES)), None)
        found += [] if final is None else [search.words[final]]
        if not product.incomplete and len(search.words) < MAX_PLACES:
            break
    else:
        if not found:
            raise LimitError(
                "no difference was found, but the models' brackets differ too much to prove that "
                "there is none"
            )
    return min(found, key=len, default=None)


def shortest_difference(first: Pushdown, second: Pushdown) -> Codes | None:
    found, undecided = [], None
    for pair in (first, second), (second, first):
        try:
            found.append(shortest_outside(*pair))
        except LimitError as error:
            undecided = error
    words = [word for word in found if word is not None]
    if undecided is not None and not words:
        raise undecided
    return min(words, key=lambda word: (len(word), word), default=None)


def causes_outside(first: Pushdown, second: Pushdown) -> Iterator[tuple[Codes, Hashable]]:
    """Words that only `first` accepts: one for each state in which `second` comes to reject.

    Each comes with what it may share with others: the symbol at which `second` rejects.
    """
    product = _Outside(first, second, 0)
    if sum(1 for _ in islice(Search(product).places(), MAX_PLACES)) == MAX_PLACES:
        return
    paths, words = Paths(product), list[tuple[Codes, Hashable, Hashable]]()
    for place in paths.finals:
        if place.state.second is not None:
            words.append((paths.words[place], (place.state.second, None), place))
    for edge in paths.edges:
        if edge.source.state.second is not None and edge.target.state.second is None:
            last, goal = (edge.inner or edge.source).state, edge.target.state.first
            if last.second is None and edge.inner:
                continue  # It rejected inside the brackets, at an edge of its own.
            before, after = paths.contexts[edge.target]
            word = before + paths.words[edge.source] + paths.spell(edge) + after
            words.append((word, (last.second, goal), edge.closing if edge.inner else edge.code))
    causes = set()
    for word, cause, symbol in sorted(words, key=lambda each: (len(each[0]), each[0])):
        if cause not in causes:
            causes.add(cause)
            yield word, symbol
