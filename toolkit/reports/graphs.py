"""Every kind of model as one list of moves, which the page's script can run."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from querist.automata.analysis import Diff
from querist.automata.choosing import MDP
from querist.automata.choosing.core import ChoosingMachine
from querist.automata.choosing.picture import percentage
from querist.automata.languages import NestedAutomaton
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.probabilistic import PFA, WeightedAutomaton
from querist.automata.pushdown import Call, Return
from querist.automata.symbols import Alphabet, identity, show, show_distinctly, show_word
from querist.automata.text.alphabets import CharacterClasses, characters_of, is_characters
from querist.automata.text.notation import class_label
from querist.automata.transducers import Transducer
from querist.automata.trees import TreeAutomaton

MAX_MOVES = 200_000
"""A larger model is left out of the page, and only the given traces can be read."""


class Move(NamedTuple):
    source: int
    """-1 for a rule of a tree automaton, which applies wherever its `children` are at hand."""
    input: int
    target: int
    output: str = ""
    more: dict[str, Any] | None = None
    """Any of `weight`, `note`, `push`, `pop`, `writes`, `children` and `box`."""


@dataclass
class Graph:
    kind: str
    """How the script sums up a run; see ``runs.js``."""
    alphabet: Alphabet
    names: list[str]
    initial: int
    moves: list[Move]
    column: str = "output"
    """What a move's `output` is."""
    extra: dict[str, Any] = field(default_factory=dict)
    """What this kind needs besides, such as the accepting states."""
    choices: dict[Hashable, str] = field(default_factory=dict)
    """If the output decides between moves: the text of each, by its `identity`."""

    def inputs(self) -> list[str]:
        if isinstance(self.alphabet, CharacterClasses):
            return list(map(class_label, self.alphabet.sets))
        return show_distinctly(self.alphabet)

    def to_json(self) -> dict[str, Any]:
        texts = dict.fromkeys(move.output for move in self.moves)
        outputs = {text: number for number, text in enumerate(texts)}
        typed = is_characters(self.alphabet) and self.kind != "witnesses"
        codes = range(len(self.alphabet) * typed)
        return self.extra | {
            "kind": self.kind,
            "column": self.column,
            "inputs": self.inputs(),
            "characters": [characters_of(self.alphabet, [code]).bounds for code in codes],
            "outputs": list(outputs),
            "names": self.names,
            "initial": self.initial,
            "moves": [[*m[:3], outputs[m.output], *filter(None, [m.more])] for m in self.moves],
        }


def graph_of(model: Model) -> Graph | None:
    """None if the model is too large, or of a kind that has no moves to take."""
    size = (
        len(model.rules) if isinstance(model, TreeAutomaton) else len(model) * len(model.alphabet)
    )
    build = next((build for kind, build in _BUILDERS.items() if isinstance(model, kind)), None)
    graph = build(model) if build and size <= MAX_MOVES else None
    return graph if graph and len(graph.moves) <= MAX_MOVES else None


def graph_of_witnesses(diff: Diff) -> tuple[Graph, list[list[int]]]:
    """The steps of the diff's diagram, and for each cause the moves that its witness takes."""
    diagram = diff.diagram()
    alphabet = Alphabet(symbol for cause in diff.causes for symbol in cause.witness.word)
    numbers: dict[Move, int] = {}
    routes = []
    for cause, path in zip(diff.causes, diff.paths()):
        word, steps = cause.witness.word, cause.witness.steps
        outputs = [" ≠ ".join(dict.fromkeys(step.shown()[1:])) for step in steps]
        if len(path) <= len(word):  # A word that is answered as a whole gives only its end.
            path, outputs = [0], [""] * len(word)
            for symbol in word:
                edge = diagram.edge_for(path[-1], symbol)
                path.append(edge.target if edge else 0)
        moves = map(Move, path, alphabet.encode(word), path[1:], outputs)
        routes.append([numbers.setdefault(move, len(numbers)) for move in moves])
    names = [node.lines[0] for node in diagram.nodes]
    return Graph("witnesses", alphabet, names, 0, list(numbers)), routes


def _machine(model: Machine) -> Graph:
    shown = model.shown_outputs()
    if isinstance(model, DFA):
        shown = {label: "accepts" if model.values[label] else "rejects" for label in shown}
    own = [] if model.labels_edges else [shown[row[0]] for row in model.labels]
    moves = [
        Move(state, code, target, own[target] if own else shown[model.labels[state][code]])
        for state, row in enumerate(model.transitions)
        for code, target in enumerate(row)
        if target >= 0
    ]
    names = list(map(model.name, range(len(model))))
    graph = Graph("machine", model.alphabet, names, model.initial, moves, extra={"own": own})
    if isinstance(model, DFA):
        graph.kind, graph.column = "acceptor", "answer"
        graph.extra = {"accepting": list(filter(model.is_accepting, range(len(model))))}
    return graph


