"""The tester that needs no settings."""

from querist.queries.equivalence.default.tester import DefaultTester

__all__ = ["DefaultTester"]
