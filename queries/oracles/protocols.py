"""One protocol for each kind of query.

An oracle only answers. It keeps no count and no random state, so one serves any number of runs; a
learner reaches it through `Metered`, which pays for each query. Words are tuples of symbols.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from querist.automata.machines import DFA
from querist.automata.nfa import NFA
from querist.automata.symbols import Symbol, Word
from querist.automata.trees.grammar import Grammar


class Example(NamedTuple):
    word: Word
    label: Symbol
    """Whether the word is in the language; from a transducer, its translation."""


class Prefix(NamedTuple):
    """The language of the words that start with `word`."""

    word: Sequence[Symbol]


Language: TypeAlias = DFA | NFA | Grammar | Prefix | str
"""An automaton, a grammar, a prefix, or a regular expression."""


@runtime_checkable
class Sampling(Protocol):
    def example(self, rng: random.Random, /) -> Example:
        """A word drawn from the oracle's distribution, with its label."""


@runtime_checkable
class PositiveSampling(Protocol):
    def positive(self, rng: random.Random, /) -> Word:
        """A word drawn from the distribution restricted to the target."""


@runtime_checkable
class NegativeSampling(Protocol):
    def negative(self, rng: random.Random, /) -> Word:
        """A word drawn from the distribution restricted to the target's complement."""


@runtime_checkable
class SpecificSampling(Protocol):
    def example_from(self, language: Language, rng: random.Random, /) -> Example:
        """A word drawn from the distribution restricted to `language`, with its label."""


@runtime_checkable
class TextPresentation(Protocol):
    def text(self, index: int, /) -> Word:
        """One word, counted from 0, of a list in which every word of the target occurs."""


@runtime_checkable
class InformedPresentation(Protocol):
    def informed(self, index: int, /) -> Example:
        """One labelled word, counted from 0, of a list in which every word occurs."""


@runtime_checkable
class Membership(Protocol):
    def member(self, word: Word, /) -> bool: ...


@runtime_checkable
class WeakEquivalence(Protocol):
    def is_equivalent(self, hypothesis: DFA, /) -> bool: ...


@runtime_checkable
class StrongEquivalence(Protocol):
    def counterexample(self, hypothesis: DFA, /) -> Word | None:
        """A word in just one of the hypothesis and the target, or None if they are equal."""


@runtime_checkable
class Subset(Protocol):
    def excess(self, hypothesis: DFA, /) -> Word | None:
        """A word of the hypothesis outside the target, or None if it is a subset."""


@runtime_checkable
class Superset(Protocol):
    def missing(self, hypothesis: DFA, /) -> Word | None:
        """A word of the target outside the hypothesis, or None if it is a superset."""


@runtime_checkable
class SuffixCorrection(Protocol):
    def completion(self, word: Word, /) -> Word | None:
        """A shortest word of the target that starts with `word`, or None if none does."""


@runtime_checkable
class EditCorrection(Protocol):
    def nearest(self, word: Word, /) -> Word | None:
        """Any word of the target at the least edit distance, or None if the target is empty."""


@runtime_checkable
class Translation(Protocol):
    def translate(self, word: Word, /) -> Sequence[Symbol] | None:
        """The translation, or None outside the domain. A `Transducer` is its own teacher."""


@runtime_checkable
class Probability(Protocol):
    def probability(self, word: Word, /) -> float:
        """The probability of the whole word. A `PFA` is its own teacher."""
