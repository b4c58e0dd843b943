"""What two answers to one word mean, for a system that is meant to be deterministic."""

from querist.queries.conflicts.policy import VotingPolicy

__all__ = ["VotingPolicy"]
