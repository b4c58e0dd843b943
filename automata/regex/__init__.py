"""DFAs from regular expressions, over characters or over named symbols."""

from querist.automata.regex.atoms import pattern_dfa, regex_dfa, unquote

__all__ = ["pattern_dfa", "regex_dfa", "unquote"]
