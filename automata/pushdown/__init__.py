"""Algorithms on the tables of deterministic pushdown automata. A DFA's table is one of them."""

from querist.automata.pushdown.table import Call, Move, Pushdown, Return

__all__ = ["Call", "Move", "Pushdown", "Return"]