def _choosing(model: ChoosingMachine) -> Graph:
    shown, moves = model.shown_outputs(), []
    for state, row in enumerate(model.outcomes):
        for code, cell in enumerate(row):
            total = sum(outcome.seen for outcome in cell)
            for label, target, chance, seen in sorted(cell, key=lambda outcome: -outcome.chance):
                note = f"seen {seen:,} of {total:,} times" if seen else ""
                if isinstance(model, MDP) and len(cell) > 1:
                    bounds = model.interval(state, model.alphabet[code], model.values[label])
                    interval = f" ({' to '.join(map(percentage, bounds))}), " if seen else ""
                    note = percentage(chance) + interval + note
                more = {"weight": chance, "note": note}
                moves.append(Move(state, code, target, shown[label], more))
    names = list(map(model.name, range(len(model))))
    kind = "mdp" if isinstance(model, MDP) else "nondeterministic"
    choices = {identity(model.values[label]): text for label, text in shown.items()}
    return Graph(kind, model.alphabet, names, model.initial, moves, choices=choices)


def _nested(model: NestedAutomaton) -> Graph:
    def moves(state: int, code: int, move: Any) -> Iterator[Move]:
        if isinstance(move, Call):
            yield Move(state, code, move.target, f"push {move.pushed}", {"push": str(move.pushed)})
        elif isinstance(move, Return):
            for popped, target in move.targets.items():
                yield Move(state, code, target, f"pop {popped}", {"pop": str(popped)})
        else:
            yield Move(state, code, move)

    table = model.table
    cells = ((state, *cell) for state, row in enumerate(table.rows) for cell in row.items())
    every = [move for cell in cells for move in moves(*cell)]
    extra = {"accepting": sorted(table.accepting)}
    return Graph("acceptor", model.alphabet, _plain(model), table.initial, every, "stack", extra)


def _transducer(model: Transducer) -> Graph:
    def shown(word: Any) -> str:
        return show(word) if word and model.packing.text else show_word(word or ())

    def pieces(packed: str) -> list[str]:
        word = model.packing.unpack(packed)
        return list(word if model.packing.text else map(show, word))

    moves = [
        Move(
            state,
            code,
            target,
            shown(model.packing.unpack(packed)),
            {"writes": pieces(packed)},
        )
        for state, row in enumerate(model.transitions)
        for code, (target, packed) in enumerate(zip(row, model.writes[state]))
        if target >= 0
    ]
    extra = {
        "opening": pieces(model.opening),
        "endings": [None if ending is None else pieces(ending) for ending in model.endings],
        "space": "" if model.packing.text else " ",
    }
    return Graph("transducer", model.alphabet, _plain(model), model.initial, moves, "writes", extra)


def _weighted(model: WeightedAutomaton) -> Graph:
    moves = [
        Move(state, code, target, f"{weight:.3g}", {"weight": weight})
        for state, row in enumerate(model.moves)
        for code, weight, target in row
    ]
    initial = max(model.start, key=lambda state: abs(model.start[state]), default=0)
    column = "probability" if isinstance(model, PFA) else "weight"
    extra = {"start": list(model.start.items()), "final": model.final}
    return Graph("weighted", model.alphabet, _plain(model), initial, moves, column, extra)


def _tree(model: TreeAutomaton) -> Graph:
    labels = [repr(symbol._replace(arity=0)) for symbol in model.alphabet]
    moves, box = [], len(model)
    for (code, *children), target in model.rules.items():
        below = ", ".join(model.names[child] for child in children)
        more = {"children": children, "box": box if len(children) > 1 else None}
        moves.append(Move(-1, code, target, labels[code] + f"({below})" * bool(below), more))
        box += len(children) > 1
    extra = {"accepting": sorted(model.accepting), "labels": labels, "smallest": model.access}
    return Graph("tree", model.alphabet, list(model.names), -1, moves, "rule", extra)


def _plain(model: Model) -> list[str]:
    return [f"s{state}" for state in range(len(model))]


_BUILDERS: dict[type, Callable[[Any], Graph]] = {
    Machine: _machine,
    ChoosingMachine: _choosing,
    NestedAutomaton: _nested,
    Transducer: _transducer,
    WeightedAutomaton: _weighted,
    TreeAutomaton: _tree,
}
