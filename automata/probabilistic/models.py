"""Weighted automata, and probabilistic ones: those whose weights are a distribution over words."""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate

from querist.automata.errors import ModelError, UsageError
from querist.automata.graphs import tabulate
from querist.automata.machines import DFA, UNDEFINED
from querist.automata.model import common_alphabet, keeps_unfinished
from querist.automata.probabilistic.comparison import first_difference
from querist.automata.probabilistic.mass import Masses, explore, useful_states
from querist.automata.probabilistic.weighted import WeightTables
from querist.automata.symbols import ACCEPT, Symbol, Word

END = None
"""Stands for the end of the word in a distribution over next symbols."""

MAX_SUBSETS = 50_000
_SLACK = 1e-6  # How far from 1 a sum may be: enough for probabilities that were printed.


class EmptyLanguageError(ModelError):
    """A word was to be drawn from a language that has none, or none that is possible."""


class WeightedAutomaton(WeightTables):
    """An automaton that gives each word a weight.

    Its weights are any real numbers, so they need not make a distribution.
    """

    kind = "weighted"

    def shortest_difference(self, other: WeightedAutomaton) -> Word | None:
        """A shortest word whose two weights are not `close`."""
        if not isinstance(other, WeightedAutomaton):
            kinds = f"a {type(self).__name__} with a {type(other).__name__}"
            raise ModelError(f"cannot compare {kinds}")
        return first_difference(self, other)

    @keeps_unfinished
    def normalized(self) -> PFA:
        """The PFA whose probabilities are proportional to these weights, none of them negative."""
        if self.is_signed:
            raise ModelError("the automaton has negative weights, so scaling cannot make it a PFA")
        return PFA.from_moves(self.alphabet, *Masses(self.start, self.moves, self.final).pushed())


