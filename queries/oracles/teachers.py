"""Teachers: oracles that answer from a known model."""

import random
from collections.abc import Iterable
from functools import cached_property, lru_cache

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.model import Model, common_alphabet
from querist.automata.nfa import NFA
from querist.automata.probabilistic import PFA, uniform_pfa
from querist.automata.regex import regex_dfa
from querist.automata.symbols import Alphabet, Symbol, Word
from querist.automata.transducers import Transducer
from querist.automata.trees.grammar import Grammar
from querist.queries.oracles.corrections import Completions, nearest_accepted
from querist.queries.oracles.grammars import GrammarSampler
from querist.queries.oracles.languages import language_of
from querist.queries.oracles.presentations import ChosenWords, Presentation
from querist.queries.oracles.protocols import Example, Language, Prefix


class Teacher:
    """Answers every query about the language of a DFA, an NFA, a transducer or a PFA.

    A word's label is the model's answer. The *target* is the automaton's language, the
    transducer's domain, or the words that the PFA can draw.
    """

    def __init__(
        self,
        model: DFA | NFA | Transducer | PFA,
        distribution: PFA | None = None,
        *,
        order: Iterable[Iterable[Symbol]] = (),
    ) -> None:
        """
        Args:
            distribution: By default a PFA draws its own words; otherwise inputs are uniform, 10
                on average.
            order: The words that a presentation begins with: a list, or a generator that need
                not end. A text leaves out those that are not in the target.
        """
        if not isinstance(model, DFA | NFA | Transducer | PFA):
            kind = type(model).__name__
            raise UsageError(f"a teacher knows a DFA, NFA, Transducer or PFA, not a {kind}")
        if distribution is None:
            distribution = model if isinstance(model, PFA) else uniform_pfa(model.alphabet)
        if not isinstance(distribution, PFA):
            raise UsageError(f"a distribution is a PFA, not a {type(distribution).__name__}")
        common_alphabet(model, distribution)
        self.model: Model = model
        self.alphabet = model.alphabet
        self.distribution = distribution
        self._order = ChosenWords(order, model.alphabet)
        self._given = lru_cache(maxsize=256)(self._condition)

    @cached_property
    def target(self) -> DFA:
        model = self.model
        if isinstance(model, PFA):
            return model.support()
        if isinstance(model, Transducer):
            return model.domain()
        return language_of(model)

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
        if not isinstance(language, DFA | NFA | Grammar | str):
            kinds = "a DFA, an NFA, a Grammar, a regular expression or a Prefix"
            raise UsageError(f"a language is {kinds}, not a {type(language).__name__}")
        return self._labelled(self._given(language).draw(rng))

    def _condition(self, language: DFA | NFA | Grammar | str) -> PFA | GrammarSampler:
        if isinstance(language, Grammar):
            return GrammarSampler(language, self.distribution)
        regular = regex_dfa(language, self.alphabet) if isinstance(language, str) else language
        return self.distribution.given(language_of(regular))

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
    def _members(self) -> Presentation:
        return Presentation(self.target, self._order.get)

    @cached_property
    def _words(self) -> Presentation:
        return Presentation(_everything(self.alphabet), self._order.get)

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
