"""The gateway to a system that answers step by step.

The live system stays where the last query left it. A query that goes on from there needs no
reset, so a learner can steer a walk one answer at a time and pay for each input once.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import NO_LABEL, Codes, Symbol
from querist.queries.budget import Meter
from querist.queries.errors import NondeterminismError, SystemFault
from querist.queries.gateway.base import Gateway
from querist.queries.systems.source import System
from querist.queries.tree import ROOT, ObservationTree

Walk: TypeAlias = tuple[Codes, Sequence[int], int]
"""A word, the label expected of each step (`NO_LABEL` for any), and the node to start from."""


class StepGateway(Gateway):
    stepwise = True

    def __init__(
        self, system: System, tree: ObservationTree, meter: Meter, *, labels_edges: bool = True
    ) -> None:
        super().__init__(tree, meter, labels_edges)
        self._system = system
        self.position: int | None = None
        """The node from which a walk can go on without a reset, if there is one."""

    def ask(self, word: Codes, start: int = ROOT) -> int:
        return self.walk(word, (NO_LABEL,) * len(word), start)

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        # Deeper nodes first: a word's prefixes then cost nothing.
        nodes = [self.tree.reach(word, start) for word, start in requests]
        for node in sorted(nodes, reverse=True):
            self.ask((), node)
        return nodes

    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        label, above = self.tree.label, self.tree.labels_above
        return tuple([label[n] if len(w) < 2 else above(n, len(w)) for n, w in zip(nodes, words)])

    def walk(self, word: Codes, expected: Sequence[int], start: int = ROOT) -> int:
        """Follow `word` from `start` until a label is unexpected; give the node where it ended."""
        children, label = self.tree.children, self.tree.label
        node = start
        if not label[node] and not (node == ROOT and self.labels_edges):
            self._move_to(node)
        for index, code in enumerate(word):
            child = children[node].get(code)
            if child is None or not label[child]:
                self._move_to(node)
                return self._advance(node, word[index:], expected[index:])
            node = child
            if expected[index] and label[node] != expected[index]:
                break
        return node

    def walk_all(self, walks: Iterable[Walk]) -> Iterator[int]:
        """`walk` each, and yield the ends in order. Up to `width` are drawn ahead."""
        for word, expected, start in walks:
            yield self.walk(word, expected, start)

    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        if not isinstance(hypothesis, Machine):
            raise TypeError("only a machine predicts each step")
        label, start = self.tree.label, hypothesis.initial
        if not self.labels_edges and label[self.ask(())] != hypothesis.labels[start][0]:
            return ()
        expected = hypothesis.trace(word, start)
        if NO_LABEL in expected:  # A step that the hypothesis leaves open refutes it.
            word = word[: expected.index(NO_LABEL) + 1]
        end = self.walk(word, expected)
        walked = self.tree.word(end)
        return walked if walked and label[end] != expected[len(walked) - 1] else None

    def close(self) -> None:
        getattr(self._system, "close", lambda: None)()

    def _move_to(self, node: int) -> None:
        """Bring the live system to `node`: onwards if it is on the way there, else from a reset."""
        parent, ancestor = self.tree.parent, node
        while self.position is not None and ancestor > self.position:
            ancestor = parent[ancestor]
        if ancestor != self.position:
            ancestor, self.position = ROOT, None
            self.meter.charge()
            try:
                output = self._system.reset()
            except Exception as error:
                raise SystemFault.raised(error, ()) from error
            if not self.labels_edges:
                self._record(ROOT, output)
        word = self.tree.word(node, ancestor)
        self._advance(ancestor, word, (NO_LABEL,) * len(word))

    def _advance(self, node: int, word: Codes, expected: Sequence[int]) -> int:
        tree, meter, step = self.tree, self.meter, self._system.step
        self.position = None  # Until the steps have all returned.
        for code, wanted in zip(word, expected):
            meter.check_time()
            meter.symbols += 1
            try:
                output = step(tree.alphabet[code])
            except Exception as error:
                failed = tree.alphabet.decode((*tree.word(node), code))
                raise SystemFault.raised(error, failed) from error
            node = tree.child(node, code)
            if self._record(node, output) != wanted and wanted:
                break
        self.position = node
        return node

    def _record(self, node: int, output: Symbol) -> int:
        tree = self.tree
        label, stored = tree.outputs.code(output), tree.label[node]
        if stored and stored != label:
            word = tree.alphabet.decode(tree.word(node))
            raise NondeterminismError(word, tree.outputs.values[stored], output)
        tree.label[node] = label
        return label
