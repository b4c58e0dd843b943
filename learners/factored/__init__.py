"""The table learner behind transducers and deterministic PFAs, and its tester."""

from querist.learners.factored.table import FactoredTableLearner, Index
from querist.learners.factored.testing import GuidedWalks

__all__ = ["FactoredTableLearner", "GuidedWalks", "Index"]
