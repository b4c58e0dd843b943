"""DFAs from regular expressions, over characters or over named symbols."""

from collections.abc import Iterable

from querist.automata.languages.dfa import TextDFA
from querist.automata.machines import DFA
from querist.automata.patterns.compiling import Matcher, compile_names, compile_pattern, unquote
from querist.automata.patterns.construction import Compiled
from querist.automata.symbols import Alphabet, Symbol
from querist.automata.text import CharacterClasses

__all__ = ["pattern_dfa", "regex_dfa", "unquote"]


def regex_dfa(pattern: str, alphabet: Iterable[Symbol] | None = None) -> DFA:
    """The minimal complete DFA of the words that `pattern` matches in full.

    Over characters or `TEXT`, the pattern is written as for Python's `re`, and the alphabet
    defaults to the characters that it names. Over other symbols, see `pattern_dfa`.
    """
    return _minimal(compile_pattern(pattern, None if alphabet is None else Alphabet(alphabet)))


def pattern_dfa(pattern: str, alphabet: Iterable[Symbol], match: Matcher) -> DFA:
    """The DFA of a pattern whose atoms are names, and mean whatever `match` says.

    A name is a run of characters other than spaces and ``()[]{}|*+?``; a part in double quotes
    may hold anything. ``.`` is any symbol, ``[a b]`` one of some, and ``[^a b]`` any other.
    """
    return _minimal(compile_names(pattern, Alphabet(alphabet), match))


def _minimal(compiled: Compiled) -> DFA:
    small = DFA(range(len(compiled.rows[0])), compiled.rows, compiled.accepting).minimize()
    widened = [tuple([row[column] for column in compiled.columns]) for row in small.transitions]
    kind = TextDFA if isinstance(compiled.alphabet, CharacterClasses) else DFA
    return kind.from_codes(compiled.alphabet, widened, small.labels, small.values)
