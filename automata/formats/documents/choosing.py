"""The JSON fields of non-deterministic Mealy machines and MDPs."""

from querist.automata.choosing import MDP, ChoosingMachine, NondeterministicMealy
from querist.automata.choosing.core import WeightedEdge
from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, decode_symbol, encode_symbol
from querist.automata.formats.envelope import alphabet_field, field


def encode(model: ChoosingMachine) -> dict[str, Json]:
    def record(label: int, target: int, chance: float, seen: int) -> dict[str, Json]:
        fields = {"output": encode_symbol(model.values[label]), "to": target}
        if model.has_chances:
            fields["chance"] = chance
        return fields | {"seen": seen} if seen else fields

    document: dict[str, Json] = {
        "alphabet": list(map(encode_symbol, model.alphabet)),
        "initial": model.initial,
        "outcomes": [[[record(*o) for o in cell] for cell in row] for row in model.outcomes],
    }
    if model.names is not None:
        document["names"] = list(model.names)
    return document


def decode(document: dict[str, Json]) -> ChoosingMachine:
    kind = MDP if document["kind"] == MDP.kind else NondeterministicMealy
    alphabet, rows = alphabet_field(document), field(document, "outcomes", list)

    def state(record: dict[str, Json], name: str) -> int:
        if not 0 <= (number := field(record, name, int)) < len(rows):
            raise FormatError(f'"{name}" is {number}, but there are {len(rows)} states')
        return number

    edges: list[WeightedEdge] = []
    for source, row in enumerate(rows):
        if type(row) is not list or [type(cell) for cell in row] != [list] * len(alphabet):
            raise FormatError(f"state {source} must have an array of outcomes for each input")
        for symbol, cell in zip(alphabet, row):
            for record in cell:
                if type(record) is not dict or "output" not in record:
                    raise FormatError(f"state {source} has {record!r:.40} for an outcome")
                output, target = decode_symbol(record["output"]), state(record, "to")
                chance: Json = record.get("chance") if kind is MDP else 1.0
                edges.append((source, symbol, output, target, chance, record.get("seen", 0)))
    names = field(document, "names", list) if "names" in document else None
    initial = state(document, "initial")
    return kind.from_weighted_edges(edges, initial, range(len(rows)), alphabet, names)
