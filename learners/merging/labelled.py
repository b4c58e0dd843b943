"""The prefix tree of a sample with labels."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from querist.automata.errors import FormatError, UsageError
from querist.automata.machines import DFA, Machine, Mealy, Moore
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
from querist.learners.merging.core import Children, prefix_tree
from querist.queries.tree import ROOT

Mark: TypeAlias = tuple[int, int, int]
"""A node, a label that it was given, and how often."""

CONFLICT_ADVICE = "use the learner tolerant if a few are wrong, or ioalergia if the system chooses"


class LabelledTree(NamedTuple):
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
