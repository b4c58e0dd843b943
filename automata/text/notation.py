"""Sets of characters as people write them."""

from collections import defaultdict
from functools import cache, lru_cache

from querist.automata.text.ranges import CodeSet
from querist.automata.text.unicode import ASCII, EVERYTHING, categories, matched_by

_ESCAPES = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\f": r"\f", "\v": r"\v"}
_SHORTHANDS = r"\D", r"\S", r"\W", r"\w", r"\s", r"\d"
_SPECIAL, _SPECIAL_IN_CLASS = r"\.^$*+?{}[]|()", r"\^[]-"
_FEW_RANGES = 8
_LONGEST_LABEL = 60


@lru_cache(maxsize=4096)
def class_pattern(characters: CodeSet) -> str:
    """The shortest pattern that we know for exactly these characters, in the notation of `re`."""
    if len(characters) == 1:
        return _escaped(characters[0], _SPECIAL)
    others = EVERYTHING - characters
    if not (characters and others):
        return r"[\s\S]" if characters else r"[^\s\S]"
    if others == CodeSet.of([ord("\n")]):
        return "."
    inside, outside = _members(characters), _members(others)
    if inside in _SHORTHANDS or outside in _SHORTHANDS:
        return inside if inside in _SHORTHANDS else outside.swapcase()
    # "All but" reads badly for a few characters, even where it is shorter.
    negated = len(outside) < len(inside) and not characters <= ASCII
    return f"[^{outside}]" if negated else f"[{inside}]"


def class_label(characters: CodeSet) -> str:
    r"""A short text for a picture. It may name categories, as in ``[\p{L}_]``, or be cut short."""
    pattern = class_pattern(characters)
    if len(characters) == 1 and chr(characters[0]).isprintable():
        alone = chr(characters[0])
        return repr(alone) if alone in " .,:;-_'`" else alone
    if len(pattern) > _LONGEST_LABEL:
        named = f"[{_by_category(characters)}]", f"[^{_by_category(EVERYTHING - characters)}]"
        pattern = min(pattern, *named, key=len)
    if len(pattern) > _LONGEST_LABEL:
        return f"{pattern[:_LONGEST_LABEL]}…] ({len(characters):,} characters)"
    return pattern


def _members(characters: CodeSet) -> str:
    """What stands between the brackets of a class."""
    text, rest = "", characters
    if len(characters.ranges) > _FEW_RANGES:
        for shorthand in _SHORTHANDS:
            matched = matched_by(shorthand)
            if matched <= characters and matched & rest:
                text, rest = text + shorthand, rest - matched
    return min(text + _ranges(rest), _ranges(characters), key=len)


def _by_category(characters: CodeSet) -> str:
    text, rest = "", characters
    for name, members in _named_categories().items():
        if members - ASCII <= rest and members <= characters:
            text, rest = text + rf"\p{{{name}}}", rest - members
    return text + _ranges(rest)


@cache
def _named_categories() -> dict[str, CodeSet]:
    major = defaultdict(list)
    for name, members in categories().items():
        major[name[0]].append(members)
    return {name: CodeSet.union(sets) for name, sets in major.items()} | categories()


def _ranges(characters: CodeSet) -> str:
    text = hyphen = ""
    for span in (part for whole in characters.ranges for part in _at_digits(whole)):
        if len(span) > 3:
            text += "-".join(_escaped(code, _SPECIAL_IN_CLASS) for code in (span[0], span[-1]))
        else:
            hyphen += "-" * (ord("-") in span)
            text += "".join(_escaped(c, _SPECIAL_IN_CLASS) for c in span if c != ord("-"))
    return text + hyphen


def _at_digits(span: range) -> list[range]:
    """``./0-9`` is clearer than ``.-9``."""
    digits = range(ord("0"), ord("9") + 1)
    if digits[0] in span and digits[-1] in span and len(span) <= len(digits) + 5:
        parts = range(span.start, digits.start), digits, range(digits.stop, span.stop)
        return [part for part in parts if part]
    return [span]


def _escaped(code: int, special: str) -> str:
    character = chr(code)
    if character in special:
        return "\\" + character
    if character in _ESCAPES:
        return _ESCAPES[character]
    plain = character.isprintable() and (code < 0x80 or (character.isalpha() and code < 0x530))
    if plain:
        return character
    return (
        rf"\x{code:02x}"
        if code < 0x100
        else rf"\u{code:04x}"
        if code < 0x10000
        else rf"\U{code:08x}"
    )
