"""Merging states so that no label of the sample changes."""

from typing import Self

from querist.automata.errors import FormatError, UsageError
from querist.automata.machines import DFA, UNDEFINED, Machine, Mealy, Moore
from querist.automata.samples import Sample
from querist.automata.symbols import ACCEPT, NO_LABEL, REJECT, Alphabet, Outputs, show_word
from querist.learners.merging.core import Children, RedBlue, prefix_tree
from querist.queries.tree import ROOT, ObservationTree


class FirstFit(RedBlue):
    """RPNI (Oncina and García, 1992)."""

    def __init__(
        self,
        alphabet: Alphabet,
        children: Children,
        label: list[int],
        outputs: Outputs,
        on_edges: bool,
    ) -> None:
        """`label` has a code of `outputs` for each node or, `on_edges`, for the edge into it."""
        super().__init__(alphabet, children)
        self._label = label
        self._outputs = outputs
        self._on_edges = on_edges
        self._relabelled: list[int] = []

    @classmethod
    def of_tree(cls, tree: ObservationTree, on_edges: bool) -> Self:
        children = list(map(dict, tree.children))
        return cls(tree.alphabet, children, list(tree.label), tree.outputs, on_edges)

    @classmethod
    def of_sample(cls, sample: Sample) -> Self:
        if not sample.answers:
            raise UsageError("the words have no labels; only alergia learns from words alone")
        on_edges = sample.has_traces
        if sample.has_outputs and not on_edges:
            raise UsageError(
                "the outputs are not one for each input: use ostia for translations, "
                "or call the column label if each is one class"
            )
        children, ends = prefix_tree(sample.answers)
        label, outputs = [NO_LABEL] * len(children), Outputs()
        if on_edges:
            _label_edges(sample, children, label, outputs)
        else:
            for node, answer in zip(ends, sample.answers.values()):
                label[node] = (
                    ACCEPT
                    if answer is True
                    else REJECT
                    if answer is False
                    else outputs.code(answer)
                )
        return cls(sample.alphabet, children, label, outputs, on_edges)

    def fold(self, red: int, blue: int) -> bool:
        return self.evidence(red, blue) is not None

    def evidence(self, red: int, blue: int) -> int | None:
        """Fold, and count the labels that met their like. On a clash, undo it and give None.

        Breadth first, because labels are densest near the top and a clash shows there soonest.
        """
        children, leads, label, on_edges = self.children, self.leads, self._label, self._on_edges
        self.grafts = grafts = []
        self._relabelled = relabelled = []
        matches = 0
        if label[blue] and not on_edges:
            if label[red] == label[blue]:
                matches = 1
            elif label[red]:
                return None
            else:
                label[red] = label[blue]
                relabelled.append(red)
        leads[blue] = red
        pairs = [(red, blue)]
        for kept, folded in pairs:
            below = children[kept]
            for code, child in children[folded].items():
                edge = below.get(code)
                if edge is None:
                    below[code] = child
                    grafts.append((kept, code))
                    continue
                if shown := label[child]:
                    holder = edge if on_edges else leads[edge]
                    if label[holder] == shown:
                        matches += 1
                    elif label[holder]:
                        self.unfold(blue)
                        return None
                    else:
                        label[holder] = shown
                        relabelled.append(holder)
                if children[child]:
                    pairs.append((leads[edge], child))
        return matches

    def unfold(self, blue: int) -> None:
        super().unfold(blue)
        for node in self._relabelled:
            self._label[node] = NO_LABEL

    def model(self, *, complete: bool = False) -> Machine:
        """A step that no word took is undefined or, with `complete`, stays where it is."""
        width, values = len(self.alphabet), self._outputs.values
        rows = [[state if complete else UNDEFINED] * width for state in range(len(self.red))]
        labels = [[NO_LABEL] * width if self._on_edges else [self._label[n]] for n in self.red]
        for state, code, edge, target in self.edges():
            rows[state][code] = target
            if self._on_edges:
                labels[state][code] = self._label[edge]
        kind: type[Machine] = Mealy if self._on_edges else Moore
        if kind is Moore and len(values) == ACCEPT + 1:
            kind, labels = DFA, [[label or REJECT] for [label] in labels]
        return kind.from_codes(self.alphabet, map(tuple, rows), map(tuple, labels), values)


def _label_edges(sample: Sample, children: Children, label: list[int], outputs: Outputs) -> None:
    for word, trace in sample.answers.items():
        node = ROOT
        for step, (code, shown) in enumerate(zip(word, map(outputs.code, trace)), 1):
            node = children[node][code]
            if label[node] not in (NO_LABEL, shown):
                prefix = show_word(sample.alphabet.decode(word[:step]))
                raise FormatError(f"two traces give different outputs for {prefix:.200}")
            label[node] = shown
