"""Equivalence queries: answered by a teacher, or approximated by testing."""

from querist.queries.equivalence.base import Equivalence, Outcomes, StagedTester, Tester, Trial
from querist.queries.equivalence.chain import Chain
from querist.queries.equivalence.complete import HybridADS, WMethod, WpMethod
from querist.queries.equivalence.default import DefaultTester
from querist.queries.equivalence.exact import ExactEquivalence
from querist.queries.equivalence.pac import PACEquivalence
from querist.queries.equivalence.random_wp import RandomWp
from querist.queries.equivalence.words import GivenWords, RandomWalk, RandomWords, ShortWords

__all__ = [
    "Chain",
    "DefaultTester",
    "Equivalence",
    "ExactEquivalence",
    "GivenWords",
    "HybridADS",
    "Outcomes",
    "PACEquivalence",
    "RandomWalk",
    "RandomWords",
    "RandomWp",
    "ShortWords",
    "StagedTester",
    "Tester",
    "Trial",
    "WMethod",
    "WpMethod",
]
