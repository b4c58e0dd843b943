"""Ranked trees, bottom-up tree automata, and grammars seen as automata of their skeletons."""

from querist.automata.trees.automaton import TreeAutomaton
from querist.automata.trees.generate import random_tree_automaton
from querist.automata.trees.grammar import Grammar, Token, skeleton_alphabet
from querist.automata.trees.tree import Ranked, Tree, ranked

__all__ = [
    "Grammar",
    "Ranked",
    "Token",
    "Tree",
    "TreeAutomaton",
    "random_tree_automaton",
    "ranked",
    "skeleton_alphabet",
]
