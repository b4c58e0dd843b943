"""Choosing the reader for a file of words."""

from collections.abc import Iterable
from pathlib import Path

from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike, blaming, read_text
from querist.automata.samples import competitions, json_lines, table
from querist.automata.samples.sample import Sample
from querist.automata.symbols import Symbol

FORMATS = ("abbadingo", "pautomac", "stamina", "csv", "jsonl")
MAX_FILE_BYTES = 200_000_000

SUFFIXES = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}


def read_sample(
    path: PathLike,
    format: str | None = None,
    *,
    symbols: str | None = None,
    alphabet: Iterable[Symbol] | None = None,
    noisy: bool = False,
) -> Sample:
    """Read a file of words. Its suffix, or else its content, shows which of `FORMATS` it has.

    `symbols` says how the text of a word in CSV or JSON Lines divides: into "characters", or at
    "spaces". A `noisy` sample may give one word several answers.
    """
    text = read_text(path, MAX_FILE_BYTES)
    format = format or SUFFIXES.get(Path(path).suffix.lower())
    with blaming(path):
        return parse_sample(text, format, symbols=symbols, alphabet=alphabet, noisy=noisy)


def parse_sample(
    text: str,
    format: str | None = None,
    *,
    symbols: str | None = None,
    alphabet: Iterable[Symbol] | None = None,
    noisy: bool = False,
) -> Sample:
    format = format and format.lower()
    if format not in (None, *FORMATS):
        raise UsageError(f"the format is one of {', '.join(FORMATS)}, not {format!r}")
    if symbols not in (None, "characters", "spaces"):
        raise UsageError(f"symbols is 'characters' or 'spaces', not {symbols!r}")
    if format is None and text.lstrip().startswith(("{", "[")):
        format = "jsonl"
    elif format is None and (table.has_header(text) or not competitions.recognises(text)):
        format = "csv"
    if format == "jsonl":
        records = json_lines.read(text, symbols)
    elif format == "csv":
        records = table.read(text, symbols)
    else:
        records = competitions.read(text, format)
    return Sample.of_records(records, alphabet, noisy=noisy)
