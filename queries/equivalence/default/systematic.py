"""Series of tests that go through every case of one kind of mistake, the likeliest first."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, groupby, takewhile, zip_longest

from querist.automata.symbols import Codes
from querist.queries.equivalence.default import constants
from querist.queries.equivalence.default.paths import Paths


def repetitions(paths: Paths, stepwise: bool) -> Iterator[Codes]:
    """Each input many times in each state, then each way on: finds lock-outs and limits.

    Transitions with the same input and output take turns, so that each kind comes early.
    """
    machine = paths.machine
    kinds: dict[Hashable, list[tuple[Codes, int]]] = defaultdict(list)
    for state, word in paths.access:
        for code, target in enumerate(machine.transitions[state]):
            if target not in paths.sinks or len(machine) == 1:
                kinds[code, *machine.trace((code,), state)].append((word, code))
    for word, code in filter(None, chain.from_iterable(zip_longest(*kinds.values()))):
        word += (code,) * constants.REPEATS
        state = machine.follow(word, machine.initial)
        if state in paths.sinks and len(machine) > 1:
            continue
        row = machine.transitions[state]
        stay = tuple([code for code, target in enumerate(row) if target == state and stepwise])
        yield word + stay + paths.completion(state)
        for code, *_ in paths.moves(state):
            if row[code] != state:
                ending = paths.completion(row[code]) or paths.separator(row[code], state)
                yield (*word, code, *ending)


def valid_paths(paths: Paths) -> Iterator[Codes]:
    """Each two, then three, transitions in a row that avoid the sink: finds rules too lenient."""
    machine, shortest = paths.machine, {word for _, word in paths.access}
    words = [word for word, _ in paths.live_transitions if paths.sinks and word not in shortest]
    for _ in range(2):
        shorter, words = words, []
        for word in shorter:
            state = machine.follow(word, machine.initial)
            for code, target in enumerate(machine.transitions[state]):
                if target not in paths.sinks:
                    # A loop is tried by random walks, and would crowd out the rest.
                    words += [(*word, code)] * (target != state)
                    yield (*word, code, *paths.completion(target))


def variations(words: Iterable[Codes], inputs: int) -> Iterator[Codes]:
    """Changes to a whole word at once: finds another separator, and counts that must agree."""
    for word in words:
        if len(word) <= constants.LONGEST_VARIED:
            yield tuple(chain.from_iterable((code, *run) for code, run in groupby(word)))
            for old in (code for code, uses in Counter(word).items() if uses > 1):
                for new in range(inputs):
                    yield tuple([new if code == old else code for code in word])


def branches(paths: Paths) -> Iterator[Codes]:
    """Take any inputs, and then end as from some state: finds optional parts and keywords."""
    places, source = _places(paths), _middles(paths)
    middles = [next(source)]
    # Both lists descend in probability, so their products can be merged by a heap.
    queue = [(-places[0][0] * middles[0][0], 0, 0)]
    while True:
        _, place, middle = heapq.heappop(queue)
        if middle + 1 == len(middles):
            middles.append(next(source))
        following = [(place, middle + 1)] + [(place + 1, 0)] * (not middle)
        for i, j in following:
            if i < len(places):
                heapq.heappush(queue, (-places[i][0] * middles[j][0], i, j))
        _, before, after = places[place]
        yield before + middles[middle][1] + after


def _places(paths: Paths) -> list[tuple[float, Codes, Codes]]:
    """What may come before and after an unknown branch, with how likely that is."""
    live = [(s, word) for s, word in paths.access if s not in paths.sinks] or paths.access[:1]
    endings = {state: paths.completion(state) for state, _ in live}
    final = [state for state, ending in endings.items() if not ending]
    others = [*dict.fromkeys(endings.values())][: constants.MOST_ENDINGS]
    places = []
    for state, word in live:
        chance = 2 / len(live) + (not word) + (state in final) / max(1, len(final))
        after = defaultdict[Codes, float](float, dict.fromkeys(others, 1 / len(others)))
        after[endings[state]] += 1
        after[endings[state][1:]] += 0.7
        after[()] += 0.7
        places += [(chance * share, word, ending) for ending, share in after.items()]
    return sorted(places, reverse=True)


def _middles(paths: Paths) -> Iterator[tuple[float, Codes]]:
    """All words in descending probability. The user had a reason to list each input, so one that
    has no role yet is likely, once."""
    inputs = range(len(paths.machine.alphabet))
    unused = paths.unused
    queue: list[tuple[float, Codes]] = [(-1.0, ())]
    while True:
        chance, word = heapq.heappop(queue)
        if word:
            yield -chance, word
        weights = [constants.UNUSED_WEIGHT if c in unused and c not in word else 1 for c in inputs]
        if word:
            run = sum(1 for _ in takewhile(word[-1].__eq__, reversed(word[-3:])))
            weights[word[-1]] = constants.REPEAT_WEIGHT**run
        scale = chance * constants.CONTINUES / sum(weights)
        for code, weight in enumerate(weights):
            heapq.heappush(queue, (scale * weight, (*word, code)))
