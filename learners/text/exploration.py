"""The words that the learner tries by itself, to find the transitions that it lacks.

A rejected word proves little, because a new transition shows only if the rest of the word suits
its target. So each test puts a *phrase* after a state, and ends as the state itself, one of its
successors or its module would. The kinds of test are ordered from the most fruitful to the least.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import chain, takewhile

from querist.automata.pushdown.paths import Edge, Paths, Place
from querist.automata.symbols import Codes
from querist.learners.text import constants
from querist.learners.text.hypothesis import Context, Hypothesis

_Test = tuple[Hashable, Context, Codes]
"""What is tested, which outlasts changes of the hypothesis; and the word, in two parts."""


class Exploration:
    """Remembers what was tested, and how much of each kind's allowance is left."""

    def __init__(self, hypothesis: Hypothesis, keywords: list[Codes]) -> None:
        self._hypothesis, self._keywords = hypothesis, keywords
        self._done: set[Hashable] = set()
        self._spent: Counter[str] = Counter()
        self._view = _View(hypothesis)
        self.surprises = 0
        """The counterexamples that exploration has missed."""

    def stages(self) -> list[Callable[[], Iterable[Codes]]]:
        return [
            lambda: self._new(self.view.steps()),
            lambda: self._new(self.view.returns()),
            lambda: self._new(self.view.two_steps(1)),
            lambda: self._new(self.view.phrases(constants.SIMILAR)),
            lambda: self._new(self.view.analogies(), "analogies"),
            lambda: self._new(self.view.kindred_characters()),
            lambda: self._new(self.view.keywords(self._keywords, 1)),
            lambda: self._new(self.view.keywords(self._keywords, None), "keywords"),
            lambda: self._new(self.view.characters(), "characters"),
            lambda: self._new(self.view.phrases(0), "phrases"),
            lambda: self._new(self.view.pairs(), "pairs"),
            lambda: self._new(self.view.two_steps(constants.SMALL_CLASS), "doubts", self.surprises),
            lambda: self._new(self.view.insertions(), "insertions", self.surprises),
        ]

    @property
    def view(self) -> "_View":
        if self._view.changes != self._hypothesis.changes:
            self._view = _View(self._hypothesis)
        return self._view

    def accepted_words(self) -> list[Codes]:
        """A short word through each state and transition. The other tests are cut from these."""
        return sorted(dict.fromkeys(self.view.accepted_words()), key=len)

    def _new(
        self, tests: Iterable[_Test], allowance: str | None = None, times: int = 1
    ) -> Iterator[Codes]:
        states, tree = self._hypothesis.states, self._hypothesis.tree
        for key, context, middle in tests:
            if key in self._done:
                continue
            word = context.around(middle)
            if allowance is not None and not tree.known(word):
                base, each = constants.ALLOWANCES[allowance]
                if self._spent[allowance] >= times * (base + each * len(states)):
                    return
                self._spent[allowance] += 1
            self._done.add(key)
            yield word


