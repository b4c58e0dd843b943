"""Learning what a parser accepts: over classes of characters, and with brackets."""

from querist.learners.text.learner import ClassLearner, NestedLearner, suits
from querist.learners.text.membership import NotBoolean
from querist.learners.text.samples import PAPNI
from querist.learners.text.tester import MutationTester
from querist.learners.text.watch import NestingWatch

__all__ = [
    "PAPNI",
    "ClassLearner",
    "MutationTester",
    "NestedLearner",
    "NestingWatch",
    "NotBoolean",
    "suits",
]
