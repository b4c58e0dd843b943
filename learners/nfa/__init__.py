"""NFAs from membership and equivalence queries."""

from querist.learners.nfa.nlstar import NLStar

__all__ = ["NLStar"]
