"""Random accepted words that pass through a chosen place or edge."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from querist.automata.pushdown.paths import Edge, Paths, Place
from querist.automata.symbols import Codes

_Options = dict[Place, list[list[Edge]]]


class Sampler:
    """Walks outwards from a place at random for some steps, and then takes the shortest way.

    A step first chooses where to go and then by which symbol, so that a loop on most of the
    alphabet does not hide the other ways on. Edges in `unused` are taken first.
    """

    def __init__(self, paths: Paths, rng: random.Random) -> None:
        self._paths, self._rng = paths, rng
        self.unused: set[Edge] = set()
        edges = paths.edges
        self._backwards = _grouped(
            ((e.target, e) for e in edges), lambda e: (e.source, not e.inner)
        )
        onwards = ((place, e) for e in edges for place in (e.source, e.inner) if place)
        self._onwards = _grouped(onwards, lambda e: (e.target, not e.inner))

    def around(self, place: Place, steps: int) -> tuple[Codes, Codes]:
        """An accepted word through `place`, cut there."""
        before, after = self._context(place, steps)
        return before + self._word_to(place, steps), after

    def through(self, edge: Edge, steps: int) -> Codes:
        self.unused.discard(edge)
        before, after = self._context(edge.target, steps)
        return before + self._word_to(edge.source, steps) + self._spell(edge, steps) + after

    def loops(self) -> Iterator[tuple[Codes, Codes, Codes]]:
        """For each two places with an edge on a loop: a start, that loop, and an ending."""
        paths = self._paths
        for place in paths.contexts:
            ways, (before, after) = dict(paths.ways_from(place)), paths.around(place)
            for source, edge in {edge.source: edge for edge in paths.entering[place]}.items():
                if source in ways:
                    yield before, ways[source] + paths.spell(edge), after

    def deep(self, place: Place, depth: int) -> tuple[Codes, Codes]:
        """Like `around`, but inside as many as `depth` brackets."""
        paths, before, after = self._paths, self._paths.words[place], Codes()
        for _ in range(depth):
            rest = dict(paths.ways_from(place))
            ways = [e for e in paths.edges if e.inner in rest and e.source.entry is not None]
            if not ways:
                break
            edge = self._rng.choice(ways)
            before = (*paths.words[edge.source], edge.code, *before)
            after, place = (*after, *rest[edge.inner or place], edge.closing), edge.target
        outer_before, outer_after = paths.contexts[place]
        return outer_before + before, after + outer_after

    def _word_to(self, place: Place, steps: int) -> Codes:
        parts = []
        while (edge := self._step(self._backwards, place, steps)) is not None:
            if not self._paths.words[place] and self._may_stop(edge):
                break
            steps = self._spend(edge, steps)
            parts.append(self._spell(edge, steps // 3))
            place = edge.source
        return self._paths.words[place] + tuple([c for part in reversed(parts) for c in part])

    def _context(self, place: Place, steps: int) -> tuple[Codes, Codes]:
        before: Codes = ()
        after: Codes = ()
        while (edge := self._step(self._onwards, place, steps)) is not None:
            if self._paths.is_final(place) and self._may_stop(edge):
                break
            steps = self._spend(edge, steps)
            if edge.inner == place and (edge.source != place or self._rng.random() < 0.5):
                before = (*self._word_to(edge.source, steps // 3), edge.code, *before)
                after += (edge.closing,)
            else:
                after += self._spell(edge, steps // 3)
            place = edge.target
        outer_before, outer_after = self._paths.contexts[place]
        return outer_before + before, after + outer_after

    def _spell(self, edge: Edge, steps: int) -> Codes:
        if edge.inner is None:
            return (edge.code,)
        return (edge.code, *self._word_to(edge.inner, steps), edge.closing)

    def _step(self, options: _Options, place: Place, steps: int) -> Edge | None:
        if steps <= 0 or place not in options:
            return None
        choose = self._rng.choice
        fresh = self.unused and [e for group in options[place] for e in group if e in self.unused]
        return choose(fresh or choose(options[place]))

    def _may_stop(self, edge: Edge) -> bool:
        return edge not in self.unused and self._rng.random() < 0.25

    def _spend(self, edge: Edge, steps: int) -> int:
        if edge in self.unused:
            self.unused.remove(edge)
            return steps - (self._rng.random() < 0.5)
        return steps - 1


def _grouped(edges: Iterable[tuple[Place, Edge]], way: Callable[[Edge], Hashable]) -> _Options:
    groups: dict[Place, dict[Hashable, list[Edge]]] = defaultdict(lambda: defaultdict(list))
    for place, edge in edges:
        groups[place][way(edge)].append(edge)
    return {place: list(ways.values()) for place, ways in groups.items()}
