"""A learner's run, move by move, for teaching. Each learner's own sentences stand beside it."""

from querist.learners.steps.narrator import Narrated, Narrator, OnStep
from querist.learners.steps.spelling import Speller
from querist.learners.steps.step import Step
from querist.learners.steps.table_view import TableView

__all__ = ["Narrated", "Narrator", "OnStep", "Speller", "Step", "TableView"]
