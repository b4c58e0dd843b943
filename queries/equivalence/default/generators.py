"""Ways to draw a test, each aimed at one way in which hypotheses are wrong."""

import math
from collections.abc import Iterator
from itertools import count, cycle, filterfalse, takewhile

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.queries.equivalence.base import Trial, geometric, random_word, shortest_words
from querist.queries.equivalence.default import constants, systematic
from querist.queries.equivalence.default.branches import branches
from querist.queries.equivalence.default.paths import Paths
from querist.queries.growth import final_repetition


class Generators:
    def __init__(self, machine: Machine, trial: Trial) -> None:
        self._machine = machine
        self._rng = trial.dice()
        self.paths = Paths(machine, self._rng)
        self._inputs = range(len(machine.alphabet))
        self._examples = trial.examples
        self._counterexamples = trial.counterexamples
        self._stepwise = trial.gateway.stepwise
        known = trial.gateway.tree.known
        self._short = filterfalse(known, shortest_words(len(self._inputs), 1))
        self._branches = filterfalse(known, branches(self.paths))
        self._keywords = filterfalse(known, self._all_keywords())
        self._pairs = self._all_pairs()

    def tests(self) -> Iterator[Codes]:
        """An endless mixture."""
        large = len(self._machine) * len(self._inputs) > constants.SMALL
        mixture = constants.STEP_MIX if self._stepwise or large else constants.WORD_MIX
        return (draw() for draw in cycle([getattr(self, kind) for kind in mixture.split()]))

    def series(self) -> list[Iterator[Codes]]:
        """Finite series that should each be run to its end, if that is affordable."""
        paths = self.paths
        state, word = next((e for e in paths.access[::-1] if e[0] not in paths.sinks), (0, ()))
        valid = [*self._examples, word + paths.completion(state)]
        return [
            systematic.variations(valid, len(self._inputs)),
            systematic.nestings(reversed(valid)),
            systematic.valid_paths(paths),
            systematic.repetitions(paths, self._stepwise),
        ]

    def all_short(self) -> Iterator[Codes]:
        """For a function, every word that is no longer than a short keyword."""
        inputs = len(self._inputs)
        longest = 0 if self._stepwise else constants.KEYWORD[inputs <= constants.FEW_INPUTS]
        return takewhile(lambda word: len(word) <= longest, shortest_words(inputs, 1))

    def branch(self) -> Codes:
        """The next path that the hypothesis may lack: finds optional parts and keywords."""
        return next(self._branches) if self.paths.sinks else self.short()

    def keyword(self) -> Codes:
        """The same with the inputs that have no role yet. One may be there only to be refused."""
        return next(self._keywords) if len(self.paths.unused) > 1 else self.branch()

    def one_level_deeper(self) -> Iterator[Codes]:
        """Repeat once more both the way to a deepest state and the way back from it.

        A stack has more states in breadth than could ever be learned. Following one repetition
        first shows that it grows without end, long before the breadth becomes the obstacle.
        """
        machine, paths = self._machine, self.paths
        there = max((word for _, word in paths.access[:-9:-1]), key=final_repetition)
        stretch = final_repetition(there).stretch
        if len(there) < 5:
            return
        before = machine.follow(there[: -len(stretch)], machine.initial)
        state = machine.follow(stretch, before)
        for back in dict.fromkeys([paths.completion(state), paths.separator(state, before)]):
            # A short way back is no sign of nesting: any large machine has long paths.
            if 2 * len(back) >= len(there):
                for longer in (
                    back[:1] + back,
                    back[:2] + back,
                    back + back[-1:],
                    back + back[-2:],
                ):
                    yield there + stretch + longer

    def short(self) -> Codes:
        """The next word never asked, shortest first: finds keywords that nothing hints at."""
        return next(self._short)

    def pair(self) -> Codes:
        """The next of all live transitions with any input after it: finds one hidden state."""
        return self._checked(next(self._pairs))

    def tour(self) -> Codes:
        """A long walk that avoids sinks: tests many transitions in a row with one query."""
        return self._checked(self.paths.walk(self._machine.initial, 2 + self._length(16)))

    def noise(self) -> Codes:
        """Random inputs, often from only a few: finds what needs length or a run of luck."""
        rng, paths = self._rng, self.paths
        kind = rng.randrange(3)
        if kind == 0:
            return random_word(rng, len(self._inputs), 1, 13)
        if kind == 1:
            few = [paths.any_input() for _ in range(2 + self._length(1))]
            return self._checked(self._somewhere() + tuple(rng.choices(few, k=self._length(10))))
        # The user had a reason for each input, so those without a role may spell a keyword.
        alike = max(paths.classes, key=lambda inputs: rng.random() * len(inputs))
        keyword = tuple(rng.sample(alike, min(len(alike), 2 + self._length(2))))
        return keyword if rng.random() < 0.5 else self._checked(self._somewhere() + keyword)

    def probe(self) -> Codes:
        """Reach a state, take a few steps, and check the state: finds a wrong transition."""
        word = self._somewhere()
        while True:
            word += tuple([self.paths.any_input() for _ in range(1 + self._length(0.7))])
            word = self._checked(word)
            # A live system shows every step, so one reset can serve several probes.
            if not self._stepwise or self._rng.random() < 0.25 or self._is_dead(word):
                return word

    def mutant(self) -> Codes:
        """A few edits to a word that is known to matter: finds its near misses."""
        rng, word = self._rng, self._seed()
        for _ in range(1 + self._length(0.7)):
            start = rng.randint(0, len(word))
            end = start + self._length(1)
            edit = rng.randrange(7)
            if edit == 0:
                word = word[:start] + word[end + 1 :]
            elif edit == 1:
                word = word[: end + 1] + word[start:]
            elif edit == 2:
                word = word[:start] + self._seed() + word[end:]
            elif edit == 3:
                other = self._seed()
                word = word[:start] + other[rng.randint(0, len(other)) :]
            elif edit == 4:  # Everywhere at once, as when a format allows another separator.
                old, new = word[start : start + 1], self.paths.any_input()
                word = tuple([new if code in old else code for code in word])
            else:  # Insert an input, or replace one.
                word = (*word[:start], self.paths.any_input(), *word[start + edit - 5 :])
        return self._checked(word) if rng.random() < 0.3 else word

    def pump(self) -> Codes:
        """Repeat a stretch many times: finds counters and limits on length."""
        rng, paths = self._rng, self.paths
        after: Codes = ()
        kind = rng.randrange(3)
        if kind == 0 and paths.loops:
            word = rng.choice(paths.loops)
            before, stretch = word[:-1], word[-1:]
        elif kind == 1:
            word = self._seed()
            start = rng.randint(0, len(word))
            before, stretch, after = word[:start], word[start:][: 1 + self._length(1)], word[start:]
        else:
            before = self._somewhere()
            stretch = tuple([paths.any_input() for _ in range(1 + self._length(0.4))])
        times = int(
            math.exp(rng.uniform(1, math.log(constants.LONGEST_PUMP / max(1, len(stretch)))))
        )
        return self._checked(before + stretch * times + after)

    def _all_keywords(self) -> Iterator[Codes]:
        yield from branches(self.paths, self.paths.unused)

    def _all_pairs(self) -> Iterator[Codes]:
        rng, width = self._rng, len(self._inputs)
        words = [word for word, _ in self.paths.live_transitions] or [()]
        rng.shuffle(words)
        shifts = rng.choices(self._inputs, k=len(words))
        for turn in count():
            for word, shift in zip(words, shifts):
                yield (*word, (shift + turn) % width)

    def _somewhere(self) -> Codes:
        """A word to a state. The nearest and the furthest states get more than their share."""
        rng, paths = self._rng, self.paths
        access, kind = paths.access, rng.random()
        if kind < 0.25:
            return access[-1 - self._length(2) % len(access)][1]
        if kind < 0.35:
            return access[self._length(1) % len(access)][1]
        state, word = rng.choice(access)
        return word + paths.walk(state, self._length(3)) if kind < 0.6 else word

    def _seed(self) -> Codes:
        """An example, a counterexample, or a word that the hypothesis takes to be valid."""
        rng, kind = self._rng, self._rng.random()
        if kind < 0.25 and self._examples:
            return rng.choice(self._examples)
        if kind < 0.5 and self._counterexamples:
            return self._counterexamples[-1 - self._length(3) % len(self._counterexamples)]
        word = self._somewhere()
        return word + self._ending(self._machine.follow(word, self._machine.initial))

    def _checked(self, word: Codes) -> Codes:
        """The word, and an ending that would show if it leads elsewhere than is thought."""
        rng, paths = self._rng, self.paths
        state = self._machine.follow(word, self._machine.initial)
        rival = rng.choice(paths.access)[0]
        if state in paths.sinks:
            kind = rng.random()
            if kind < 0.4 and word and (targets := paths.live_targets(word[-1])):
                rival = rng.choice(targets)  # Perhaps the last input does what it does elsewhere.
            elif kind < 0.85:  # Perhaps the fatal input does nothing, or what another does here.
                rival = paths.last_live(word)
                rival = self._machine.follow(paths.walk(rival, rng.choice((0, 1, 1))), rival)
            return word + self._ending(rival)
        # Where most words are fatal, only one that is not can show that an earlier step was.
        if rng.random() < (0.15 if paths.sinks and not self._stepwise else 0.5):
            return word + paths.separator(state, rival)
        return word + self._ending(state)

    def _ending(self, state: int) -> Codes:
        detour = self.paths.walk(state, self._length(3) if self._rng.random() < 0.5 else 0)
        return detour + self.paths.completion(self._machine.follow(detour, state))

    def _is_dead(self, word: Codes) -> bool:
        return self._machine.follow(word, self._machine.initial) in self.paths.sinks

    def _length(self, mean: float) -> int:
        return geometric(self._rng, mean)
