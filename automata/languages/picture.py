"""The diagram of a table: classes of characters on edges, and what brackets push and pop."""

from collections import defaultdict
from collections.abc import Set

from querist.automata.drawing import Diagram, Edge, Line, Node, check_size
from querist.automata.pushdown import Call, Pushdown, Return
from querist.automata.pushdown.paths import Paths
from querist.automata.symbols import Alphabet, show_distinctly
from querist.automata.text.alphabets import CharacterClasses, characters_of
from querist.automata.text.notation import class_label


def picture(
    alphabet: Alphabet, table: Pushdown, show_all: bool, marked: Set[tuple[int, int]] = frozenset()
) -> Diagram:
    """Without `show_all`, states on no accepted word are left out unless a `marked` step enters."""
    check_size(len(table.rows))
    shown = set(range(len(table.rows)))
    if not show_all:
        shown = {table.initial, *(place.state for place in Paths(table).contexts)}
    between: dict[tuple[int, int, bool], dict[str, list[int]]] = defaultdict(dict)
    for state, row in enumerate(table.rows):
        for code, move in row.items():
            for target, action in _targets(move).items():
                if (state, code) in marked or {state, target} <= shown:
                    actions = between[state, target, (state, code) in marked]
                    actions.setdefault(action, []).append(code)
    shown.update(target for _, target, _ in between)
    check_size(len(shown), len(between))

    names = show_distinctly(alphabet)

    def line(action: str, codes: list[int]) -> Line:
        text = ", ".join(names[code] for code in codes)
        if isinstance(alphabet, CharacterClasses):
            text = class_label(characters_of(alphabet, codes))
        return (text, action) if action else text

    edges = [
        Edge(
            source,
            target,
            tuple(line(*each) for each in actions.items()),
            tuple(alphabet[code] for codes in actions.values() for code in codes),
            highlighted,
        )
        for (source, target, highlighted), actions in between.items()
    ]
    nodes = [Node(state, (f"s{state}",), state in table.accepting) for state in sorted(shown)]
    notes = [] if show_all and not table.nests else ["An input that has no edge rejects the word."]
    notes += ["A word must end with nothing left to pop."] * table.nests
    return Diagram(tuple(nodes), tuple(edges), (table.initial,), tuple(notes))


def _targets(move: int | Call | Return) -> dict[int, str]:
    """Where a move leads, and what it does to the stack on the way."""
    if isinstance(move, Call):
        return {move.target: f"push {move.pushed}"}
    if isinstance(move, Return):
        popped = defaultdict(list)
        for symbol, target in move.targets.items():
            popped[target].append(str(symbol))
        return {target: f"pop {', '.join(symbols)}" for target, symbols in popped.items()}
    return {move: ""}
