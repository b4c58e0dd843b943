"""DFAs from oracles that take a whole language as their question."""

from querist.learners.languages.inclusion import InclusionLearner
from querist.learners.languages.specific import SpecificSamplingLearner

__all__ = ["InclusionLearner", "SpecificSamplingLearner"]
