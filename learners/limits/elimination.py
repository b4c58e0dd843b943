"""Finding the target in a finite class by ruling out one candidate after another."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.learners.limits.candidates import CandidateLearner, fitting, narrow
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.errors import SystemFault
from querist.queries.gateway import Gateway
from querist.queries.oracles import Metered, StrongEquivalence, Teacher
from querist.queries.oracles.languages import language_of

QUERIES = ("membership", "subset", "weak equivalence")


def eliminate(candidates: Iterable[DFA], oracle: StrongEquivalence) -> DFA:
    """The target, which must be a candidate, from at most n − 1 proper equivalence queries."""
    return narrow(candidates, oracle, lambda remaining: remaining[0])


class Elimination(CandidateLearner):
    """Every query rules out at least one candidate, so n − 1 queries leave only the target."""

    def __init__(
        self, candidates: Iterable[DFA], oracle: object = None, queries: Sequence[str] = QUERIES
    ) -> None:
        """
        Args:
            oracle: Answers subset and weak equivalence queries; the system answers membership.
                A known DFA needs none, and without one only membership is asked.
            queries: The kinds of query to ask in turn.
        """
        super().__init__(candidates)
        if not queries or not set(queries) <= set(QUERIES):
            raise UsageError(f"queries is a list of some of these: {', '.join(QUERIES)}")
        self._given, self._queries = oracle, queries
        self._known: Teacher | None = None

    def teacher(self, target: Model) -> object:
        self._known = Teacher(language_of(target))
        return target

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._oracle, self._known = self._given or self._known, None
        super().start(gateway, rng)
        oracle = Metered(self._oracle, gateway.dispatcher)
        for kind in cycle(["membership"] if self._oracle is None else self._queries):
            if len(self.remaining) == 1:
                break
            first, second, *_ = self.remaining
            if kind == "membership":
                self.refine(gateway.alphabet.encode(first.shortest_difference(second) or ()))
            elif kind == "subset":
                self._ask_subset(oracle, second if first.is_subset(second) else first)
            else:
                self.remaining = [first] if oracle.is_equivalent(first) else self.remaining[1:]

    def _ask_subset(self, oracle: Metered, language: DFA) -> None:
        word = oracle.excess(language)
        fits = language.is_subset if word is None else lambda dfa: not dfa.accepts(word)
        self.remaining = fitting(self.remaining, fits)

    def hypothesis(self) -> DFA:
        return self.remaining[0].complete()

    def default_equivalence(self) -> Equivalence:
        if self._oracle is None or "weak equivalence" not in self._queries:
            return super().default_equivalence()
        return _Confirmation(self._oracle)


@dataclass(frozen=True)
class _Confirmation:
    oracle: object

    def find_counterexample(self, hypothesis: DFA, trial: Trial) -> None:
        trial.begin("a weak equivalence query")
        if not Metered(self.oracle, trial.gateway.dispatcher).is_equivalent(hypothesis):
            raise SystemFault("the target is not in the class: the last candidate is wrong")
        trial.establish(exact=True)
