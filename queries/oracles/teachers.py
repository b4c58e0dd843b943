"""Teachers: oracles that answer from a known model."""

import random
from collections.abc import Iterable
from functools import cached_property, lru_cache

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.model import Model, common_alphabet
from querist.automata.probabilistic import PFA, uniform_pfa
from querist.automata.regex import regex_dfa
from querist.automata.symbols import Alphabet, Symbol, Word
from querist.automata.transducers import Transducer
from querist.queries.oracles.corrections import Completions, nearest_accepted
from querist.queries.oracles.enumeration import Enumeration
from querist.queries.oracles.protocols import Example, Language, Prefix


class Teacher:
    """Answers every query about the language of a DFA, a transducer or a PFA.

    A word's label is the model's answer. The *target* is the DFA's language, the transducer's
    domain, or the words that the PFA can draw.
    """

    def __init__(self, model: DFA | Transducer | PFA, distribution: PFA | None = None) -> None:
        """By default a PFA draws its own words; otherwise inputs are uniform, 10 on average."""
        if not isinstance(model, DFA | Transducer | PFA):
            kind = type(model).__name__
            raise UsageError(f"a teacher knows a DFA, a Transducer or a PFA, not a {kind}")
        if distribution is None:
            distribution = model if isinstance(model, PFA) else uniform_pfa(model.alphabet)
        if not isinstance(distribution, PFA):
            raise UsageError(f"a distribution is a PFA, not a {type(distribution).__name__}")
        common_alphabet(model, distribution)
        self.model: Model = model
        self.alphabet = model.alphabet
        self.distribution = distribution
        self._given = lru_cache(maxsize=256)(self._condition)

    @cached_property
    def target(self) -> DFA:
        model = self.model
        if isinstance(model, PFA):
            return model.support()
        if isinstance(model, Transducer):
            return model.domain()
        assert isinstance(model, DFA)
        return model

    # Sampling

    def example(self, rng: random.Random) -> Example:
        return self._labelled(self.distribution.draw(rng))

    def positive(self, rng: random.Random) -> Word:
        own = self.distribution is self.model
        return (self.distribution if own else self._given(self.target)).draw(rng)

    def negative(self, rng: random.Random) -> Word:
        return self._given(self._complement).draw(rng)

    def example_from(self, language: Language, rng: random.Random) -> Example:
        if isinstance(language, Prefix):
            prefix = self.alphabet.decode(self.alphabet.encode(language.word))
            return self._labelled(prefix + self.distribution.after(prefix).draw(rng))
        if not isinstance(language, DFA | str):
            kind = type(language).__name__
            raise UsageError(f"a language is a DFA, a regular expression or a Prefix, not a {kind}")
        return self._labelled(self._given(language).draw(rng))

    def _condition(self, language: DFA | str) -> PFA:
        dfa = regex_dfa(language, self.alphabet) if isinstance(language, str) else language
        return self.distribution.given(dfa)

    @cached_property
    def _complement(self) -> DFA:
        return ~self.target

    def _labelled(self, word: Word) -> Example:
        return Example(word, self.model.answer(word))

    # Presentation

    def text(self, index: int) -> Word:
        return self._members[index]

    def informed(self, index: int) -> Example:
        return self._labelled(self._words[index])

    @cached_property
    def _members(self) -> Enumeration:
        return Enumeration(self.target)

    @cached_property
    def _words(self) -> Enumeration:
        return Enumeration(_everything(self.alphabet))

    # Comparison

    def member(self, word: Iterable[Symbol]) -> bool:
        return self.target.accepts(word)

    def is_equivalent(self, hypothesis: DFA) -> bool:
        return self.target.equivalent(hypothesis)

    def counterexample(self, hypothesis: DFA) -> Word | None:
        return self.target.shortest_difference(hypothesis)

    def excess(self, hypothesis: DFA) -> Word | None:
        return hypothesis.shortest_outside(self.target)

    def missing(self, hypothesis: DFA) -> Word | None:
        return self.target.shortest_outside(hypothesis)

    # Correction

    def completion(self, word: Iterable[Symbol]) -> Word | None:
        codes = self.alphabet.encode(word)
        suffix = self._completions.of_word(codes)
        return None if suffix is None else self.alphabet.decode(codes + suffix)

    def nearest(self, word: Iterable[Symbol]) -> Word | None:
        codes = nearest_accepted(self.target, self.alphabet.encode(word))
        return None if codes is None else self.alphabet.decode(codes)

    @cached_property
    def _completions(self) -> Completions:
        return Completions(self.target)


def _everything(alphabet: Alphabet) -> DFA:
    return DFA(alphabet, [[0] * len(alphabet)], [0])
