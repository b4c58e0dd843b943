"""Merging states so that no label of the sample changes."""

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self, TypeAlias

from querist.automata.errors import FormatError, UsageError
from querist.automata.machines import DFA, UNDEFINED, Machine, Mealy, Moore
from querist.automata.samples import Sample
from querist.automata.symbols import (
    ACCEPT,
    NO_LABEL,
    REJECT,
    Alphabet,
    Codes,
    Outputs,
    Word,
    show,
    show_word,
)
from querist.learners.merging.core import Children, RedBlue, prefix_tree
from querist.queries.tree import ROOT, ObservationTree

Mark: TypeAlias = tuple[int, int, int]
"""A node, a label that it was given, and how often."""

CONFLICT_ADVICE = "use the learner tolerant if a few are wrong, or ioalergia if the system chooses"


class LabelledTree(NamedTuple):
    """The prefix tree of a sample with labels."""

    alphabet: Alphabet
    children: Children
    label: list[int]
    """A code of `outputs` for each node or, `on_edges`, for the edge into it."""
    outputs: Outputs
    on_edges: bool

    @classmethod
    def of_sample(cls, sample: Sample) -> "LabelledTree":
        """Words alone count as accepted. Two labels for one place are an error."""
        tree, marks = cls.unlabelled(sample)
        label = tree.label
        for node, shown, _ in marks:
            if label[node] != shown and label[node]:
                raise FormatError(f"{tree._conflict(node, shown)}; {CONFLICT_ADVICE}")
            label[node] = shown
        return tree

    @classmethod
    def unlabelled(cls, sample: Sample) -> tuple["LabelledTree", Iterator[Mark]]:
        """The tree without its labels, and each label that the sample gives to a node."""
        on_edges = sample.has_traces
        if sample.has_outputs and not on_edges:
            raise UsageError(
                "the outputs are not one for each input: use ostia for translations, "
                "or call the column label if each is one class"
            )
        given = list(sample.observations())
        given = given or [(word, True, count) for word, count in sample.counts.items()]
        children, ends = prefix_tree(word for word, _, _ in given)
        tree = cls(sample.alphabet, children, [NO_LABEL] * len(children), Outputs(), on_edges)
        if on_edges:
            return tree, tree._steps(given)
        return tree, ((end, tree.outputs.code(a), n) for end, (_, a, n) in zip(ends, given))

    def _steps(self, traces: Iterable[tuple[Codes, Word, int]]) -> Iterator[Mark]:
        children = self.children
        for word, outputs, count in traces:
            node = ROOT
            for code, shown in zip(word, map(self.outputs.code, outputs)):
                node = children[node][code]
                if shown:
                    yield node, shown, count

    def _conflict(self, node: int, rival: int) -> str:
        one, other = (show(self.outputs.values[code]) for code in (self.label[node], rival))
        parents = {c: (n, a) for n, below in enumerate(self.children) for a, c in below.items()}
        word = []
        while node != ROOT:
            node, code = parents[node]
            word.append(self.alphabet[code])
        return f"{show_word(reversed(word)):.200} gives both {one:.60} and {other:.60}"

    def copy(self) -> "LabelledTree":
        """Merging changes the tree."""
        return self._replace(children=list(map(dict, self.children)), label=list(self.label))

    def machine(self, rows: list[list[int]], labels: list[list[int]]) -> Machine:
        """The kind of machine that has labels like these."""
        kind: type[Machine] = Mealy if self.on_edges else Moore
        if kind is Moore and len(self.outputs.values) == ACCEPT + 1:
            kind, labels = DFA, [[label or REJECT] for [label] in labels]
        values = self.outputs.values
        return kind.from_codes(self.alphabet, map(tuple, rows), map(tuple, labels), values)


class FirstFit(RedBlue):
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
            if matches >= enough:
                return enough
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
        width = len(self.alphabet)
        rows = [[state if complete else UNDEFINED] * width for state in range(len(self.red))]
        labels = [[NO_LABEL] * width if self._on_edges else [self._label[n]] for n in self.red]
        for state, code, edge, target in self.edges():
            rows[state][code] = target
            if self._on_edges:
                labels[state][code] = self._label[edge]
        return self.tree.machine(rows, labels)
