"""Queries about trees: a system that answers them, and a tester that asks them."""

from querist.queries.structural.generation import Derivations
from querist.queries.structural.system import TreeSystem
from querist.queries.structural.tester import RandomTrees

__all__ = ["Derivations", "RandomTrees", "TreeSystem"]
