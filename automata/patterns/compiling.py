"""From a pattern to a table: which symbols each of its atoms matches."""

import re
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import cache

from querist.automata.errors import FormatError, LimitError, UsageError
from querist.automata.patterns.construction import Compiled, build
from querist.automata.patterns.syntax import Expression, atoms, parse
from querist.automata.symbols import Alphabet, Symbol, show_distinctly
from querist.automata.text.alphabets import CharacterClasses, Text, is_characters
from querist.automata.text.ranges import CodeSet
from querist.automata.text.unicode import matched_by

MAX_IMPLIED_ALPHABET = 1000

Matcher = Callable[[str], Iterable[Symbol]]
"""From an atom as it is written, with any quotes, to the symbols that it matches."""


def compile_pattern(pattern: str, alphabet: Alphabet | None) -> Compiled:
    """Over text, the alphabet of the result has the classes that the pattern tells apart."""
    if alphabet is not None and not is_characters(alphabet):
        return compile_names(pattern, alphabet, _by_name(alphabet))
    expression = parse(pattern, names=False)
    texts = list(dict.fromkeys(text for atom in atoms(expression) for text in atom.texts))
    if alphabet is None:
        alphabet = _implied_alphabet(texts)
    elif isinstance(alphabet, Text | CharacterClasses):
        given = alphabet.sets if isinstance(alphabet, CharacterClasses) else ()
        alphabet = CharacterClasses.dividing([*given, *map(_matched, [*texts, "\n"])])
    return _build(expression, alphabet, _by_character(alphabet))


def compile_names(pattern: str, alphabet: Alphabet, match: Matcher) -> Compiled:
    return _build(parse(pattern, names=True), alphabet, match)


def unquote(name: str) -> str:
    """A name without its double quotes, inside which a backslash protects the next character."""
    return re.sub(r'"((?:[^"\\]|\\.)*)"', lambda part: re.sub(r"\\(.)", r"\1", part[1]), name)


def _build(expression: Expression, alphabet: Alphabet, match: Matcher) -> Compiled:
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


def _matched(text: str) -> CodeSet:
    if len(text) == 1 and text != ".":
        return CodeSet.of([ord(text)])
    with warnings.catch_warnings(action="ignore"):
        return matched_by(_compiled(text).pattern)


def _implied_alphabet(texts: list[str]) -> Alphabet:
    characters: set[str] = set()
    for text in texts:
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
