"""What two answers to one word mean, for a system that is meant to be deterministic."""

from querist.queries.conflicts.policy import VotingPolicy
from querist.queries.conflicts.steps import StepPolicy
from querist.queries.conflicts.words import WordPolicy

__all__ = ["StepPolicy", "VotingPolicy", "WordPolicy"]
