"""DFAs from specific sampling queries alone."""

import random
from dataclasses import dataclass

from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.probabilistic import EmptyLanguageError
from querist.automata.symbols import Word
from querist.learners.languages.base import LanguageLearner
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.oracles import Language, Metered, Prefix, SpecificSampling
from querist.queries.oracles.languages import language_of

_DRAWS_PER_LANGUAGE, _LEAST_DRAWS = 20, 1000


class SpecificSamplingLearner(LanguageLearner):
    """A draw from a one-word language is a membership query.

    Nothing can be learned about words that the oracle never draws.
    """

    asks = "specific sampling"

    def _contains(self, oracle: SpecificSampling, singleton: DFA) -> bool:
        try:
            return bool(oracle.example_from(singleton, random.Random(0))[1])
        except EmptyLanguageError:
            return False

    def default_equivalence(self) -> Equivalence:
        return SpecificEquivalence(self._oracle)


@dataclass(frozen=True)
class SpecificEquivalence:
    """Draws in turn words that take each transition, accepted words and rejected words.

    So a transition or a label gets its share of tests, however rare the distribution makes it.
    """

    oracle: SpecificSampling

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        dfa, gateway = language_of(hypothesis), trial.gateway
        if (known := gateway.stored_conflict(dfa)) is not None:
            return gateway.alphabet.decode(known)
        trial.begin("specific sampling")
        oracle = Metered(self.oracle, gateway.dispatcher, trial.rng)
        prefixes = [
            Prefix((*word, a)) for word in dfa.access_words().values() for a in dfa.alphabet
        ]
        languages: list[Language] = [*prefixes, *[dfa, ~dfa] * (len(prefixes) // 4 + 1)]
        for _ in trial.repeats(max(_DRAWS_PER_LANGUAGE, _LEAST_DRAWS / len(languages))):
            for language in languages:
                try:
                    word, label = oracle.example_from(language)
                except EmptyLanguageError:
                    languages = [other for other in languages if other is not language]
                else:
                    if dfa.accepts(word) != bool(label):
                        return word
            if not languages:
                break
        return None