class PFA(WeightedAutomaton):
    """A probabilistic finite automaton: a distribution over words.

    In each state, the probabilities of its transitions and of ending there add up to 1.
    """

    kind = "pfa"

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        edges: Iterable[tuple[int, Symbol, float, int]],
        final: Iterable[float],
        initial: int | Mapping[int, float] = 0,
        *,
        endless: bool = False,
    ) -> None:
        """
        Args:
            edges: ``(source, input, probability, target)``.
            final: The probability that a word ends in each state. This numbers the states.
            initial: The initial state, or the probability of each of several.
            endless: Allow runs that never end, as a Markov chain has.
        """
        super().__init__(alphabet, edges, final, initial)
        if self.is_signed:
            raise ModelError("a probability is negative; a WeightedAutomaton allows that")
        whole = _divisor(self.start.values(), "the initial probabilities")
        totals = [
            _divisor([ending, *(w for _, w, _ in row)], f"the probabilities of state {state}")
            for state, (row, ending) in enumerate(zip(self.moves, self.final))
        ]
        self._freeze(
            start={state: weight / whole for state, weight in self.start.items()},
            moves=tuple(
                tuple([(c, w / z, t) for c, w, t in r]) for r, z in zip(self.moves, totals)
            ),
            final=tuple([ending / total for ending, total in zip(self.final, totals)]),
        )
        if not endless:
            self._require_ending()

    @cached_property
    def traps(self) -> list[int]:
        """The reachable states from which no word can end."""
        reachable = useful_states(self.start, self.moves, [1.0] * len(self))
        return sorted(set(reachable).difference(useful_states(self.start, self.moves, self.final)))

    def _require_ending(self) -> None:
        if self.traps:
            raise ModelError(f"no word can end once it has reached state {self.traps[0]}")

    # Probabilities

    def probability(self, word: Iterable[Symbol]) -> float:
        """For words so long that this is 0.0, see `log_probability`."""
        return self.weight(word)

    def log_probability(self, word: Iterable[Symbol]) -> float:
        """The natural logarithm, which never underflows. ``-inf`` if the word is impossible."""
        vector, exponent = self.forward(self.alphabet.encode(word))
        return _log(self._ending(vector), exponent)

    def prefix_probability(self, prefix: Iterable[Symbol]) -> float:
        """The probability that a word starts with `prefix`."""
        vector, exponent = self.forward(self.alphabet.encode(prefix))
        return math.ldexp(math.fsum(vector.values()), exponent)

    def log_prefix_probability(self, prefix: Iterable[Symbol]) -> float:
        vector, exponent = self.forward(self.alphabet.encode(prefix))
        return _log(math.fsum(vector.values()), exponent)

    def next_probabilities(self, prefix: Iterable[Symbol]) -> tuple[float, ...]:
        """What follows `prefix`: each input in order, then the end. Zeros if it is impossible."""
        vector, _ = self.forward(self.alphabet.encode(prefix))
        total, mixed = math.fsum(vector.values()), [0.0] * (len(self.alphabet) + 1)
        for state, weight in vector.items():
            mixed = [a + weight / total * b for a, b in zip(mixed, self.chances[state])]
        return tuple(mixed)

    @cached_property
    def chances(self) -> list[tuple[float, ...]]:
        """For each state: the probability of each input in order, then of the end."""
        inputs = range(len(self.alphabet))
        return [
            (*(math.fsum(w for w, _ in fan.get(code, ())) for code in inputs), ending)
            for fan, ending in zip(self.fans, self.final)
        ]

    def next_symbols(self, prefix: Iterable[Symbol]) -> dict[Symbol, float]:
        """The symbols that may follow `prefix`, `END` among them, with their probabilities."""
        keys = dict.fromkeys((*self.alphabet, END))
        if len(keys) <= len(self.alphabet):
            raise ModelError("a dict cannot tell these inputs apart; use next_probabilities")
        return {key: p for key, p in zip(keys, self.next_probabilities(prefix)) if p}

    def perplexity(self, words: Iterable[Iterable[Symbol]]) -> float:
        """Per symbol, the end of each word counted as one. Infinite if a word is impossible."""
        sample = list(map(tuple, words))
        if not sample:
            raise UsageError("perplexity needs at least one word")
        steps = len(sample) + sum(map(len, sample))
        return math.exp(-math.fsum(map(self.log_probability, sample)) / steps)

    # Sampling

    def draw(self, rng: random.Random) -> Word:
        """One word."""
        choices, uniform, word = self._choices, rng.random, list[Symbol]()
        [state] = rng.choices(list(self.start), list(self.start.values()))
        while True:
            bounds, options = choices[state]
            symbol, state = options[bisect(bounds, uniform())]
            if state == UNDEFINED:
                return tuple(word)
            word.append(symbol)

    def sample(self, count: int, seed: int = 0) -> list[Word]:
        """`count` independent words."""
        rng = random.Random(seed)
        return [self.draw(rng) for _ in range(count)]

    @cached_property
    def _choices(self) -> list[tuple[list[float], list[tuple[Symbol, int]]]]:
        """For each state: where each option but the last ends in [0, 1)."""
        self._require_ending()
        rows = [
            [(w, self.alphabet[c], t) for c, w, t in row] + [(end, END, UNDEFINED)] * (end > 0)
            for row, end in zip(self.moves, self.final)
        ]
        return [
            (list(accumulate(w for w, _, _ in row[:-1])), [(a, t) for _, a, t in row])
            for row in rows
        ]

    # Languages

    @keeps_unfinished
    def given(self, language: DFA) -> PFA:
        """The conditional distribution: only words of `language`, in the same proportions."""
        masses = self._within(language)
        if not masses.log:
            empty = language.shortest_accepted() is None
            cause = "is empty" if empty else "has probability 0 under the distribution"
            raise EmptyLanguageError(f"there is no word to draw: the language {cause}")
        return PFA.from_moves(self.alphabet, *masses.pushed())

    @keeps_unfinished
    def after(self, prefix: Iterable[Symbol]) -> PFA:
        """The distribution of what follows `prefix`."""
        vector, _ = self.forward(self.alphabet.encode(prefix))
        if not vector:
            raise EmptyLanguageError("there is no word to draw: the prefix has probability 0")
        total = math.fsum(vector.values())
        start = {state: weight / total for state, weight in vector.items()}
        rest = PFA.from_moves(self.alphabet, start, self.moves, self.final)
        if not self.traps:  # Neither table depends on the start, and both take time to build.
            rest._freeze(traps=[], _choices=self._choices)
        return rest

    @keeps_unfinished
    def support(self) -> DFA:
        """The words that have a positive probability."""

        def successors(subset: frozenset[int]) -> Iterable[frozenset[int]]:
            for code in range(len(self.alphabet)):
                yield frozenset(t for s in subset for _, t in self.fans[s].get(code, ()))

        limit = len(self) + MAX_SUBSETS
        subsets, rows = tabulate(frozenset(self.start), successors, limit, "the support")
        ending = [n for n, subset in enumerate(subsets) if any(self.final[s] for s in subset)]
        return DFA(self.alphabet, rows, ending).minimize()

    def probability_of(self, language: DFA) -> float:
        """The probability that a word is in `language`."""
        return math.exp(self._within(language).log_total)

    def _within(self, language: DFA) -> Masses:
        common_alphabet(self, language)
        dfa = language.with_alphabet(self.alphabet)
        rows = dfa.transitions
        pairs, moves = explore(
            [(state, dfa.initial) for state in self.start],
            lambda p, q: [(c, w, (t, rows[q][c])) for c, w, t in self.moves[p] if rows[q][c] >= 0],
        )
        final = [self.final[p] if dfa.labels[q] == (ACCEPT,) else 0.0 for p, q in pairs]
        return Masses(dict(enumerate(self.start.values())), moves, final)


def _divisor(probabilities: Iterable[float], what: str) -> float:
    total = math.fsum(probabilities)
    if abs(total - 1) > _SLACK:
        raise ModelError(f"{what} add up to {total:.9g}, not 1")
    return total if abs(total - 1) > 1e-12 else 1.0  # So that a saved model loads unchanged.


def _log(mantissa: float, exponent: int) -> float:
    return math.log(mantissa) + exponent * math.log(2) if mantissa else -math.inf
