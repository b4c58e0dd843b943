"""Merging states so that no label of the sample changes."""

import sys
from typing import Self

from querist.automata.errors import UsageError
from querist.automata.machines import UNDEFINED, Machine
from querist.automata.samples import Sample
from querist.automata.symbols import (
    NO_LABEL,
)
from querist.learners.merging.core import RedBlue
from querist.learners.merging.labelled import LabelledTree
from querist.queries.tree import ObservationTree


class RPNIMerger(RedBlue):
    """RPNI (Oncina and García, 1992)."""

    def __init__(self, tree: LabelledTree) -> None:
        super().__init__(tree.alphabet, tree.children)
        self.tree = tree
        self._label, self._on_edges = tree.label, tree.on_edges
        self._relabelled: list[int] = []

    @classmethod
    def of_tree(cls, tree: ObservationTree, on_edges: bool) -> Self:
        shared = LabelledTree(tree.alphabet, tree.children, tree.label, tree.outputs, on_edges)
        return cls(shared.copy())

    @classmethod
    def of_sample(cls, sample: Sample) -> Self:
        if not sample.answers:
            raise UsageError("the words have no labels; alergia and ktails learn from words alone")
        return cls(LabelledTree.of_sample(sample))

    def fold(self, red: int, blue: int) -> bool:
        return self.evidence(red, blue) is not None

    def evidence(self, red: int, blue: int, enough: int = sys.maxsize) -> int | None:
        """Fold, and count the labels that met their like. On a clash, undo it and give None.

        Breadth first, because labels are densest near the top and a clash shows there soonest.
        With `enough` matches it stops half-way, and the caller must `unfold`.
        """
        children, leads, label, on_edges = self.children, self.leads, self._label, self._on_edges
        self.moved = moved = []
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
            if matches >= enough:
                return enough
            below = children[kept]
            for code, child in children[folded].items():
                edge = below.get(code)
                if edge is None:
                    below[code] = child
                    moved.append((kept, code))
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
        width = len(self.alphabet)
        rows = [[state if complete else UNDEFINED] * width for state in range(len(self.red))]
        labels = [[NO_LABEL] * width if self._on_edges else [self._label[n]] for n in self.red]
        for state, code, edge, target in self.edges():
            rows[state][code] = target
            if self._on_edges:
                labels[state][code] = self._label[edge]
        return self.tree.machine(rows, labels)
