"""Tests for functions whose answer reflects every step of a word, but is often undefined."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

from querist.automata.machines import DFA, UNDEFINED
from querist.automata.machines.separation import access_codes
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.queries.equivalence.base import Tester, Trial, random_word, shortest_words
from querist.queries.oracles.corrections import Completions

_SHORT_WORDS, _WALKS, _WALKS_PER_TRANSITION = 500, 1500, 20
"""The tests of each hypothesis at effort 1."""
_LONGEST_SHORT = 50
"""Over one input, the enumeration of short words ends at this length."""
_MEAN_LENGTHS = (2, 5, 20)
"""Each walk takes its mean length from these."""


@dataclass(frozen=True)
class GuidedWalks(Tester):
    """The shortest words, variations on the examples, and walks that keep to the known domain.

    A uniformly random word soon leaves a sparse domain, and then every model agrees about it. So
    a walk takes at most one step that the hypothesis does not have, and makes for an ending.
    """

    skeleton: Callable[[Any], DFA]
    """The states of a hypothesis, accepting the words that it has an answer for."""

    method = "guided walks"

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        dfa, rng = self.skeleton(hypothesis), trial.rng
        inputs = len(dfa.alphabet)
        if not inputs:
            return
        yield from islice(shortest_words(inputs), _SHORT_WORDS if inputs > 1 else _LONGEST_SHORT)
        walks = DomainWalks(dfa, rng)
        gaps = walks.gaps()
        known = [word for word in (*trial.examples, *trial.counterexamples) if word]
        for test in trial.repeats(_WALKS + _WALKS_PER_TRANSITION * len(dfa) * inputs):
            yield walks.vary(known) if known and test % 4 == 3 else walks.walk()
            yield from islice(gaps, 1)

    def passed(self, trial: Trial) -> None:
        if len({label for label in trial.gateway.tree.label if label}) == 1:
            note = "Every word had the same answer; if any has another, give one in examples."
            trial.establish(notes=(*trial.evidence.notes, note))


class DomainWalks:
    """Makes test words from the states of a partial DFA."""

    def __init__(self, dfa: DFA, rng: random.Random) -> None:
        self._rows, self._rng = dfa.transitions, rng
        self._inputs = range(len(dfa.alphabet))
        self._access = list(access_codes(dfa).items())
        self._defined = [[c for c, t in enumerate(row) if t != UNDEFINED] for row in self._rows]
        self._completions = Completions(dfa)
        self._onward: dict[int, list[int]] = {}

    def walk(self) -> Codes:
        rng = self._rng
        state, word = rng.choice(self._access)
        if rng.random() < 0.5:
            state, steps = self._defined_steps(state, 1)
            code = rng.choice(self._inputs)
            state, word = self._rows[state][code], (*word, *steps, code)
        if state == UNDEFINED:
            if rng.random() < 0.5:
                return word + random_word(rng, len(self._inputs), 0, rng.choice(_MEAN_LENGTHS))
            state = rng.choice(self._access)[0]
        state, steps = self._defined_steps(state, rng.choice(_MEAN_LENGTHS))
        return (*word, *steps, *(self._completions.of_state(state) or ()))

    def long_walk(self, length: int) -> Codes:
        """Uniform steps among those after which a word can still end."""
        rng, rows, ending = self._rng, self._rows, self._completions.of_state
        state, word = rng.choice(self._access)
        steps = [*word]
        for _ in range(length):
            if state not in self._onward:
                codes = self._defined[state]
                self._onward[state] = [c for c in codes if ending(rows[state][c]) is not None]
            if not self._onward[state]:
                break
            steps.append(rng.choice(self._onward[state]))
            state = rows[state][steps[-1]]
        return (*steps, *(ending(state) or ()))

    def _defined_steps(self, state: int, mean: float) -> tuple[int, list[int]]:
        rng, steps = self._rng, []
        # Few inputs in one word make runs and repetitions likely, even in a large alphabet.
        favourites = rng.choices(self._inputs, k=rng.randint(1, 3)) if rng.random() < 0.3 else ()
        for _ in range(int(rng.expovariate(1 / mean))):
            row = self._rows[state]
            choices = [code for code in favourites if row[code] >= 0] or self._defined[state]
            if choices:
                steps.append(rng.choice(choices))
                state = row[steps[-1]]
        return state, steps

    def gaps(self) -> Iterator[Codes]:
        """Each missing transition, then ever more unknown steps, then a way that some word ends.

        A state may stand for two, so it is entered by each of its transitions.
        """
        rows, entries = self._rows, {word: state for state, word in self._access}
        for state, word in self._access:
            entries |= {(*word, code): rows[state][code] for code in self._defined[state]}
        missing = [
            (*word, code)
            for word, state in entries.items()
            for code, target in enumerate(rows[state])
            if target == UNDEFINED
        ]
        endings = {self._completions.of_state(state) or () for state, _ in self._access}
        ordered = sorted(endings | {()}, key=lambda ending: (len(ending), ending))
        middles = takewhile(lambda m: len(m) < _LONGEST_SHORT, shortest_words(len(self._inputs)))
        for middle in middles if missing else ():
            yield from (word + middle + ending for ending in ordered for word in missing)

    def search(self) -> Iterator[Codes]:
        """Gaps, walks and the shortest words in turn. Nothing if no transition is missing."""
        short = shortest_words(len(self._inputs))
        for gap, word in zip(self.gaps(), short):
            yield from (gap, self.walk(), word)

    def vary(self, words: Sequence[Codes]) -> Codes:
        """The start of one known word, a few inputs, and the end of another."""
        rng = self._rng
        head, tail = rng.choice(words), rng.choice(words)
        start = rng.choice(self._access)[1] if rng.random() < 0.3 else ()
        middle = random_word(rng, len(self._inputs), 0, 0.7)
        return start + head[: rng.randint(0, len(head))] + middle + tail[rng.randrange(len(tail)) :]
