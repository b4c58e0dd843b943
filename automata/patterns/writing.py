"""A DFA's language as a pattern, which is compiled back and compared before it is given out."""

import re
from collections.abc import Callable

from querist.automata.errors import LimitError, ModelError
from querist.automata.graphs import Numbering
from querist.automata.patterns.compiling import compile_pattern
from querist.automata.patterns.elimination import Table, term_of
from querist.automata.patterns.terms import Choice, OneOf, Repeat, Sequence, Term, words_whole
from querist.automata.pushdown import Pushdown
from querist.automata.symbols import Alphabet, show_distinctly
from querist.automata.text.alphabets import characters_of, is_characters
from querist.automata.text.notation import class_pattern

MAX_LENGTH = 20_000


def write_pattern(alphabet: Alphabet, dfa: Pushdown) -> str:
    """The pattern of a minimal, trimmed DFA, as `regex_dfa` reads it over the alphabet."""
    table = Table(dict(enumerate(dfa.rows)), dfa.initial, dfa.accepting)
    if is_characters(alphabet):
        notation = _Notation(lambda codes: class_pattern(characters_of(alphabet, codes)), "", "(?:")
    else:
        notation = _Notation(_by_name(alphabet), " ", "(")
    try:
        term = term_of(table) if table.accepting else OneOf(frozenset())
        pattern = notation.write(words_whole(term, notation.is_letter))
    except RecursionError:
        raise LimitError("a pattern would nest too deeply; save the model as .json") from None
    if len(pattern) > MAX_LENGTH:
        size = f"{len(pattern):,} characters, and the limit is {MAX_LENGTH:,}"
        raise LimitError(f"a pattern would be too long to read: {size}; save the model as .json")
    if not _matches_exactly(pattern, alphabet, table):
        raise ModelError(f"the pattern {pattern!r:.200} is not the model's; this is a bug")
    return pattern


def _quantifier(term: Repeat) -> str:
    bounds = term.least, term.most
    if bounds in ((0, 1), (0, None), (1, None)):
        return "?" if term.most else "*+"[term.least]
    return f"{{{term.least}}}" if term.least == term.most else f"{{{term.least},{term.most or ''}}}"


class _Notation:
    def __init__(self, atom: Callable[[frozenset[int]], str], space: str, opening: str) -> None:
        self._atom, self._space, self._opening = atom, space, opening

    def write(self, term: Term) -> str:
        match term:
            case OneOf(codes):
                return self._atom(codes)
            case Choice(parts):
                return f"{self._space}|{self._space}".join(map(self.write, parts))
            case Sequence(parts):
                return self._space.join(self._grouped(p, isinstance(p, Choice)) for p in parts)
        part = self._grouped(term.part, not isinstance(term.part, OneOf))
        if term.least == term.most == 2 and len(part) == 1:  # The ll of null is no count.
            return part + self._space + part
        return part + _quantifier(term)

    def is_letter(self, term: Term) -> bool:
        return isinstance(term, OneOf) and self._atom(term.codes).isalpha()

    def _grouped(self, term: Term, needed: bool) -> str:
        return f"{self._opening}{self.write(term)})" if needed else self.write(term)


def _by_name(alphabet: Alphabet) -> Callable[[frozenset[int]], str]:
    def quoted(name: str) -> str:
        if re.fullmatch(r'[^\s"()\[\]{}|*+?.^][^\s"()\[\]{}|*+?]*', name):
            return name
        return '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'

    names = list(map(quoted, show_distinctly(alphabet)))

    def atom(codes: frozenset[int]) -> str:
        listed = " ".join(names[code] for code in sorted(codes))
        return listed if len(codes) == 1 else f"[{listed}]" if codes else f"[^{' '.join(names)}]"

    return atom


def _matches_exactly(pattern: str, alphabet: Alphabet, table: Table) -> bool:
    compiled = compile_pattern(pattern, alphabet)
    steps = set(zip(alphabet.encode(compiled.alphabet), compiled.columns))
    accepting, pairs = set(compiled.accepting), Numbering([(table.start, 0)])
    for ours, theirs in pairs:
        if (ours in table.accepting) != (theirs in accepting):
            return False
        row = table.rows.get(ours, {})
        for code, column in steps:
            pairs.number((row.get(code, -1), compiled.rows[theirs][column]))
    return True
