"""Which states a node may be in, going by stored answers alone and by no guess."""

from collections.abc import Iterable, Sequence

from querist.learners.apartness.relation import Index, witness
from querist.learners.walker import constants
from querist.queries.gateway import StepGateway
from querist.queries.tree import ROOT


class Basis:
    def __init__(self, gateway: StepGateway, access: Sequence[int]) -> None:
        """`access` is the hypothesis's own list of access nodes, which grows with it."""
        self._gateway = gateway
        self._index = Index(gateway, constants.INDEX_DEPTH)
        self._indexed = 1
        self._nodes = access
        self.number: dict[int, int] = {}
        """The state of each access node."""

    def add(self, state: int) -> None:
        self.number[self._nodes[state]] = state
        self._index.add(state, self._nodes[state])

    def maybe(self, node: int) -> int:
        """A quick bit set of the states that `node` may be in. `confirm` rules out a few more."""
        tree, known = self._gateway.tree, self._indexed
        for top in range(known, len(tree)):
            if tree.parent[top] < known:
                above, path = top, tuple[int, ...]()
                while above != ROOT and len(path) < constants.INDEX_DEPTH:
                    above, path = tree.parent[above], (tree.symbol[above], *path)
                    if above in self.number:
                        self._index.add(self.number[above], top, path)
        self._indexed = len(tree)
        return (1 << len(self._nodes)) - 1 & ~self._index.apart_from(node)

    def confirm(self, node: int, states: Iterable[int]) -> list[int]:
        """Those of `states` that `node` is not apart from."""
        return [s for s in states if witness(self._gateway, node, self._nodes[s]) is None]

    def narrow(self, node: int) -> bool:
        """Walk on from `node`, each step chosen to rule out the most states that it may be in.

        Says whether that took any new answer.
        """
        tree, entry = self._gateway.tree, self._index.root
        states, size = self.maybe(node), len(tree)
        while states.bit_count() > 1 and (choice := entry.best_input(states)) is not None:
            node, entry = self._gateway.ask((choice,), node), entry.longer[choice]
            states &= entry.gave.get(tree.label[node], 0)
        return len(tree) > size

    def separate(self, node: int, left: int, right: int) -> None:
        """Ask what makes `node` apart from at least one of two states."""
        self._gateway.ask(witness(self._gateway, self._nodes[left], self._nodes[right]) or (), node)
