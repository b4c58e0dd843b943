"""The steps of RPNI and EDSM."""

from collections.abc import Iterator
from copy import copy

from querist.automata.drawing import Diagram, Edge, Line, Node
from querist.automata.errors import LimitError
from querist.automata.symbols import ACCEPT, NO_LABEL, Codes
from querist.automata.wording import counted
from querist.learners.merging.rpni import RPNIMerger
from querist.learners.steps import OnStep, Speller, Step
from querist.queries.tree import ROOT

MAX_NODES = 1000
_LEGEND = "Red nodes are states, and blue ones are next to be merged or made red."


def narrate(merger: RPNIMerger, on_step: OnStep) -> None:
    """Run `merger`, for as long as `on_step` listens."""
    if len(merger.children) > MAX_NODES:
        raise LimitError(
            f"the sample's prefix tree has {len(merger.children):,} nodes, and steps are "
            f"recorded for at most {MAX_NODES:,}; give fewer or shorter words"
        )
    for step in _Narrator(merger).steps():
        if on_step(step) is False:
            return


class _Narrator:
    def __init__(self, merger: RPNIMerger) -> None:
        self._merger, self._tree = merger, merger.tree
        self._spell = Speller(merger.alphabet, merger.tree.outputs.values)
        self._words: dict[int, Codes] = {ROOT: ()}  # In the prefix tree, shortest first.
        for node in (queue := [ROOT]):
            for code, child in sorted(merger.children[node].items()):
                self._words[child] = (*self._words[node], code)
                queue.append(child)
        self._sample = [
            (w, label) for n, w in self._words.items() if (label := self._tree.label[n])
        ]
        self._names = {n: self._spell.state(w, i) for i, (n, w) in enumerate(self._words.items())}

    def steps(self) -> Iterator[Step]:
        merger, names = self._merger, self._names
        size = counted(len(self._words), "node")
        yield self._step("start", f"The sample's prefix tree has {size}. Its root is red.")
        while merger.blue:
            if type(merger) is RPNIMerger:  # EDSM tries every pair, in no order worth showing.
                yield from self._refusals(merger.first_blue())
            blue, red = merger.advance()
            if red is None:
                text = f"{names[blue]} fits no red state, so it becomes red."
                yield self._step("promote", text, blue)
            else:
                text = f"{names[blue]} is merged into {names[red]}, and its subtree is folded in: "
                yield self._step("merge", text + "no two labels clash.", red)
        text = f"No blue node is left, which gives a model of {counted(len(merger.red), 'state')}."
        yield self._step("hypothesis", text)

    def _refusals(self, blue: int) -> Iterator[Step]:
        for red in self._merger.red:
            if (clash := self._clash(red, blue)) is None:
                return
            text = f"{self._names[blue]} cannot be merged into {self._names[red]}: {clash}."
            yield self._step("refuse", text, red, blue)

    def _clash(self, red: int, blue: int) -> str | None:
        """Two words of the sample that the merge would bring together, with different labels."""
        blank = self._tree._replace(label=[NO_LABEL] * len(self._words)).copy()
        trial = RPNIMerger(blank)
        trial.leads = copy(self._merger.leads)
        trial.fold(red, blue)
        first: dict[int, tuple[Codes, int]] = {}
        for word, label in self._sample:
            node = edge = ROOT
            for code in word:
                node = trial.leads[edge := trial.children[node][code]]
            other = first.setdefault(edge if blank.on_edges else node, (word, label))
            if other[1] != label:
                both = " and ".join(
                    f"{self._spell.word(w)} (which gives {self._spell.answer([answer])})"
                    for w, answer in (other, (word, label))
                )
                return f"{both} would end in one {'transition' if blank.on_edges else 'state'}"
        return None

    def _step(self, action: str, explanation: str, *subjects: int) -> Step:
        """With two `subjects`, a dashed arrow shows the merge of the second into the first."""
        merger, tree = self._merger, self._tree
        nodes, edges, queue = list[Node](), list[Edge](), [ROOT]
        for node in queue:
            label = NO_LABEL if tree.on_edges else tree.label[node]
            lines = (self._names[node], *[self._spell.answer([label])] * (label != NO_LABEL))
            tone = "red" if node in merger.red else "blue" if node in merger.blue else ""
            nodes.append(Node(node, lines, label == ACCEPT, node in subjects, tone=tone))
            between: dict[int, list[Line]] = {}
            for code, edge in sorted(merger.children[node].items()):
                symbol, output = self._spell.inputs[code], self._spell.answer([tree.label[edge]])
                line = (symbol, output) if tree.on_edges else symbol
                between.setdefault(merger.leads[edge], []).append(line)
            edges += (Edge(node, target, tuple(lines)) for target, lines in between.items())
            queue += (target for target in between if target not in queue)
        if len(subjects) == 2:
            edges.append(Edge(subjects[1], subjects[0], (), highlighted=True, dashed=True))
        picture = Diagram(tuple(nodes), tuple(edges), (ROOT,), (_LEGEND,))
        model = merger.model()
        names = tuple(self._names[node] for node in merger.red)
        model = model.from_codes(
            model.alphabet, model.transitions, model.labels, model.values, model.initial, names
        )
        return Step(action, explanation, tree=picture, hypothesis=model)
