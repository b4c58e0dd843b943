"""Balls of strings under the edit distance."""

from querist.automata.balls.ball import Ball
from querist.automata.balls.edits import edit_distance

__all__ = ["Ball", "edit_distance"]
