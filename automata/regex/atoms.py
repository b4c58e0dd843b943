"""Which symbols the atoms of a regular expression match."""

import re
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import cache

from querist.automata.errors import FormatError, LimitError, UsageError
from querist.automata.machines import DFA
from querist.automata.regex.construction import build
from querist.automata.regex.syntax import Expression, atoms, parse
from querist.automata.symbols import Alphabet, Symbol, show_distinctly

MAX_IMPLIED_ALPHABET = 1000

Matcher = Callable[[str], Iterable[Symbol]]
"""From an atom as it is written, with any quotes, to the symbols that it matches."""


def regex_dfa(pattern: str, alphabet: Iterable[Symbol] | None = None) -> DFA:
    """The minimal complete DFA of the words that `pattern` matches in full.

    Over characters, the pattern is written as for Python's `re`, and the alphabet defaults to the
    characters that it names. Over any other symbols, it is written as for `pattern_dfa`.
    """
    inputs = None if alphabet is None else Alphabet(alphabet)
    if inputs is not None and not all(type(s) is str and len(s) == 1 for s in inputs):
        return pattern_dfa(pattern, inputs, _by_name(inputs))
    expression = parse(pattern, names=False)
    if inputs is None:
        inputs = _implied_alphabet(expression)
    return _dfa(expression, inputs, _by_character(inputs))


def pattern_dfa(pattern: str, alphabet: Iterable[Symbol], match: Matcher) -> DFA:
    """The DFA of a pattern whose atoms are names, and mean whatever `match` says.

    A name is a run of characters other than spaces and ``()[]{}|*+?``; a part in double quotes
    may hold anything. ``.`` is any symbol, ``[a b]`` one of some, and ``[^a b]`` any other.
    """
    return _dfa(parse(pattern, names=True), Alphabet(alphabet), match)


def unquote(name: str) -> str:
    """A name without its double quotes, inside which a backslash protects the next character."""
    return re.sub(r'"((?:[^"\\]|\\.)*)"', lambda part: re.sub(r"\\(.)", r"\1", part[1]), name)


def _dfa(expression: Expression, alphabet: Alphabet, match: Matcher) -> DFA:
    @cache
    def codes(texts: tuple[str, ...], negated: bool) -> frozenset[int]:
        named = frozenset(alphabet.code(symbol) for text in texts for symbol in match(text))
        return frozenset(range(len(alphabet))) - named if negated else named

    matched = {atom: codes(atom.texts, atom.negated) for atom in atoms(expression)}
    return build(expression, alphabet, matched)


def _by_name(alphabet: Alphabet) -> Matcher:
    named = dict(zip(show_distinctly(alphabet), alphabet))
    named = {symbol: symbol for symbol in alphabet if type(symbol) is str} | named

    def match(text: str) -> list[Symbol]:
        name = unquote(text)
        return [named[name]] if name in named else [alphabet[alphabet.code(name)]]

    return match


def _by_character(alphabet: Alphabet) -> Matcher:
    characters = "".join(alphabet)

    def match(text: str) -> list[str]:
        # A lone character that is not in the alphabet is a slip, and `Alphabet.code` names it.
        return [text] if len(text) == 1 and text != "." else _compiled(text).findall(characters)

    return match


def _implied_alphabet(expression: Expression) -> Alphabet:
    characters: set[str] = set()
    for text in dict.fromkeys(text for atom in atoms(expression) for text in atom.texts):
        matcher = _compiled(text, re.ASCII)
        if text == "." or (len(text) > 1 and matcher.match(chr(sys.maxunicode))):
            raise UsageError(f"{text!r:.40} stands for any character, so give an alphabet")
        narrow = text.isascii() and not re.search(r"\\[uUN]", text)
        characters.update(text if len(text) == 1 else matcher.findall(_characters(narrow)))
        if len(characters) > MAX_IMPLIED_ALPHABET:
            limit = f"{MAX_IMPLIED_ALPHABET:,} characters"
            raise LimitError(f"the pattern names more than the limit of {limit}; give an alphabet")
    return Alphabet(sorted(characters))


@cache
def _characters(narrow: bool) -> str:
    return "".join(map(chr, range(256 if narrow else sys.maxunicode + 1)))


def _compiled(atom: str, flags: int = 0) -> re.Pattern[str]:
    """An atom means exactly what it means to `re`, because `re` matches it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(atom, flags)
    except (re.error, OverflowError) as error:
        cause = " ".join(str(getattr(error, "msg", error)).split())
        raise FormatError(f"the pattern cannot have {atom!r:.40}: {cause}") from None
