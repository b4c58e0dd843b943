"""KISS2 state tables of circuits, as Mealy machines.

An input is a whole vector of bits, as text. A row covers every vector that its cube matches,
where ``-`` matches both bits. A ``-`` in an output stays: the circuit may give either bit. A step
that no row covers is undefined. A step that has an output but any next state leads to one extra
state, ``*``, in which every step is undefined.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from querist.automata.errors import FormatError, LimitError
from querist.automata.machines import Mealy

MAX_INPUT_BITS = 16
MAX_TRANSITIONS = 5_000_000
"""Bounds both the table and the steps that the rows spell out."""

UNSPECIFIED = "*"
_ANY_STATE = (UNSPECIFIED, "-", "ANY")


class _Row(NamedTuple):
    line: int
    cube: str
    source: str
    target: str
    output: str


def loads(text: str) -> Mealy:
    settings, rows = _parse(text)
    ends = (name for row in rows for name in (row.source, row.target) if name not in _ANY_STATE)
    states = list(dict.fromkeys(ends))
    if not states:
        raise FormatError("there are no transitions")
    initial = settings.get(".r", states[0])
    if initial not in states:
        raise FormatError(f"the reset state {initial:.40} is in no transition")
    if settings.get(".p", str(len(rows))) != str(len(rows)):
        raise FormatError(f".p promises {settings['.p']:.20} rows but there are {len(rows)}")
    if settings.get(".s", str(len(states))) != str(len(states)):
        raise FormatError(f".s promises {settings['.s']:.20} states but there are {len(states)}")
    _check_bits(rows, settings)
    _check_size(rows, len(states))

    steps: dict[tuple[str, str], _Row] = {}
    for row in rows:
        for source in states if row.source in _ANY_STATE else [row.source]:
            for vector in _vectors(row.cube):
                earlier = steps.setdefault((source, vector), row)
                if earlier is not row:
                    steps[source, vector] = _overlaid(earlier, row, source, vector)
    edges = [
        (source, vector, row.output, UNSPECIFIED if row.target in _ANY_STATE else row.target)
        for (source, vector), row in steps.items()
        if row.target not in _ANY_STATE or row.output.strip("-")
    ]
    alphabet = _vectors("-" * len(rows[0].cube))
    return Mealy.from_edges(edges, initial, states=states, alphabet=alphabet)


def _parse(text: str) -> tuple[dict[str, str], list[_Row]]:
    settings: dict[str, str] = {}
    rows = []
    for line, fields in _statements(text):
        keyword = fields[0].lower()
        if keyword in (".e", ".end", ".end_kiss"):
            break
        if keyword.startswith("."):
            settings[keyword] = " ".join(fields[1:])
        elif not settings and keyword[0] not in "01-":
            continue  # A title.
        elif len(fields) == 4:
            rows.append(_Row(line, *fields))
        else:
            raise FormatError(f"line {line} must have inputs, a state, the next state and outputs")
    return settings, rows


def _statements(text: str) -> Iterator[tuple[int, list[str]]]:
    """The last line and the fields of each statement. A final backslash continues a line."""
    fields: list[str] = []
    for line, content in enumerate([*text.split("\n"), ""], 1):
        content = content.partition("#")[0].rstrip()
        fields += content.removesuffix("\\").split()
        if fields and not content.endswith("\\"):
            yield line, fields
            fields = []


def _check_bits(rows: list[_Row], settings: dict[str, str]) -> None:
    inputs = settings.get(".i", str(len(rows[0].cube)))
    outputs = settings.get(".o", str(len(rows[0].output)))
    for row in rows:
        for bits, width in ((row.cube, inputs), (row.output, outputs)):
            if str(len(bits)) != width or bits.strip("01-"):
                raise FormatError(f"line {row.line}: {bits:.40} is not {width:.20} of 0, 1 and -")


def _check_size(rows: list[_Row], states: int) -> None:
    bits = len(rows[0].cube)
    if bits > MAX_INPUT_BITS:
        raise LimitError(f"{bits} input bits are past the limit of {MAX_INPUT_BITS}")
    spelled = sum((states if r.source in _ANY_STATE else 1) << r.cube.count("-") for r in rows)
    if max(spelled, states << bits) > MAX_TRANSITIONS:
        raise LimitError(f"the table expands past the limit of {MAX_TRANSITIONS:,} transitions")


def _vectors(cube: str) -> list[str]:
    return list(map("".join, product(*("01" if bit == "-" else bit for bit in cube))))


def _overlaid(earlier: _Row, later: _Row, source: str, vector: str) -> _Row:
    """Two rows for one step. Each may settle what the other leaves open."""
    targets = {earlier.target, later.target}.difference(_ANY_STATE)
    bits = [{ours, theirs} - {"-"} for ours, theirs in zip(earlier.output, later.output)]
    if len(targets) > 1 or any(len(choice) > 1 for choice in bits):
        raise FormatError(
            f"lines {earlier.line} and {later.line} disagree on what state {source:.40} "
            f"does with input {vector}"
        )
    output = "".join(choice.pop() if choice else "-" for choice in bits)
    return earlier._replace(target=targets.pop() if targets else UNSPECIFIED, output=output)
