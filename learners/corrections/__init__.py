"""Learning from a teacher who corrects a wrong word instead of just rejecting it."""

from querist.learners.corrections.balls import BallLearner
from querist.learners.corrections.suffixes import CorrectionLStar

__all__ = ["BallLearner", "CorrectionLStar"]
