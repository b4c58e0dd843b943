"""Equivalence queries: answered by a teacher, or approximated by testing."""

from querist.queries.equivalence.base import Equivalence, Tester, Trial
from querist.queries.equivalence.exact import ExactEquivalence
from querist.queries.equivalence.pac import PACEquivalence
from querist.queries.equivalence.random_wp import RandomWp

__all__ = ["Equivalence", "ExactEquivalence", "PACEquivalence", "RandomWp", "Tester", "Trial"]
