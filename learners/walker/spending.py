"""What the stored answers cost, worked out from the tree.

The meter would also count repeated votes, and would not count an earlier run's answers.
"""

from bisect import bisect

from querist.queries.tree import ObservationTree


class Spending:
    """Nodes are numbered as they are answered, so one that does not extend the last was a reset."""

    def __init__(self, tree: ObservationTree) -> None:
        self._tree = tree
        self._known = 1
        self._resets: list[int] = []  # The first new node after each.
        self._retraced = [0]  # The inputs with stored answers, up to each reset.

    def until(self, size: int) -> int:
        """The resets and inputs that it took for the tree to reach a size."""
        if size > self._known:
            tree, parent = self._tree, self._tree.parent
            for node in range(self._known, size):
                if parent[node] != node - 1:
                    self._resets.append(node)
                    self._retraced.append(self._retraced[-1] + len(tree.word(parent[node])))
            self._known = size
        resets = bisect(self._resets, size - 1)
        return resets + size + self._retraced[resets]
