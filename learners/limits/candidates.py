"""A learner that is told, in advance, a finite class in which the target lies."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, Codes
from querist.learners.base import Learner
from querist.queries.equivalence import Equivalence, RandomWp, Trial
from querist.queries.errors import SystemFault
from querist.queries.gateway import Gateway
from querist.queries.oracles.languages import language_of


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


def survivors(candidates: Iterable[DFA], fits: Callable[[DFA], bool]) -> list[DFA]:
    left = list(filter(fits, candidates))
    if not left:
        raise SystemFault("the target is not in the class: no candidate fits the answers")
    return left


class ClassLearner(Learner):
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
        self.remaining = survivors(self.remaining, lambda dfa: dfa.accepts(word) == accepted)

    def default_equivalence(self) -> Equivalence:
        return _Rivals(remaining=lambda: self.remaining)


@dataclass(frozen=True)
class _Rivals(RandomWp):
    """First a word on which each remaining candidate differs from the hypothesis."""

    remaining: Callable[[], Sequence[DFA]] = tuple

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        for rival in self.remaining():
            word = rival.shortest_difference(language_of(hypothesis))
            if word is not None:
                yield rival.alphabet.encode(word)
        yield from super().words(hypothesis, trial)