class _View:
    """The hypothesis as it was at one moment."""

    def __init__(self, hypothesis: Hypothesis) -> None:
        self.changes = hypothesis.changes
        self._separating = hypothesis.separating
        self._classes = classes = hypothesis.classes
        self._paths = paths = Paths(hypothesis.table)
        self._places = sorted(paths.contexts, key=lambda place: place.state) or [paths.start]
        self._access = {place: hypothesis.states[place.state].access for place in self._places}
        self._contexts = {p: Context(*map(classes.spell, c)) for p, c in paths.contexts.items()}
        self._leaving = defaultdict(list, paths.leaving)
        self._exits: dict[int | None, dict[Place, None]] = defaultdict(dict)
        self._exits[None] = dict.fromkeys(paths.finals)
        for edge in paths.edges:
            if edge.inner is not None:
                self._exits[edge.inner.entry][edge.inner] = None

    def accepted_words(self) -> Iterator[Codes]:
        for place, context in self._contexts.items():
            yield context.around(self._access[place])
        for edge in self._paths.edges:
            yield self._contexts[edge.target].around(self._access[edge.source] + self._spell(edge))

    def steps(self) -> Iterator[_Test]:
        """Every class after every state."""
        for place in self._places:
            for code in self._classes.representatives:
                yield from self._tests(place, (code,), self._ends[place][: constants.MOST_ENDS])
                yield from self._replacing(place, (code,), [1])

    def returns(self) -> Iterator[_Test]:
        """Every closing bracket after every call and every state that it may lead to."""
        nested = [(edge, edge.inner) for edge in self._paths.edges if edge.inner]
        closing = self._classes.spell(dict.fromkeys(edge.closing for edge, _ in nested))
        exits = dict.fromkeys(inner for _, inner in nested)
        for edge, entry in {(e.source, e.code): (e, inner.entry) for e, inner in nested}.values():
            source, opening = edge.source, self._classes.spell([edge.code])
            own = [e.target for e in self._leaving[source] if e.code == edge.code]
            others = [e.target for e, _ in nested if e.source.entry == source.entry]
            for place in (place for place in self._places if place.entry == entry):
                targets = dict.fromkeys(own + others if place in exits else own[:1])
                for last in closing:
                    yield from self._tests(source, (*opening, *self._access[place], last), targets)

    def two_steps(self, most: int) -> Iterator[_Test]:
        """Two transitions, and then what tells the target from the states that resemble it.

        As in the Wp method, this shows states that were wrongly merged. Of the second transitions
        between two states, only `most` are taken.
        """
        groups = self._groups
        ends = {
            place: dict.fromkeys([None, *self._separating(place.state)]) for place in self._places
        }
        for group in (group for targets in groups.values() for group in targets.values()):
            for first in group[: constants.SMALL_CLASS]:
                start = self._access[first.source] + self._spell(first)
                for second in (e for edges in groups[first.target].values() for e in edges[:most]):
                    word = start + self._spell(second)
                    for end in ends[second.target]:
                        key = word, end or second.target.state
                        yield key, end or self._contexts[second.target], word

    def insertions(self) -> Iterator[_Test]:
        """After each way into a state, two symbols that follow each other somewhere else."""
        firsts = [group[0] for targets in self._groups.values() for group in targets.values()]
        pairs = dict.fromkeys(
            (first.code, self._spell(first) + self._spell(group[0]))
            for first in firsts
            for group in self._groups[first.target].values()
        )
        for edge in sorted(firsts, key=lambda edge: len(self._groups[edge.target])):
            taken = {onward.code for onward in self._leaving[edge.target]}
            for phrase in (phrase for code, phrase in pairs if code not in taken):
                yield from self._tests(edge.source, self._spell(edge) + phrase, [edge.target])

    @cached_property
    def _groups(self) -> dict[Place, dict[Place, list[Edge]]]:
        """The edges by their source and their target."""
        groups: dict[Place, dict[Place, list[Edge]]] = {place: {} for place in self._places}
        for edge in self._paths.edges:
            groups[edge.source].setdefault(edge.target, []).append(edge)
        return groups

    def phrases(self, least: float) -> Iterator[_Test]:
        """What follows a symbol in one state, in the states that have no transition on it.

        Those come first that share the most symbols with that state, down to the share `least`.
        """
        ranked = []
        for (code, phrase), shapes in self._phrases.items():
            for shape, places in self._shapes.items():
                if code not in shape:
                    shared = max(_shared(shape | {code}, other) for other in shapes)
                    ranked += [(-shared, len(phrase), phrase, places)] * (shared >= least)
        ranked.sort(key=lambda each: each[:3])
        for ends in (slice(3),) if least else (slice(1), slice(None)):
            for _, _, phrase, places in ranked:
                for place in places:
                    yield from self._tests(place, phrase, self._ends[place][ends])

    def analogies(self) -> Iterator[_Test]:
        """After each transition, what follows its symbol in a similar state that has more ways on.

        The target may stand for two states, of which only the other has those transitions.
        """
        shape_of = {place: shape for shape, places in self._shapes.items() for place in places}
        entered = defaultdict(set)
        for edge in self._paths.edges:
            entered[edge.code].add(shape_of[edge.target])
        for edge in self._paths.edges:
            shape = shape_of[edge.target]
            richer = {s for s in entered[edge.code] if s - shape and _shared(shape, s) >= 0.25}
            for (code, phrase), shapes in self._phrases.items() if richer else ():
                if code not in shape and not richer.isdisjoint(shapes):
                    whole = self._spell(edge) + phrase
                    yield from self._tests(edge.source, whole, self._ends[edge.target][:2])

    @cached_property
    def _phrases(self) -> dict[tuple[int, Codes], set[frozenset[int]]]:
        """From a transition on to the module's end, or to where its state's other ones lead."""
        found = defaultdict(set)
        for shape, places in self._shapes.items():
            for place in places:
                edges = {(edge.target, edge.code): edge for edge in self._leaving[place][::-1]}
                targets = dict.fromkeys(target for target, _ in edges)
                for target in targets:
                    goals = self._exits[place.entry], {place, *targets} - {target}
                    rests = [()] if target == place else [self._way(target, g) for g in goals]
                    for edge in (edge for edge in edges.values() if edge.target == target):
                        for rest in rests:
                            if rest is not None:
                                found[edge.code, self._spell(edge) + rest].add(shape)
        return found

    @cached_property
    def _shapes(self) -> dict[frozenset[int], list[Place]]:
        """The states by the classes on which they have transitions."""
        found = defaultdict(list)
        for place in self._places:
            found[frozenset(edge.code for edge in self._leaving[place])].append(place)
        return found

    def keywords(self, keywords: list[Codes], states: int | None) -> Iterator[_Test]:
        """Each keyword in place of any beginning of the way on, most of all where ways part."""
        for place in sorted(self._places, key=lambda p: (p.state != 0, -self._ways(p)))[:states]:
            for keyword in keywords:
                yield from self._tests(place, keyword, [None])
                yield from self._replacing(place, keyword, range(constants.LONGEST_PHRASE))

    def pairs(self) -> Iterator[_Test]:
        """Any two classes, in place of none, one or two symbols."""
        symbols = self._classes.representatives
        for skipped in 2, 0, 1:
            for shape, places in self._shapes.items():
                for place in places:
                    for first in (code for i, code in enumerate(symbols) if i not in shape):
                        for second in symbols:
                            yield from self._replacing(place, (first, second), [skipped])

    def kindred_characters(self) -> Iterator[_Test]:
        """Each member of the small classes, such as the digits, which hide bounds and checks."""
        classes = self._classes
        small = [
            code
            for code in classes.samples
            if len(classes.sets[classes.of(code)]) <= constants.SMALL_CLASS
        ]
        return self._characters(small, self._places, constants.MOST_ENDS)

    def characters(self) -> Iterator[_Test]:
        """Each sample of each class: first the plain ones, and in one state of each shape."""
        samples, leading = self._classes.samples, [places[0] for places in self._shapes.values()]
        plain = [code for code in samples if code < 0x80]
        yield from self._characters(plain, leading, 1)
        yield from self._characters(samples, leading, 1)
        yield from self._characters(plain, self._places, None)
        yield from self._characters(samples, self._places, None)

    def _characters(
        self, codes: list[int], places: list[Place], most: int | None
    ) -> Iterator[_Test]:
        classes = self._classes
        codes = [code for code in codes if code not in classes.representatives]
        for place in places:
            targets = {edge.code: edge.target for edge in self._leaving[place]}
            ends = self._ends[place]
            likely = [*ends[2:], *ends[1::-1]][:most]
            for code in codes:
                target = targets.get(classes.of(code))
                yield from self._tests(place, (code,), [target] if target else likely)

    def _tests(self, place: Place, phrase: Codes, ends: Iterable[Place | None]) -> Iterator[_Test]:
        for end in ends:
            context = self._contexts[end] if end else self._last(place)
            yield (place.state, phrase, end and end.state), context, self._access[place] + phrase

    def _replacing(self, place: Place, phrase: Codes, lengths: Iterable[int]) -> Iterator[_Test]:
        """The phrase in place of so many symbols of the shortest way on, brackets or not."""
        before, after = self._contexts.get(place, Context((), ()))
        for length in takewhile(len(after).__ge__, lengths):
            context = Context(before, after[length:])
            yield (place.state, phrase, ~length), context, self._access[place] + phrase

    @cached_property
    def _ends(self) -> dict[Place, list[Place | None]]:
        """The module's end, the state itself, and its successors: those with distinct contexts."""
        found = {}
        for place in self._places:
            targets = Counter(edge.target for edge in self._leaving[place])
            ends: dict[Context, Place | None] = {self._last(place): None}
            own = [place] if place in self._contexts else []
            for end in chain(own, (target for target, _ in targets.most_common())):
                ends.setdefault(self._contexts[end], end)
            found[place] = list(ends.values())
        return found

    def _last(self, place: Place) -> Context:
        """The context in which the word after the entry of `place` is complete."""
        exits = self._exits[place.entry]
        return Context((), ()) if place.entry is None else self._contexts[next(iter(exits))]

    def _ways(self, place: Place) -> int:
        return len({edge.target for edge in self._leaving[place]})

    def _way(self, start: Place, goals: Container[Place]) -> Codes | None:
        """A short word from `start` to one of `goals`."""
        ways = self._paths.ways_from(start)
        short = takewhile(lambda way: len(way[1]) <= constants.LONGEST_PHRASE, ways)
        return next((self._classes.spell(word) for place, word in short if place in goals), None)

    def _spell(self, edge: Edge) -> Codes:
        inside = () if edge.inner is None else self._access[edge.inner]
        first, *last = self._classes.spell([edge.code, edge.closing] if edge.inner else [edge.code])
        return (first, *inside, *last)


def _shared(first: frozenset[int], second: frozenset[int]) -> float:
    return len(first & second) / len(first | second)
