"""The most accurate model from a fixed number of whole-word queries."""

from querist.learners.budgeted.learner import Budgeted

__all__ = ["Budgeted"]
