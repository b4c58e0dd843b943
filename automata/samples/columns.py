"""What the named columns of CSV and the keys of JSON Lines mean."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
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
WORD_NAMES = _NAMES["word"].split()
_YES = "+ true t yes y accept accepted positive pos"
_NO = "- false f no n reject rejected negative neg"
_TRUTH = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_NUMBERS = {1.0: True, 0.0: False, -1.0: False}
_MISSING = ("", "?", "nan", "na", "n/a")
_EMPTY_WORD = ("ε", "λ")
_MISTYPED_SHARE = 0.2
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


def is_missing(cell: Symbol) -> bool:
    return cell is None or str(cell).strip().lower() in _MISSING


def truth(value: Symbol) -> bool | None:
    """What a label says, if it is a way to write yes or no."""
    text = str(value).strip().lower()
    try:
        return _NUMBERS.get(float(text))
    except ValueError:
        return _TRUTH.get(text)


def records(
    columns: Mapping[str, Sequence[Symbol]], lines: Sequence[int], symbols: str | None
) -> Records:
    """`columns` has a cell for each line, by role. A cell that is absent is None."""
    answers = counts = None
    if "label" in columns:
        answers = _labels(columns["label"], lines)
    elif "output" in columns:
        cells = columns["output"]
        if _are_labels(cells, columns["word"]):
            answers = _labels(cells, lines)
        else:
            division = symbols or ("spaces" if _are_names(cells, columns["word"]) else None)
            outputs = zip(cells, _words([cell or "" for cell in cells], division, "outputs"))
            answers = [UNKNOWN if cell is None else tuple(word) for cell, word in outputs]
    if "count" in columns:
        counts = list(map(_count, columns["count"], lines))
    return Records(_words(columns["word"], symbols, "words"), lines, answers, counts)


def _are_labels(outputs: Sequence[Symbol], words: Sequence[Symbol]) -> bool:
    """A column called output may hold one verdict for each word."""
    if any(not isinstance(cell, str | tuple | None) for cell in outputs):
        return True
    return all(truth(cell) is not None for cell in outputs) and any(len(w) != 1 for w in words)


def _are_names(outputs: Sequence[Symbol], words: Sequence[Symbol]) -> bool:
    """Beside ``coin push``, a recurring ``tea`` is one output and not three."""
    spaced = any(" " in word for word in words) and not any(" " in (cell or "") for cell in outputs)
    return spaced and all(outputs) and 2 * len(set(outputs)) <= max(len(outputs), 6)


def _labels(cells: Sequence[Symbol], lines: Sequence[int]) -> list[Symbol]:
    """Booleans if every label is a way to write yes or no; otherwise classes, as they stand."""
    labels = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
    uses = Counter(labels)
    missing = set(filter(is_missing, uses))
    meaning = {label: truth(label) for label in uses if label not in missing}
    others = [label for label, said in meaning.items() if said is None]
    check_spelling(labels, lines)
    if others or {"-1", "0"} <= {str(label).removesuffix(".0") for label in meaning}:
        return [UNKNOWN if label in missing else label for label in labels]
    return [meaning.get(label, UNKNOWN) for label in labels]


def check_spelling(labels: Sequence[Symbol], lines: Sequence[int]) -> None:
    """Refuse labels among yes and no that are too few, or too like them, to be further classes."""
    uses = Counter(labels)
    meaning = {label: truth(label) for label in uses if not is_missing(label)}
    odd = [label for label, said in meaning.items() if said is None]
    numbered = all(re.fullmatch(r"[+-]?\d+(\.0*)?", str(label)) for label in meaning)
    if not odd or numbered or not {True, False} <= set(meaning.values()):
        return
    spellings = [str(label).lower() for label, said in meaning.items() if said is not None]
    count = sum(map(uses.__getitem__, odd))
    rare = count <= max(1, _MISTYPED_SHARE * len(labels)) and max(map(uses.__getitem__, odd)) <= 2
    if rare or all(get_close_matches(str(label).lower(), spellings, cutoff=0.65) for label in odd):
        which = "the only label that is" if count == 1 else f"one of {count:,} labels that are"
        line = lines[labels.index(odd[0])]
        raise FormatError(f"line {line}: {odd[0]!r:.40} is {which} not yes or no")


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
    # Symbols recur. Where few parts do, or most stand only alone, a space may be a character.
    distinct = set(parts)
    joined = {part for parts in split if len(parts) > 1 for part in parts}
    few_recur = len(distinct) > max(len(parts) // 4, len(set("".join(distinct))))
    spaced = sum(len(parts) > 1 for parts in split)
    strays = len(distinct - joined) > spaced and joined.isdisjoint(texts)
    if few_recur or strays or len(distinct) >= 2 * len(joined):
        raise FormatError(
            f"cannot tell whether the spaces in the {what} separate symbols or are symbols; "
            "set symbols to spaces or to characters"
        )
    return "spaces"


def _count(cell: Symbol, line: int) -> int:
    text = str(cell).strip()
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?\d{1,2}", text):  # As spreadsheets write large numbers.
        text = str(float(text))
    text = text.removesuffix(".0")
    if not (text.isdecimal() and len(text) < 20 and 0 < int(text) <= MAX_COUNT):
        raise FormatError(f"line {line}: a count is a whole number from 1 to 10^12: {cell!r:.40}")
    return int(text)
