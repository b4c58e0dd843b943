"""k-tails: states are the same if the next k steps that were seen after them are."""

from collections import defaultdict
from collections.abc import Hashable

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.samples import Sample
from querist.learners.merging.labelled import LabelledTree
from querist.learners.merging.rpni import RPNIMerger


class KTails:
    """Biermann and Feldman's rule, with merges folded so that the result stays deterministic."""

    def __init__(self, k: int = 2) -> None:
        """The end of a word counts as one of the `k` steps. A larger `k` generalises less."""
        if type(k) is not int or k < 0:
            raise UsageError(f"k is a whole number of steps, 0 or more, not {k!r}")
        self._k = k

    def infer(self, sample: Sample) -> Machine:
        """Words alone give a DFA that accepts them all. No label or output is contradicted."""
        merger = _KTailsMerger(LabelledTree.of_sample(sample), self._k)
        merger.run()
        return merger.model()


class _KTailsMerger(RPNIMerger):
    """A red node keeps the tails that it had when it became red."""

    def __init__(self, tree: LabelledTree, k: int) -> None:
        self._k, self.tree = k, tree
        self._reds: dict[Hashable, list[int]] = defaultdict(list)
        super().__init__(tree)

    def step(self) -> tuple[int, int | None]:
        blue = self.first_blue()
        alike = self._reds.get(self._tails(blue), ())
        return blue, next((red for red in alike if self.fold(red, blue)), None)

    def promote(self, blue: int) -> None:
        self._reds[self._tails(blue)].append(blue)
        super().promote(blue)

    def _tails(self, node: int) -> Hashable:
        """The top of the tree below a blue node, level by level."""
        children, label, on_edges = self.children, self.tree.label, self.tree.on_edges
        shape: list[Hashable] = []
        level = [node]
        for _ in range(self._k):
            below = [sorted(children[node].items()) for node in level]
            shape += [tuple([code for code, _ in edges]) for edges in below]
            following = [child for edges in below for _, child in edges]
            shape += [label[node] for node in (following if on_edges else level)]
            if not (level := following):
                break
        return tuple(shape)
