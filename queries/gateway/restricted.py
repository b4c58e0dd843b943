"""A run's gateway as the learner of one part sees it: over some of the inputs only.

The view has a tree of its own, with a copy of each answer that it has given out. It asks
nothing itself: every walk is translated and given to the run's gateway, which alone counts, votes
and journals. When that revises an answer, the run's learner starts again, with new views.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from querist.automata.symbols import NO_LABEL, Alphabet, Codes
from querist.queries.gateway.base import BaseGateway, Hints
from querist.queries.gateway.fetching import Walk
from querist.queries.gateway.steps import StepGateway
from querist.queries.tree import ROOT, ObservationTree


class RestrictedGateway(StepGateway):
    _alone = _quick = False
    _tabular = True

    def __init__(
        self, whole: StepGateway, inputs: Iterable[int], nodes: int, other_states: Callable[[], int]
    ) -> None:
        """The view starts with the answers among so many first `nodes` of the run's tree.

        `other_states` counts the states of the other parts, for the run's limits.
        """
        self.inputs = tuple(sorted(inputs))
        """For each code of the view, the code in the whole alphabet."""
        alphabet = Alphabet(whole.alphabet.decode(self.inputs))
        self.codes = {outer: code for code, outer in enumerate(self.inputs)}
        """The reverse of `inputs`."""
        examples = tuple(filter(None, map(self.narrowed, whole.examples)))
        setup = replace(whole.setup, alphabet=alphabet, examples=examples, growth=None)
        hints = (
            whole.hints
            if len(alphabet) == len(whole.alphabet)
            else _hints_over(alphabet, whole.hints)
        )
        BaseGateway.__init__(self, whole.dispatcher, replace(setup, hints=hints, divisible=False))
        self.tree = ObservationTree(alphabet, whole.tree.outputs)
        self.probes = [(code,) for code in range(len(alphabet))]
        self._whole, self._other_states, self.fetcher = whole, other_states, whole.fetcher
        self._inner, self._outer = {ROOT: ROOT}, {ROOT: ROOT}  # Answered nodes, by tree.
        outer = whole.tree
        for node, (parent, code) in enumerate(zip(outer.parent[:nodes], outer.symbol)):
            if code in self.codes and parent in self._inner and outer.label[node]:
                self._copied(node)

    def narrowed(self, word: Codes) -> Codes:
        """A word over the whole alphabet, without the inputs that the view lacks."""
        return tuple([self.codes[code] for code in word if code in self.codes])

    def widened(self, word: Codes) -> Codes:
        return tuple([self.inputs[code] for code in word])

    @property
    def position(self) -> int | None:
        node = self._whole.position
        return None if node is None else self._inner.get(node, ROOT)

    def walk(self, word: Codes, expected: Sequence[int], start: int = ROOT) -> int:
        return self._copied(self._whole.walk(*self._translated((word, expected, start))))

    def _pipelined(self, walks: Iterable[Walk], ahead: int, *, eager: bool) -> Iterator[int]:
        ends = self._whole._pipelined(map(self._translated, walks), ahead, eager=eager)
        return map(self._copied, ends)

    def admit_state(self, count: int, node: int) -> None:
        self._whole.admit_state(self._other_states() + count, self._outer[node])

    def _translated(self, walk: Walk) -> Walk:
        word, expected, start = walk
        while start not in self._outer:  # It was made, and is not answered yet.
            word, expected = (self.tree.symbol[start], *word), (NO_LABEL, *expected)
            start = self.tree.parent[start]
        return self.widened(word), expected, self._outer[start]

    def _copied(self, end: int) -> int:
        """Copy the answers on the way to a node of the whole tree, and give its copy."""
        outer, tree, missing = self._whole.tree, self.tree, deque[int]()
        while end not in self._inner:
            missing.appendleft(end)
            end = outer.parent[end]
        node = self._inner[end]
        for original in missing:
            node = tree.child(node, self.codes[outer.symbol[original]])
            tree.label[node] = outer.label[original]
            tree.answered.append(node)
            self._inner[original], self._outer[node] = node, original
        return node


def _hints_over(alphabet: Alphabet, hints: Hints) -> Hints:
    """The earlier models, or else the earlier part that has most of these inputs."""
    if hints.previous or not hints.products:
        return Hints(hints.previous)
    parts = (part for product in hints.products for part in product.parts)
    return Hints((max(parts, key=lambda part: sum(s in alphabet for s in part.alphabet)),))
