"""What Unicode and Python say about characters. The tables are built on first use."""

import re
import sys
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Hashable
from functools import cache
from itertools import groupby

from querist.automata.text.ranges import CodeSet

EVERYTHING = CodeSet((0, sys.maxunicode + 1))
ASCII = CodeSet((0, 0x80))
PRINTABLE_ASCII = CodeSet((0x20, 0x7F))
SURROGATES = CodeSet((0xD800, 0xE000))
"""A `str` may hold these, but no file or pipe can, so they are never asked or generated."""

_OFTEN_SPECIAL = "\x85\xa0\u2028\u2029\ufeff\ufffd\ufffe\uffff\u0130\u0131\u017f\u212a"
"""Line ends, marks of encodings, and the letters whose other case is in ASCII."""


@cache
def _every_character() -> str:
    return array("I", EVERYTHING.ranges[0]).tobytes().decode("utf-32", "surrogatepass")


@cache
def matched_by(atom: str) -> CodeSet:
    """The characters that `re` matches with a pattern for one character."""
    runs = re.finditer(f"(?:{atom})++", _every_character())
    return CodeSet.of_ranges(range(*run.span()) for run in runs)


@cache
def categories() -> dict[str, CodeSet]:
    """Unicode's general categories, such as ``Lu``."""
    found, start = defaultdict(list), 0
    for name, run in groupby(map(unicodedata.category, _every_character())):
        stop = start + len(list(run))
        found[name].append(range(start, stop))
        start = stop
    return {name: CodeSet.of_ranges(ranges) for name, ranges in found.items()}


@cache
def groups() -> list[CodeSet]:
    """Characters that programs seldom tell apart. Each ASCII character is a group of its own.

    The rest are grouped by general category, by the tests that `str` offers, by their value as a
    digit, and by the bytes that they take.
    """
    alone = [*ASCII, *map(ord, _OFTEN_SPECIAL)]
    apart = CodeSet.of(alone) | SURROGATES
    found = [CodeSet.of([code]) for code in alone]
    for name, members in categories().items():
        if name in ("Cn", "Co"):
            parts = [
                (members - apart) & CodeSet(plane) for plane in ((0, 1 << 16), (1 << 16, 1 << 21))
            ]
        else:
            alike: dict[Hashable, list[int]] = defaultdict(list)
            for code in members - apart:
                alike[_traits(chr(code))].append(code)
            parts = list(map(CodeSet.of, alike.values()))
        found += parts
    return sorted(found, key=lambda group: group[0])


def _traits(character: str) -> Hashable:
    return (
        character > "\xff",
        len(character.encode()),
        unicodedata.decimal(character, None),
        character.isdigit(),
        character.isnumeric(),
        character.isidentifier(),
        ("a" + character).isidentifier(),
        character.islower(),
        character.isupper(),
    )
