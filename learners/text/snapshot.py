"""The hypothesis at one moment, with the words and the likenesses that tests are made from."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from querist.automata.pushdown.paths import Edge, Paths, Place
from querist.automata.symbols import Codes
from querist.learners.text.constants import LONGEST_PHRASE
from querist.learners.text.hypothesis import Context, Hypothesis

Shape = frozenset[int]
"""The classes on which a state has transitions."""


class Ending(NamedTuple):
    """A way to complete a test."""

    name: Hashable
    """It stays the same when the hypothesis finds a shorter context for the same purpose."""
    context: Context


class Snapshot:
    def __init__(self, hypothesis: Hypothesis) -> None:
        self.changes, self.classes = hypothesis.changes, hypothesis.classes
        self.separating = hypothesis.separating
        self._paths = paths = Paths(hypothesis.table)
        self.edges = paths.edges
        self.places = sorted(paths.contexts, key=lambda place: place.state) or [paths.start]
        self.access = {place: hypothesis.states[place.state].access for place in self.places}
        self.own = {
            place: Ending(place.state, Context(*map(self.classes.spell, halves)))
            for place, halves in (paths.contexts or {paths.start: ((), ())}).items()
        }
        """The shortest context that accepts each state."""
        self.groups: dict[Place, dict[Place, list[Edge]]] = {place: {} for place in self.places}
        """The edges by their source and their target."""
        self.exits: dict[int | None, dict[Place, None]] = defaultdict(dict)
        """For each module's entry, the places where a word or a bracket may end."""
        self.exits[None] = dict.fromkeys(paths.finals or self.places)
        for edge in self.edges:
            self.groups[edge.source].setdefault(edge.target, []).append(edge)
            if edge.inner is not None:
                self.exits[edge.inner.entry][edge.inner] = None
        self.shape = {
            place: frozenset(edge.code for group in groups.values() for edge in group)
            for place, groups in self.groups.items()
        }
        self.by_shape: dict[Shape, list[Place]] = defaultdict(list)
        for place, shape in self.shape.items():
            self.by_shape[shape].append(place)

    def spell(self, edge: Edge) -> Codes:
        symbols = self.classes.representatives
        if edge.inner is None:
            return (symbols[edge.code],)
        return (symbols[edge.code], *self.access[edge.inner], symbols[edge.closing])

    def accepted_words(self) -> list[Codes]:
        """A short word through each state and transition. The tests are cut from these."""
        words = [self.own[place].context.around(self.access[place]) for place in self.places]
        for edge in self.edges:
            words.append(
                self.own[edge.target].context.around(self.access[edge.source] + self.spell(edge))
            )
        return sorted(dict.fromkeys(words), key=len)

    def last(self, place: Place) -> Ending:
        """The ending in which nothing more comes before the word or the bracket ends."""
        return Ending(None, self.own[next(iter(self.exits[place.entry]))].context)

    @cached_property
    def endings(self) -> dict[Place, list[Ending]]:
        """What may well follow a new symbol. The first two are `last` and the state's own."""
        return {place: _distinct(list(self._endings(place))) for place in self.places}

    def _endings(self, place: Place) -> Iterator[Ending]:
        yield self.last(place)
        yield self.own[place]
        groups = sorted(self.groups[place].values(), key=len, reverse=True)
        yield from (self.own[group[0].target] for group in groups)  # In place of a symbol.
        for edge, *_ in groups:  # Before a symbol.
            before, after = self.own[edge.target].context
            yield Ending(("before", edge.code), Context(before, self.spell(edge) + after))
        yield self.own[Place(place.entry, place.entry or 0)]  # Between two items of a list.

    def skipping(self, place: Place, lengths: range) -> Iterator[Ending]:
        """The state's own ending without its first symbols, which may be brackets."""
        before, after = self.own[place].context
        for length in takewhile(len(after).__ge__, lengths):
            yield Ending(("skipping", length), Context(before, after[length:]))

    @cached_property
    def phrases(self) -> dict[tuple[int, Codes], set[Shape]]:
        """From a transition on to an exit, or to where another transition of its state leads.

        Each phrase comes with its first class, and with the shapes of the states that have it.
        """
        found = defaultdict(set)
        for place, groups in self.groups.items():
            for target, edges in groups.items():
                goals = self.exits[place.entry], {place, *groups} - {target}
                rests = [()] if target == place else [self._way(target, each) for each in goals]
                for edge in {edge.code: edge for edge in reversed(edges)}.values():
                    for rest in (rest for rest in rests if rest is not None):
                        found[edge.code, self.spell(edge) + rest].add(self.shape[place])
        return found

    def _way(self, start: Place, goals: Container[Place]) -> Codes | None:
        short = takewhile(lambda way: len(way[1]) <= LONGEST_PHRASE, self._paths.ways_from(start))
        return next((self.classes.spell(word) for place, word in short if place in goals), None)


def _distinct(endings: list[Ending]) -> list[Ending]:
    firsts = {ending.context: ending for ending in reversed(endings)}
    return [
        *endings[:2],
        *(e for e in endings[2:] if firsts[e.context] is e and e not in endings[:2]),
    ]
