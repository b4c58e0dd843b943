"""Learners of tree automata and of context-free grammars."""

from querist.learners.trees.lstar import Sakakibara, TreeLStar

__all__ = ["Sakakibara", "TreeLStar"]
