"""The JSON fields of DFAs, Moore machines and Mealy machines."""

from collections.abc import Iterable
from itertools import chain

from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, decode_symbol, encode_symbol
from querist.automata.formats.envelope import alphabet_field, field
from querist.automata.machines import DFA, UNDEFINED, Machine, Mealy, Moore
from querist.automata.symbols import ACCEPT, Symbol


def encode(machine: Machine) -> dict[str, Json]:
    document: dict[str, Json] = {
        "alphabet": list(map(encode_symbol, machine.alphabet)),
        "initial": machine.initial,
        "transitions": [
            [None if t == UNDEFINED else t for t in row] if UNDEFINED in row else list(row)
            for row in machine.transitions
        ],
    }
    used = set(chain.from_iterable(machine.labels))
    value = {code: encode_symbol(machine.values[code]) for code in used}
    if isinstance(machine, DFA):
        document["accepting"] = [s for s, (label,) in enumerate(machine.labels) if label == ACCEPT]
    elif machine.labels_edges:
        document["outputs"] = [
            [None if target == UNDEFINED else value[label] for target, label in zip(*pair)]
            for pair in zip(machine.transitions, machine.labels)
        ]
    else:
        document["outputs"] = [value[label] for (label,) in machine.labels]
    if machine.names is not None:
        document["names"] = list(machine.names)
    return document


def decode(document: dict[str, Json]) -> Machine:
    alphabet, initial = alphabet_field(document), field(document, "initial", int)
    rows = _array_of(list, document, "transitions")
    names = _array_of(str, document, "names") if "names" in document else None
    if document["kind"] == "dfa":
        return DFA(alphabet, rows, _array_of(int, document, "accepting"), initial, names)
    if document["kind"] == "moore":
        return Moore(alphabet, rows, _symbols(field(document, "outputs", list)), initial, names)
    outputs = map(_symbols, _array_of(list, document, "outputs"))
    return Mealy(alphabet, rows, outputs, initial, names)


def _symbols(values: Iterable[Json]) -> list[Symbol]:
    return [value if type(value) is str else decode_symbol(value) for value in values]


def _array_of(kind: type, document: dict[str, Json], name: str) -> list[Json]:
    items = field(document, name, list)
    for position, item in enumerate(items):
        if type(item) is not kind:
            raise FormatError(f'"{name}" cannot have {item!r:.40} at position {position}')
    return items
