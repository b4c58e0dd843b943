"""Words in JSON Lines: on each line an object, a ``[word, label]`` pair or a word."""

import re
from collections import defaultdict
from collections.abc import Iterator

from querist.automata.errors import FormatError, LimitError
from querist.automata.formats.codec import Json, decode_symbol, parse_json
from querist.automata.samples import columns
from querist.automata.samples.sample import Records
from querist.automata.symbols import Symbol

_ONE_ARRAY = "this is one JSON array; write one record a line"


def lines(text: str) -> Iterator[tuple[int, Json]]:
    """The number and the value of each line that is not empty."""
    for line, content in enumerate(text.split("\n"), 1):
        if content.strip():
            try:
                yield line, parse_json(content)
            except (FormatError, LimitError) as error:
                cause = str(error).replace("line 1 column", "column")
                raise type(error)(f"line {line}: {cause}; write one record a line") from None


def read(text: str, symbols: str | None) -> Records:
    if re.match(r"\s*\[ *\n", text):
        raise FormatError(_ONE_ARRAY)
    values = dict(lines(text))
    match list(values.values()):
        case [[first, *_]] if isinstance(first, dict) or _is_pair(first):
            raise FormatError(_ONE_ARRAY)
    paired = all(map(_is_pair, values.values()))
    records = {line: _record(value, line, paired) for line, value in values.items()}
    found: dict[str, list[Symbol]] = defaultdict(list, word=[])
    present = {role for record in records.values() for role in record}
    if {"label", "output"} <= present:
        raise FormatError("some lines have a label and others an output")
    for record in records.values():
        for role in present:
            found[role].append(record.get(role, 1 if role == "count" else None))
    # JSON has arrays for symbols of several characters, so a string needs no guess.
    return columns.records(found, list(records), symbols or "characters")


def _is_pair(value: Json) -> bool:
    """Whether an array cannot sensibly be a word of two symbols."""
    match value:
        case [list(), _] | [str(), bool() | 0 | 1]:
            return True
    return False


def _record(value: Json, line: int, paired: bool) -> dict[str, Symbol]:
    if isinstance(value, dict):
        cells = list(value.values())
        fields = {role: cells[at] for role, at in columns.roles(value, line).items()}
        verdicts = [cell for cell in cells if type(cell) is bool]
        if len(verdicts) == 1 and "output" not in fields:
            fields.setdefault("label", verdicts[0])
    elif paired:
        fields = {"word": value[0], "output" if isinstance(value[1], list) else "label": value[1]}
    else:
        fields = {"word": value}
    if "word" not in fields:
        raise FormatError(f'line {line} has no key "word"')
    if not isinstance(fields["word"], str | list):
        raise FormatError(f"line {line}: a word is a string or an array: {fields['word']!r:.40}")
    try:
        return {role: decode_symbol(cell) for role, cell in fields.items()}
    except FormatError as error:
        raise FormatError(f"line {line}: {error}") from None
