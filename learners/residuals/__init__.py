"""The table learner behind transducers and deterministic PFAs, and its tester."""

from querist.learners.residuals.learner import Index, ResidualLearner
from querist.learners.residuals.testing import GuidedWalks

__all__ = ["GuidedWalks", "Index", "ResidualLearner"]
