"""The JSON fields of PFAs and weighted automata."""

from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, decode_symbol, encode_symbol
from querist.automata.formats.envelope import alphabet_field, field
from querist.automata.probabilistic.models import PFA, WeightedAutomaton


def encode(automaton: WeightedAutomaton) -> dict[str, Json]:
    document: dict[str, Json] = {
        "alphabet": list(map(encode_symbol, automaton.alphabet)),
        "initial": [[state, weight] for state, weight in automaton.start.items()],
        "edges": [[s, encode_symbol(symbol), w, t] for s, symbol, w, t in automaton.edges],
        "final": list(automaton.final),
    }
    if isinstance(automaton, PFA) and automaton.traps:
        document["endless"] = True
    return document


def decode(document: dict[str, Json]) -> WeightedAutomaton:
    alphabet, final = alphabet_field(document), field(document, "final", list)
    listed = _records(document, "edges", "source", "input", "weight", "target")
    edges = [(source, decode_symbol(symbol), w, target) for source, symbol, w, target in listed]
    starts = _records(document, "initial", "state", "weight")
    initial = dict(starts)
    if len(initial) < len(starts):
        raise FormatError('"initial" lists a state twice')
    if document["kind"] == "pfa":
        return PFA(alphabet, edges, final, initial, endless=document.get("endless") is True)
    return WeightedAutomaton(alphabet, edges, final, initial)


def _records(document: dict[str, Json], name: str, *parts: str) -> list[Json]:
    records = field(document, name, list)
    for record in records:
        if type(record) is not list or len(record) != len(parts) or type(record[0]) is not int:
            raise FormatError(f'"{name}" lists [{", ".join(parts)}], not {record!r:.40}')
    return records
