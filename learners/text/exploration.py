"""The words that the learner tries by itself, to find the transitions and states that it lacks.

A rejected word proves little, because a new transition shows only if the rest of the word suits
its target. So each test puts a *phrase* after a state's access word, and completes it with an
ending that suits a state nearby. Phrases and endings are mostly cut from the hypothesis itself:
what a parser allows in one place, it tends to allow in similar places.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import islice

from querist.automata.pushdown.paths import Place
from querist.automata.symbols import Codes
from querist.learners.text import constants
from querist.learners.text.hypothesis import Hypothesis
from querist.learners.text.membership import encoded
from querist.learners.text.snapshot import Ending, Shape, Snapshot

_Tests = Iterator[tuple[Place, Codes, Iterable[Ending]]]


class Exploration:
    """Remembers what was tested, and how much of each allowance is spent."""

    def __init__(self, hypothesis: Hypothesis, keywords: list[Codes]) -> None:
        self._hypothesis, self._keywords = hypothesis, keywords
        self._done: set[Hashable] = set()
        self._spent: Counter[str] = Counter()
        self._snapshot = Snapshot(hypothesis)
        self.missed = 0
        """The counterexamples that it took a tester to find."""

    def accepted_words(self) -> list[Codes]:
        return self._now().accepted_words()

    def stages(self) -> list[Callable[[], Iterable[Codes]]]:
        """From the most fruitful to the least, with the names of their allowances."""
        kinds = [code for (code,) in encoded(self._hypothesis.classes.alphabet, constants.KINDS)]
        stages: list[tuple[Callable[[Snapshot], _Tests], str | None]] = [
            (_steps, None),
            (_returns, None),
            (partial(_two_steps, most=1), None),
            (partial(_phrases, least=constants.SIMILAR), None),
            (_analogies, "analogies"),
            (_small_classes, None),
            (partial(_keywords, keywords=self._keywords, states=1), None),
            (partial(_keywords, keywords=self._keywords, states=None), "keywords"),
            (_samples, "samples"),
            (partial(_phrases, least=0), "phrases"),
            (partial(_pairs, kinds=kinds), "pairs"),
            (_other_ways_in, "ways in"),
            (partial(_two_steps, most=constants.SMALL_CLASS), "two steps"),
            (_insertions, "insertions"),
        ]
        return [partial(self._new, *stage) for stage in stages]

    def _now(self) -> Snapshot:
        if self._snapshot.changes != self._hypothesis.changes:
            self._snapshot = Snapshot(self._hypothesis)
        return self._snapshot

    def _new(self, tests: Callable[[Snapshot], _Tests], allowance: str | None) -> Iterator[Codes]:
        now, done, known = self._now(), self._done, self._hypothesis.tree.known
        for place, phrase, endings in tests(now) if self._left(allowance) else ():
            for name, context in endings:
                if (key := (place.state, phrase, name)) not in done:
                    word = context.around(now.access[place] + phrase)
                    if allowance is not None and not known(word):
                        if not self._left(allowance):
                            return
                        self._spent[allowance] += 1
                    done.add(key)
                    yield word

    def _left(self, allowance: str | None) -> bool:
        if allowance is None:
            return True
        base, each = (constants.ALLOWANCES | constants.AFTER_A_MISS)[allowance]
        times = self.missed if allowance in constants.AFTER_A_MISS else 1
        return self._spent[allowance] < times * (base + each * len(self._hypothesis.states))


def _steps(now: Snapshot) -> _Tests:
    """Every class after every state."""
    for place in now.places:
        endings = [*now.endings[place][: constants.MOST_ENDINGS], *now.skipping(place, range(1, 2))]
        for code in now.classes.representatives:
            yield place, (code,), endings


def _returns(now: Snapshot) -> _Tests:
    """Every closing bracket after every call, in every state that the call may lead to."""
    nested = [(edge, edge.inner) for edge in now.edges if edge.inner]
    closing = now.classes.spell(dict.fromkeys(edge.closing for edge, _ in nested))
    entries = {(edge.source, edge.code): inner.entry for edge, inner in nested}
    for (source, code), entry in entries.items():
        own = [e.target for e, _ in nested if (e.source, e.code) == (source, code)]
        others = [e.target for e, _ in nested if e.source.entry == source.entry]
        endings = [now.own[target] for target in dict.fromkeys(own + others)]
        for place in (place for place in now.places if place.entry == entry):
            for last in closing:
                phrase = (*now.classes.spell([code]), *now.access[place], last)
                yield source, phrase, endings if place in now.exits[entry] else endings[:1]


def _two_steps(now: Snapshot, most: int) -> _Tests:
    """Two transitions, and then what tells the target from the states that resemble it.

    As in the Wp method, this shows states that were wrongly merged. Of the second transitions
    between two states, only `most` are taken.
    """
    endings = {
        place: [now.own[place], *(Ending(each, each) for each in now.separating(place.state))]
        for place in now.places
    }
    for source, groups in now.groups.items():
        for first in (edge for group in groups.values() for edge in group[: constants.SMALL_CLASS]):
            for target, group in now.groups[first.target].items():
                for second in group[:most]:
                    yield source, now.spell(first) + now.spell(second), endings[target]


def _phrases(now: Snapshot, least: float) -> _Tests:
    """What follows a symbol in one state, in the states that have no transition on it.

    Those come first that share the most symbols with that state, down to the share `least`.
    """
    ranked = []
    for (code, phrase), shapes in now.phrases.items():
        for shape, places in now.by_shape.items():
            if code not in shape:
                shared = max(_shared(shape | {code}, other) for other in shapes)
                ranked += [(-shared, len(phrase), phrase, places)] * (shared >= least)
    ranked.sort(key=lambda each: each[:3])
    for most in (3,) if least else (1, None):
        for _, _, phrase, places in ranked:
            for place in places:
                yield place, phrase, now.endings[place][:most]


def _analogies(now: Snapshot) -> _Tests:
    """After each transition, what follows its symbol in a similar state that has more ways on.

    The target may stand for two states, of which only the other has those transitions.
    """
    entered = defaultdict(set)
    for edge in now.edges:
        entered[edge.code].add(now.shape[edge.target])
    for edge in now.edges:
        shape = now.shape[edge.target]
        richer = {
            s for s in entered[edge.code] if s - shape and _shared(shape, s) >= constants.AKIN
        }
        for (code, phrase), shapes in now.phrases.items() if richer else ():
            if code not in shape and not richer.isdisjoint(shapes):
                yield edge.source, now.spell(edge) + phrase, now.endings[edge.target][:2]


def _insertions(now: Snapshot) -> _Tests:
    """After each way into a state, two symbols that follow each other somewhere else."""
    firsts = [group[0] for groups in now.groups.values() for group in groups.values()]
    pairs = dict.fromkeys(
        (first.code, now.spell(first) + now.spell(group[0]))
        for first in firsts
        for group in now.groups[first.target].values()
    )
    for edge in sorted(firsts, key=lambda edge: len(now.groups[edge.target])):
        for code, phrase in pairs:
            if code not in now.shape[edge.target]:
                yield edge.source, now.spell(edge) + phrase, [now.own[edge.target]]


def _keywords(now: Snapshot, keywords: list[Codes], states: int | None) -> _Tests:
    """Each keyword as the end, in one state of each shape. Then in place of any beginning of the
    way on: at the start, then where ways part."""
    for place, *_ in islice(now.by_shape.values(), states):
        yield from ((place, keyword, [now.last(place)]) for keyword in keywords)
    for place in sorted(now.places, key=lambda p: (p.state != 0, -len(now.groups[p])))[:states]:
        endings = [now.last(place), *now.skipping(place, range(constants.LONGEST_PHRASE))]
        for keyword in keywords:
            yield place, keyword, endings


def _pairs(now: Snapshot, kinds: list[int]) -> _Tests:
    """Any two classes or `kinds` of character, in place of two symbols, of none and of one."""
    symbols = [*dict.fromkeys([*now.classes.representatives, *kinds])]
    for length in 2, 0, 1:
        for place in now.places:
            endings = list(now.skipping(place, range(length, length + 1)))
            for first in (c for c in symbols if now.classes.of(c) not in now.shape[place]):
                for second in symbols:
                    yield place, (first, second), endings


def _other_ways_in(now: Snapshot) -> _Tests:
    """Each unused ASCII character after each further way into a state, which may stand for two."""
    used = frozenset().union(*now.by_shape)
    unused = [c for c in now.classes.samples if 0x20 <= c < 0x7F and now.classes.of(c) not in used]
    for source, groups in now.groups.items():
        for target, (edge, *_) in groups.items():
            if target != source and now.access[source] + now.spell(edge) != now.access[target]:
                yield from ((source, (*now.spell(edge), c), [now.own[target]]) for c in unused)


def _small_classes(now: Snapshot) -> _Tests:
    """Each member of the small classes, such as the digits, which hide bounds and checks."""
    classes = now.classes
    small = [
        c for c in classes.samples if len(classes.sets[classes.of(c)]) <= constants.SMALL_CLASS
    ]
    return _members(now, small, now.places, constants.MOST_ENDINGS)


def _samples(now: Snapshot) -> _Tests:
    """Each sample of each class: first those of ASCII, and first in one state of each shape."""
    samples, leading = now.classes.samples, [places[0] for places in now.by_shape.values()]
    plain = [code for code in samples if code < 0x80]
    yield from _members(now, plain, leading, 1)
    yield from _members(now, plain, leading[:1], None)
    yield from _members(now, samples, leading, 1)
    yield from _members(now, plain, leading, None)
    yield from _members(now, plain, now.places, None)
    yield from _members(now, samples, now.places, None)


def _members(now: Snapshot, codes: list[int], places: list[Place], most: int | None) -> _Tests:
    classes = now.classes
    codes = [code for code in codes if code not in classes.representatives]
    for place in places:
        targets = {e.code: e.target for group in now.groups[place].values() for e in group}
        last, own, *others = now.endings[place]
        likely = [*others[:1], own, last, *others[1:]][:most]
        for code in codes:
            target = targets.get(classes.of(code))
            yield place, (code,), [now.own[target]] if target else likely


def _shared(first: Shape, second: Shape) -> float:
    return len(first & second) / len(first | second)
