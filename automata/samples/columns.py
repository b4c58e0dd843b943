"""What the named columns of CSV and the keys of JSON Lines mean."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from querist.automata.errors import FormatError
from querist.automata.samples.sample import Records
from querist.automata.symbols import UNKNOWN, Symbol

_NAMES = {
    "word": "word words string sequence trace input inputs text",
    "label": "label labels class accepted accept accepts accepting member valid result answer",
    "output": "output outputs translation",
    "count": "count frequency occurrences",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_YES = "1 1.0 +1 + true t yes y accept accepted positive pos"
_NO = "0 0.0 -1 -1.0 - false f no n reject rejected negative neg"
_TRUTH = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_EMPTY_WORD = ("ε", "λ")
MAX_COUNT = 10**12


def roles(names: Iterable[str], line: int) -> dict[str, int]:
    """The position of each column that has a meaning, if the word is among them."""
    listed = [name.strip().lower() for name in names]
    meanings = [_ROLES.get(name) for name in listed]
    if "word" not in meanings:
        return {}
    for rivals in (["word"], ["label", "output"], ["count"]):
        found = [name for name, role in zip(listed, meanings) if role in rivals]
        if len(found) > 1:
            raise FormatError(f"line {line} has both {found[0]} and {found[1]}; rename one")
    return {role: position for position, role in enumerate(meanings) if role}


def truth(value: Symbol) -> bool | None:
    """What a label says, if it is a way to write yes or no."""
    return _TRUTH.get(str(value).strip().lower())


def records(
    columns: Mapping[str, Sequence[Symbol]], lines: Sequence[int], symbols: str | None
) -> Records:
    """`columns` has a cell for each line, by role. A cell that is absent is None."""
    answers = counts = None
    if "label" in columns:
        answers = _labels(columns["label"])
    elif "output" in columns:
        cells = columns["output"]
        if _are_labels(cells, columns["word"]):
            answers = _labels(cells)
        else:
            outputs = zip(cells, _words([cell or "" for cell in cells], symbols, "outputs"))
            answers = [UNKNOWN if cell is None else tuple(word) for cell, word in outputs]
    if "count" in columns:
        counts = list(map(_count, columns["count"], lines))
    return Records(_words(columns["word"], symbols, "words"), lines, answers, counts)


def _are_labels(outputs: Sequence[Symbol], words: Sequence[Symbol]) -> bool:
    """A column called output may hold one verdict for each word."""
    if any(not isinstance(cell, str | tuple | None) for cell in outputs):
        return True
    return all(truth(cell) is not None for cell in outputs) and any(len(w) != 1 for w in words)


def _labels(cells: Sequence[Symbol]) -> list[Symbol]:
    stripped = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
    labels = [UNKNOWN if cell in (None, "", "?") else cell for cell in stripped]
    meaning = {label: truth(label) for label in set(labels) if label is not UNKNOWN}
    three_classes = {"-1", "0"} <= {str(label).removesuffix(".0") for label in meaning}
    if three_classes or None in meaning.values():
        return labels
    return [meaning.get(label, UNKNOWN) for label in labels]


def _words(cells: Sequence[Symbol], symbols: str | None, what: str) -> list[Sequence[Symbol]]:
    """Divide every text in the same way. JSON arrays are divided already."""
    words = ["" if cell in _EMPTY_WORD else cell for cell in cells]
    if (symbols or _division([word for word in words if isinstance(word, str)], what)) == "spaces":
        return [word.split() if isinstance(word, str) else word for word in words]
    return words


def _division(texts: list[str], what: str) -> str:
    split = [text.split() for text in texts]
    if all(len(parts) < 2 for parts in split):
        return "characters"
    parts = list(chain.from_iterable(split))
    # Symbols recur. Where few parts do, the space is as likely to be a character like any other.
    distinct = set(parts)
    if len(distinct) > max(len(parts) // 4, len(set("".join(distinct)))):
        raise FormatError(
            f"cannot tell whether the spaces in the {what} separate symbols or are symbols; "
            "set symbols to spaces or to characters"
        )
    return "spaces"


def _count(cell: Symbol, line: int) -> int:
    text = str(cell).strip().removesuffix(".0")
    if not (text.isdecimal() and len(text) < 20 and 0 < int(text) <= MAX_COUNT):
        raise FormatError(f"line {line}: a count is a whole number from 1 to 10^12: {cell!r:.40}")
    return int(text)
