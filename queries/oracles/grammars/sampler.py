"""Words of a grammar, each in proportion to its probability under a PFA.

Drawing a derivation by its weight favours a word once for each derivation that it has. So a word
is kept only if its derivation is the one that parsing it finds first. If the grammar is so
ambiguous that the weights add up to more than 1, it is quicker to draw from the PFA and parse.
Either way the distribution is exact.
"""

import math
import random
from collections.abc import Hashable
from itertools import accumulate, islice

from querist.automata.errors import LimitError
from querist.automata.probabilistic import PFA, EmptyLanguageError
from querist.automata.symbols import Codes, Word
from querist.automata.trees.grammar import Grammar
from querist.queries.oracles.grammars.forest import MAX_STEPS, Forest, Way
from querist.queries.oracles.grammars.masses import log_masses, log_weight
from querist.queries.oracles.grammars.productions import productions_over


class GrammarSampler:
    def __init__(self, grammar: Grammar, distribution: PFA) -> None:
        self._pfa = pfa = distribution
        self._productions = productions_over(grammar, pfa.alphabet)
        self._forest = Forest(self._productions, pfa.start, pfa.fans, pfa.final)
        ways = self._forest.ways
        if not ways[0]:
            raise EmptyLanguageError(
                "there is no word to draw: the grammar has none that the distribution can give"
            )
        log = log_masses(ways)
        self._bounds: dict[int, list[float]] = {}
        """Where each of a node's ways ends in [0, 1]. Empty if words come from the PFA."""
        if log is not None and log[0] < 0:
            for node, mass in log.items():
                shares = (math.exp(log_weight(way, log) - mass) for way in ways[node])
                self._bounds[node] = list(accumulate(shares))

    def draw(self, rng: random.Random) -> Word:
        def choose(node: int) -> Way:
            return rng.choices(self._forest.ways[node], cum_weights=self._bounds[node])[0]

        alphabet, steps = self._pfa.alphabet, 0
        while steps < MAX_STEPS:
            if self._bounds:
                events = list(islice(self._forest.derivation(choose), MAX_STEPS))
                word = tuple([event for event in reversed(events) if isinstance(event, int)])
            else:
                events, word = None, alphabet.encode(self._pfa.draw(rng))
            parses = self._parse(word)
            if parses.ways[0] and events in (None, _first_derivation(parses)):
                return alphabet.decode(word)
            steps += parses.steps + len(word)
        raise LimitError(
            f"no word of the grammar was drawn within the limit of {MAX_STEPS:,} steps, since its "
            "words are rare and have very many derivations; write it with less ambiguity"
        )

    def _parse(self, word: Codes) -> Forest:
        moves = [{code: [(1.0, position + 1)]} for position, code in enumerate(word)]
        return Forest(self._productions, {0: 1.0}, [*moves, {}], [0.0] * len(word) + [1.0])


def _first_derivation(parses: Forest) -> list[Hashable]:
    return list(parses.derivation(lambda node: parses.ways[node][0]))
