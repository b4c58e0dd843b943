"""The graph of a pushdown automaton's balanced words, and the shortest words through it.

A *place* is a state together with the state that the innermost open call entered. An edge between
places reads one symbol, or a whole bracketed part. This graph is finite, though the stack is not,
and it is the automaton's grammar: trimming, generating and comparing all work on it.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from querist.automata.pushdown.table import Automaton, Call, Return, State
from querist.automata.symbols import Codes


class Place(NamedTuple):
    entry: State | None
    """None outside all brackets."""
    state: State


class Edge(NamedTuple):
    source: Place
    code: int
    target: Place
    inner: Place | None = None
    """For a bracketed part, which `code` opens: the place where its content ends."""
    closing: int = -1


class Search:
    """Finds the places that words reach, those with shorter words first (Knuth's algorithm)."""

    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton
        self.start = Place(None, automaton.initial)
        self.words: dict[Place, Codes] = {}
        """A shortest balanced word from each place's entry to the place."""
        self.edges: list[Edge] = []

    def spell(self, edge: Edge) -> Codes:
        if edge.inner is None:
            return (edge.code,)
        return (edge.code, *self.words[edge.inner], edge.closing)

    def is_final(self, place: Place) -> bool:
        return place.entry is None and self.automaton.is_accepting(place.state)

    def places(self) -> Iterator[Place]:
        words, tick = self.words, count()
        queue: list[tuple[int, Codes, int, Place]] = [(0, (), next(tick), self.start)]
        calls: dict[State, list[tuple[Place, int, Call]]] = defaultdict(list)
        returns: dict[State, list[tuple[Place, int, Return]]] = defaultdict(list)

        def add(edge: Edge) -> None:
            self.edges.append(edge)
            if edge.target not in words:
                word = words[edge.source] + self.spell(edge)
                heappush(queue, (len(word), word, next(tick), edge.target))

        def match(opening: tuple[Place, int, Call], closing: tuple[Place, int, Return]) -> None:
            (source, code, call), (inner, last, move) = opening, closing
            if (target := move.targets.get(call.pushed)) is not None:
                add(Edge(source, code, Place(source.entry, target), inner, last))

        while queue:
            _, word, _, place = heappop(queue)
            if place in words:
                continue
            words[place] = word
            yield place
            for code, move in self.automaton.moves(place.state).items():
                if type(move) is Call:
                    heappush(queue, (0, (), next(tick), Place(move.target, move.target)))
                    calls[move.target].append((place, code, move))
                    for closing in returns[move.target]:
                        match((place, code, move), closing)
                elif type(move) is Return:
                    returns[place.entry].append((place, code, move))
                    for opening in calls[place.entry]:
                        match(opening, (place, code, move))
                else:
                    add(Edge(place, code, Place(place.entry, move)))


class Paths(Search):
    """The places and edges that lie on accepted words."""

    def __init__(self, automaton: Automaton) -> None:
        super().__init__(automaton)
        self.finals = [place for place in self.places() if self.is_final(place)]
        self.entering: dict[Place, list[Edge]] = defaultdict(list)
        for edge in self.edges:
            self.entering[edge.target].append(edge)
        self.contexts = self._contexts()
        """For each place, the shortest words to put before and after its word to be accepted."""
        self.edges = [edge for edge in self.edges if edge.target in self.contexts]

    @cached_property
    def leaving(self) -> dict[Place, list[Edge]]:
        found: dict[Place, list[Edge]] = {place: [] for place in self.contexts}
        for edge in self.edges:
            found[edge.source].append(edge)
        return found

    def around(self, place: Place) -> tuple[Codes, Codes]:
        """A shortest accepted word through `place`, cut there."""
        before, after = self.contexts[place]
        return before + self.words[place], after

    def ways_from(self, start: Place) -> Iterator[tuple[Place, Codes]]:
        """The places that balanced words lead to from `start`, by the fewest edges."""
        words: dict[Place, Codes] = {start: ()}
        for place in (queue := [start]):
            yield place, words[place]
            for edge in self.leaving[place]:
                if edge.target not in words:
                    words[edge.target] = words[place] + self.spell(edge)
                    queue.append(edge.target)

    def _contexts(self) -> dict[Place, tuple[Codes, Codes]]:
        found: dict[Place, tuple[Codes, Codes]] = {}
        queue: list[tuple[int, Codes, Codes, int, Place]] = []
        tick = count()

        def offer(place: Place, before: Codes, after: Codes) -> None:
            if place not in found:
                heappush(queue, (len(before) + len(after), before, after, next(tick), place))

        for place in self.finals:
            offer(place, (), ())
        while queue:
            _, before, after, _, place = heappop(queue)
            if place in found:
                continue
            found[place] = before, after
            for edge in self.entering[place]:
                offer(edge.source, before, self.spell(edge) + after)
                if edge.inner is not None:
                    opened = (*before, *self.words[edge.source], edge.code)
                    offer(edge.inner, opened, (edge.closing, *after))
        return found
