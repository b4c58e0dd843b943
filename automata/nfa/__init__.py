"""Nondeterministic finite automata."""

from querist.automata.nfa.model import NFA

__all__ = ["NFA"]
