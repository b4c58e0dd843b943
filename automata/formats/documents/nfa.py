"""The JSON fields of an NFA."""

from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, encode_symbol
from querist.automata.formats.envelope import alphabet_field, field
from querist.automata.nfa import NFA


def encode(nfa: NFA) -> dict[str, Json]:
    return {
        "alphabet": list(map(encode_symbol, nfa.alphabet)),
        "initial": sorted(nfa.initial),
        "accepting": sorted(nfa.accepting),
        "transitions": [list(map(sorted, row)) for row in nfa.transitions],
    }


def decode(document: dict[str, Json]) -> NFA:
    rows = field(document, "transitions", list)
    if not all(type(row) is list and all(type(entry) is list for entry in row) for row in rows):
        raise FormatError('"transitions" must have a list of states for each state and input')
    accepting, initial = field(document, "accepting", list), field(document, "initial", list)
    return NFA(alphabet_field(document), rows, accepting, initial)
