"""Models of what a parser accepts: DFAs over all characters, and automata with brackets."""

from querist.automata.languages.dfa import TextDFA
from querist.automata.languages.nested import NestedAutomaton

__all__ = ["NestedAutomaton", "TextDFA"]
