"""The word files of the Abbadingo, PAutomaC and StaMinA competitions.

Abbadingo and PAutomaC files open with the number of words and the size of the alphabet. A line
then has a label (Abbadingo only), a length and the symbols. A StaMinA line has a sign and the
symbols. Symbols stay text. FlexFringe extends Abbadingo with attributes, which are left out.
"""

import re
from itertools import chain
from typing import TypeAlias

from querist.automata.errors import FormatError, LimitError
from querist.automata.samples.columns import check_spelling
from querist.automata.samples.sample import Records
from querist.automata.symbols import UNKNOWN, Symbol

MAX_ALPHABET = 1_000_000

Row: TypeAlias = tuple[int, list[str]]

_SIGNS: dict[str, Symbol] = {"+": True, "-": False, "?": UNKNOWN}
_LABELS: dict[str, Symbol] = {"1": True, "0": False, "-1": UNKNOWN, **_SIGNS}
# A title is a line that could not be mistaken for a damaged line of data.
_OPENING = re.compile(
    r"(?:[^\S\n]*+(?:[^\s\d+?-].*+)?\n)*+[^\S\n]*+"
    r"(?P<first>[+?-](?=\s|\Z)|(?P<words>\d{1,15})(?P<of_words>:\S+)?[^\S\n]+(?P<size>\d{1,15})"
    r"(?P<more>[:/]\S.*|(?:[^\S\n]+\d+)+)?[^\S\n]*(?=\n|\Z))"
)


def recognises(text: str) -> bool:
    opening = _OPENING.match(text)
    return opening is not None and text[: opening.start("first")].strip().count("\n") < 20


def read(text: str, format: str | None) -> Records:
    opening = _OPENING.match(text)
    skipped = text.count("\n", 0, opening.start("first")) if opening else 0
    lines = enumerate(map(str.split, text.split("\n")[skipped:]), skipped + 1)
    rows = [(line, fields) for line, fields in lines if fields and fields[0][0] != "#"]
    counted = opening is not None and opening["words"] is not None
    if format == "stamina" or (format is None and not counted):
        return _stamina(rows)
    if opening is None or not counted:
        raise FormatError("the first line must give the number of words and the alphabet's size")
    if opening["more"] and opening["more"][0] not in ":/":
        raise FormatError(
            f"line {rows[0][0]} is all numbers, but a header has two: the number of words and the "
            "alphabet's size; if it is a word, set the format to csv"
        )
    if opening["more"] or opening["of_words"]:
        rows = [(line, list(map(_without_attributes, fields))) for line, fields in rows]
    return _counted(rows[1:], int(opening["words"]), int(opening["size"]), format)


def _without_attributes(field: str) -> str:
    """FlexFringe writes ``symbol:attributes/data``, and says so in its header."""
    return field.partition("/")[0].partition(":")[0]


def _stamina(rows: list[Row]) -> Records:
    for line, fields in rows:
        if fields[0] not in _SIGNS:
            raise FormatError(f"line {line} must start with + or - and a space: {fields[0]!r:.40}")
    signs = [_SIGNS[fields[0]] for _, fields in rows]
    return Records([fields[1:] for _, fields in rows], [line for line, _ in rows], signs)


def _counted(rows: list[Row], promised: int, size: int, format: str | None) -> Records:
    start = 2 if (format or _dialect(rows)) == "abbadingo" else 1
    for line, fields in rows:
        if not _fits(fields, start):
            stated = fields[start - 1] if len(fields) >= start else "missing"
            found = max(0, len(fields) - start)
            raise FormatError(f"line {line}: the length is {stated:.40} but {found} symbols follow")
    if len(rows) != promised:
        raise FormatError(f"the header promises {promised:,} words but there are {len(rows):,}")
    if size > MAX_ALPHABET:
        raise LimitError(f"an alphabet may have at most {MAX_ALPHABET:,} symbols, not {size:,}")
    words = [fields[start:] for _, fields in rows]
    used, numbered = set(chain.from_iterable(words)), list(map(str, range(size)))
    if len(used) > size:
        raise FormatError(f"the header promises {size:,} symbols but the words have {len(used):,}")
    labels = _labels(rows) if start == 2 else None
    declared = numbered if used.issubset(numbered) else []
    return Records(words, [line for line, _ in rows], labels, declared=declared)


def _fits(fields: list[str], start: int) -> bool:
    return len(fields) >= start and fields[start - 1] == str(len(fields) - start)


def _dialect(rows: list[Row]) -> str:
    """The format that more lines fit, so that an error names the line that is really at fault."""
    labelled, plain = (sum(_fits(fields, start) for _, fields in rows) for start in (2, 1))
    if labelled == plain == len(rows) > 0:
        raise FormatError("every line fits both abbadingo and pautomac; name the format")
    return "abbadingo" if labelled >= plain else "pautomac"


def _labels(rows: list[Row]) -> list[Symbol]:
    """Booleans or, if there are further classes, the texts themselves."""
    texts = [fields[0] for _, fields in rows]
    check_spelling(texts, [line for line, _ in rows])
    if set(texts) <= _LABELS.keys():
        return [_LABELS[text] for text in texts]
    return [UNKNOWN if text == "-1" else text for text in texts]
