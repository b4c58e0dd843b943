"""A durable record of replies, from which a run resumes."""

from querist.queries.journal.store import Journal

__all__ = ["Journal"]
