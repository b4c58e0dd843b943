"""The JSON fields of a transducer. An output is a string, or an array of symbols."""

from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, decode_symbol, encode_symbol
from querist.automata.formats.envelope import alphabet_field, field
from querist.automata.machines import UNDEFINED
from querist.automata.transducers.packing import Output
from querist.automata.transducers.transducer import Transducer


def encode(transducer: Transducer) -> dict[str, Json]:
    def word(packed: str | None) -> Json:
        return None if packed is None else encode_symbol(transducer.packing.unpack(packed))

    return {
        "alphabet": list(map(encode_symbol, transducer.alphabet)),
        "initial": transducer.initial,
        "initial_output": word(transducer.opening),
        "transitions": [[None if t == UNDEFINED else t for t in r] for r in transducer.transitions],
        "outputs": [list(map(word, row)) for row in transducer.writes],
        "final_outputs": list(map(word, transducer.endings)),
    }


def decode(document: dict[str, Json]) -> Transducer:
    opening = _word(document.get("initial_output"))
    return Transducer(
        alphabet_field(document),
        _table(document, "transitions"),
        [list(map(_word, row)) for row in _table(document, "outputs")],
        map(_word, field(document, "final_outputs", list)),
        "" if opening is None else opening,
        field(document, "initial", int),
    )


def _table(document: dict[str, Json], name: str) -> list[list[Json]]:
    rows = field(document, name, list)
    if not all(type(row) is list for row in rows):
        raise FormatError(f'"{name}" must have an array for each state')
    return rows


def _word(value: Json) -> Output | None:
    if not isinstance(value, str | list | None):
        raise FormatError(f"an output is a string or an array, not {value!r:.40}")
    word: Output | None = decode_symbol(value)
    return word
