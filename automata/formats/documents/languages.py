"""The JSON fields of DFAs over text and of nested automata."""

from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, encode_symbol
from querist.automata.formats.envelope import alphabet_field, field
from querist.automata.languages.dfa import TextDFA
from querist.automata.languages.nested import NestedAutomaton
from querist.automata.pushdown import Call, Return
from querist.automata.symbols import Alphabet
from querist.automata.text import CharacterClasses, CodeSet

_MOVES = {"edges": 3, "calls": 4, "returns": 4}
"""The fields that list moves, with the length of an entry."""


def encode(model: TextDFA | NestedAutomaton) -> dict[str, Json]:
    table, inputs = model.table, model.alphabet
    document: dict[str, Json] = (
        {"classes": [[[r[0], r[-1]] for r in each.ranges] for each in inputs.sets]}
        if isinstance(inputs, CharacterClasses)
        else {"alphabet": list(map(encode_symbol, inputs))}
    )
    document |= {"initial": table.initial, "accepting": sorted(table.accepting)}
    if isinstance(model, TextDFA):
        rows = [list(map(row.get, range(len(inputs)))) for row in table.rows]
        return document | {"transitions": rows}
    document |= {name: [] for name in _MOVES}
    for state, row in enumerate(table.rows):
        for code, move in row.items():
            if isinstance(move, Call):
                document["calls"].append([state, code, move.pushed, move.target])
            elif isinstance(move, Return):
                document["returns"] += [[state, code, *each] for each in move.targets.items()]
            else:
                document["edges"].append([state, code, move])
    return document


def decode(document: dict[str, Json]) -> TextDFA | NestedAutomaton:
    over_text = document["kind"] == "text" or "classes" in document
    inputs = _classes(document) if over_text else alphabet_field(document)
    initial, accepting = field(document, "initial", int), field(document, "accepting", list)
    if not all(type(state) is int for state in accepting):
        raise FormatError('"accepting" must list states')
    if document["kind"] == "text":
        rows = field(document, "transitions", list)
        if not all(type(row) is list for row in rows):
            raise FormatError('"transitions" must have a row for each state')
        return TextDFA(inputs, rows, accepting, initial)

    edges, calls, returns = (_moves(document, name, inputs) for name in _MOVES)
    ends = (move[end] for move in (*edges, *calls, *returns) for end in (0, -1))
    return NestedAutomaton.from_edges(
        edges,
        calls=calls,
        returns=returns,
        initial=initial,
        accepting=accepting,
        states=sorted({initial, *accepting, *ends}),
        alphabet=inputs,
    )


def _classes(document: dict[str, Json]) -> CharacterClasses:
    def span(entry: Json) -> range:
        match entry:
            case [int(first), int(last)] if 0 <= first <= last < 1 << 21:
                return range(first, last + 1)
        raise FormatError(f"{entry!r:.40} is not a first and a last code point")

    classes = field(document, "classes", list)
    if not all(type(each) is list for each in classes):
        raise FormatError('"classes" must have a list of ranges for each class')
    return CharacterClasses(CodeSet.of_ranges(map(span, each)) for each in classes)


def _moves(document: dict[str, Json], name: str, inputs: Alphabet) -> list[Json]:
    entries = field(document, name, list)
    for entry in entries:
        numbers = type(entry) is list and list(map(type, entry)) == [int] * _MOVES[name]
        if not numbers or not 0 <= entry[1] < len(inputs):
            raise FormatError(f'"{name}" cannot have {entry!r:.40}')
    return [(source, inputs[code], *rest) for source, code, *rest in entries]
