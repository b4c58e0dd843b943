"""Queries to a system that chooses: every reply is a sample, and none is overruled."""

from querist.queries.counting.gateway import CountingGateway
from querist.queries.counting.store import CountingStore

__all__ = ["CountingGateway", "CountingStore"]
