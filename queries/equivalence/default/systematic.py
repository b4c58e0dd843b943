"""Series of tests that go through every case of one kind of mistake, the likeliest first."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, groupby, zip_longest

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


def nestings(words: Iterable[Codes]) -> Iterator[Codes]:
    """Each word inside itself, also in place of one input: finds nesting that has no bound."""
    for word in words:
        if len(word) <= constants.LONGEST_VARIED:
            for at in sorted(range(1, len(word)), key=lambda at: abs(2 * at - len(word))):
                yield from (word[:at] + word + word[at + cut :] for cut in (0, 1))


def variations(words: Iterable[Codes], inputs: int) -> Iterator[Codes]:
    """Changes to a whole word at once: finds other separators or none, and counts that agree."""
    for word in words:
        if len(word) <= constants.LONGEST_VARIED:
            yield tuple(chain.from_iterable((code, *run) for code, run in groupby(word)))
            for old in (code for code, uses in Counter(word).items() if uses > 1):
                for new in [(), *zip(range(inputs))]:
                    yield tuple(chain.from_iterable(new if c == old else (c,) for c in word))
