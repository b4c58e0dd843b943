"""The picture of a model with how often a sample took each step."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import repeat
from typing import TypeAlias

from querist.automata.choosing import MDP
from querist.automata.choosing.picture import percentage
from querist.automata.drawing import Diagram, Edge, Line, Node, check_size
from querist.automata.errors import UsageError
from querist.automata.machines import UNDEFINED, Machine
from querist.automata.model import Model
from querist.automata.probabilistic import PFA
from querist.automata.samples.sample import Sample
from querist.automata.symbols import Outputs, show_distinctly
from querist.automata.wording import counted

Step: TypeAlias = tuple[int, int, int]
"""A state, an input and, in a model that chooses, the output; otherwise 0."""


def counted_diagram(model: Model, sample: Sample) -> Diagram:
    """Only the steps that the sample took, each with its count, and where its words ended."""
    check_size(len(model))
    initial, steps = _steps(model)
    taken, ends = _counts(model, sample, initial, steps)
    names = show_distinctly(model.alphabet)
    between: dict[tuple[int, int], list[tuple[int, Line]]] = defaultdict(list)
    for step, count in sorted(taken.items(), key=lambda item: (-item[1], item[0])):
        (state, code, _), (target, shown) = step, steps[step]
        between[state, target].append((code, (names[code], f"{shown} ×{count:,}".lstrip())))
    edges = [
        Edge(*pair, tuple(line for _, line in lines), model.alphabet.decode(c for c, _ in lines))
        for pair, lines in sorted(between.items())
    ]
    nodes = [
        Node(state, (f"s{state}",))
        if sample.has_traces or not ends[state]
        else Node(state, (f"s{state}", f"end ×{ends[state]:,}"), accepting=True)
        for state in sorted({initial, *(target for _, target in between)})
    ]
    note = f"× counts uses in {counted(len(sample), 'session')}. Unused steps are not drawn."
    return Diagram(tuple(nodes), tuple(edges), (initial,), (note,))


def _steps(model: Model) -> tuple[int, dict[Step, tuple[int, str]]]:
    """The initial state, and each step's target and what it shows."""
    if isinstance(model, PFA) and model.is_deterministic:
        moves = ((state, *move) for state, row in enumerate(model.moves) for move in row)
        return min(model.start), {(p, c, 0): (q, percentage(w)) for p, c, w, q in moves}
    steps = {}
    if isinstance(model, MDP):
        shown = model.shown_outputs()
        for state, cells in enumerate(model.outcomes):
            for code, cell in enumerate(cells):
                for label, target, chance, _ in cell:
                    share = f" ({percentage(chance)})" if len(cell) > 1 else ""
                    steps[state, code, label] = target, shown[label] + share
        return model.initial, steps
    if isinstance(model, Machine):
        shown = model.shown_outputs()
        for state, row in enumerate(model.transitions):
            for code, target in enumerate(row):
                if target != UNDEFINED:
                    output = shown[model.labels[state][code]] if model.labels_edges else ""
                    steps[state, code, 0] = target, output
        return model.initial, steps
    raise UsageError(f"cannot count the steps of a {type(model).__name__}")


def _counts(
    model: Model, sample: Sample, initial: int, steps: dict[Step, tuple[int, str]]
) -> tuple[Counter[Step], Counter[int]]:
    runs: Iterable[tuple[Iterable[int], Iterable[int], int]]
    if isinstance(model, MDP):
        code = Outputs(model.values).code
        runs = ((word, map(code, given), n) for word, given, n in sample.observations())
    else:
        runs = ((word, repeat(0), n) for word, n in sample.counts.items())
    taken, ends = Counter[Step](), Counter[int]()
    for word, labels, count in runs:
        state = initial
        for symbol, label in zip(word, labels):
            if (step := (state, symbol, label)) not in steps:
                break
            taken[step] += count
            state = steps[step][0]
        else:
            ends[state] += count
    return taken, ends
