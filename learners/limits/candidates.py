"""A learner that is told, in advance, a finite class in which the target lies."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, Codes, Word
from querist.learners.base import Learner
from querist.queries.equivalence import Equivalence, RandomWp, Trial
from querist.queries.errors import SystemFault
from querist.queries.gateway import Gateway
from querist.queries.oracles.languages import language_of
from querist.queries.oracles.protocols import StrongEquivalence


def distinct_languages(candidates: Iterable[DFA]) -> list[DFA]:
    """One minimal, trimmed DFA for each language, all over the first one's order of inputs."""
    listed = list(map(language_of, candidates))
    if not listed:
        raise UsageError("a class of languages needs at least one candidate")
    inputs = listed[0].alphabet
    if any(dfa.alphabet.identities() != inputs.identities() for dfa in listed):
        raise UsageError("the candidates must have one alphabet")
    minimal = (dfa.with_alphabet(inputs).complete().minimize() for dfa in listed)
    return [dfa.trim() for dfa in {(m.transitions, m.labels): m for m in minimal}.values()]


def fitting(candidates: Iterable[DFA], fits: Callable[[DFA], bool]) -> list[DFA]:
    left = list(filter(fits, candidates))
    if not left:
        raise SystemFault("the target is not in the class: no candidate fits the answers")
    return left


def narrow(
    candidates: Iterable[DFA], oracle: StrongEquivalence, propose: Callable[[list[DFA]], DFA]
) -> DFA:
    """Ask strong equivalence queries until one candidate is left, or a proposal is right."""
    remaining = distinct_languages(candidates)
    while len(remaining) > 1:
        hypothesis = propose(remaining)
        word = oracle.counterexample(hypothesis)
        if word is None:
            return hypothesis
        remaining = with_answer(remaining, word, not hypothesis.accepts(word))
    return remaining[0]


def with_answer(candidates: Iterable[DFA], word: Word, accepted: bool) -> list[DFA]:
    return fitting(candidates, lambda dfa: dfa.accepts(word) == accepted)


class CandidateLearner(Learner):
    """Keeps the candidates that fit every counterexample."""

    def __init__(self, candidates: Iterable[DFA]) -> None:
        self._class = distinct_languages(candidates)

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        if gateway.alphabet.identities() != self._class[0].alphabet.identities():
            raise UsageError("the candidates and the system must have one alphabet")
        if gateway.labels_edges:
            raise UsageError("a class of languages needs a system that says yes or no to a word")
        self._gateway = gateway
        self.remaining = [dfa.with_alphabet(gateway.alphabet) for dfa in self._class]
        """The candidates that fit every answer so far."""

    def refine(self, counterexample: Codes) -> None:
        gateway = self._gateway
        accepted = gateway.tree.label[gateway.ask(counterexample)] == ACCEPT
        word = gateway.alphabet.decode(counterexample)
        self.remaining = with_answer(self.remaining, word, accepted)

    def default_equivalence(self) -> Equivalence:
        return _SeparatingTests(remaining=lambda: self.remaining)


@dataclass(frozen=True)
class _SeparatingTests(RandomWp):
    """Tests a word that separates each remaining candidate from the hypothesis, then random Wp."""

    remaining: Callable[[], Sequence[DFA]] = tuple

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        for candidate in self.remaining():
            word = candidate.shortest_difference(language_of(hypothesis))
            if word is not None:
                yield candidate.alphabet.encode(word)
        yield from super().words(hypothesis, trial)
