"""Subset and superset queries make a minimally adequate teacher (Angluin, 1988)."""

from querist.automata.machines import DFA
from querist.learners.languages.base import LanguageLearner
from querist.queries.equivalence import Equivalence
from querist.queries.oracles import InclusionEquivalence, Subset


class InclusionLearner(LanguageLearner):
    """A word is a member if it alone is a subset; a subset that is a superset is the target."""

    asks = "subset"

    def _contains(self, oracle: Subset, singleton: DFA) -> bool:
        return oracle.excess(singleton) is None

    def default_equivalence(self) -> Equivalence:
        return InclusionEquivalence(self._oracle)
