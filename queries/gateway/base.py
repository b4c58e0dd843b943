"""The only route to a system, for learning and testing alike.

A gateway looks a word up in the observation tree, and only if the answer is missing does it pay
the meter, ask the system and store what comes back. Each answer is stored as it arrives, so a run
may end between any two queries and lose nothing. Words are encoded, and answers are tree nodes.

Any call that asks may raise `Stop` or `SystemFault`. Callers ask first and change their own
state afterwards.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, ClassVar

from querist.automata.machines import DFA, Machine, Mealy, Moore
from querist.automata.machines.core import probes
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, NO_LABEL, REJECT, Codes, Symbol, Word
from querist.queries.budget import Meter
from querist.queries.growth import GrowthWatch
from querist.queries.tree import ROOT, ObservationTree


class Gateway(ABC):
    stepwise: ClassVar[bool]
    """Whether asking a word also answers its prefixes."""

    def __init__(self, tree: ObservationTree, meter: Meter, labels_edges: bool) -> None:
        self.tree = tree
        self.meter = meter
        self.alphabet = tree.alphabet
        self.labels_edges = labels_edges
        """Whether the model is a Mealy machine, which has no answer to the empty word."""
        self.probes = probes(len(self.alphabet), labels_edges)
        self.growth: GrowthWatch | None = None
        self.judge: Callable[[Any, Word, Symbol], bool] | None = None
        """Says whether a hypothesis fits a word's answer, where `Model.agrees` cannot."""
        self.width = 1
        """How many queries can run at once. Callers that have a choice ask that many together."""

    # Asking

    @abstractmethod
    def ask(self, word: Codes, start: int = ROOT) -> int:
        """The answered node that `word` leads to from `start`."""

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        """`ask` each word from its start, in whatever order costs least."""
        return [self.ask(word, start) for word, start in requests]

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        """`ask` every word from every start, and give a row of nodes for each start."""
        nodes = self.ask_all([(word, start) for start in starts for word in words])
        width = len(words)
        return [tuple(nodes[row * width : (row + 1) * width]) for row in range(len(starts))]

    @abstractmethod
    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        """For nodes at the end of `words`: all that each word revealed about where it began."""

    def response(self, word: Codes, start: int) -> Hashable:
        """Ask `word` from `start`. Equivalent starts give equal responses."""
        return self.responses((self.ask(word, start),), (word,))[0]

    # Testing

    @abstractmethod
    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        """`word` up to the first answer that the hypothesis gets wrong, if there is one."""

    def test(self, hypothesis: Model, words: Iterable[Codes]) -> Codes | None:
        """The first counterexample among `words`, which are drawn only as they are needed."""
        for word in words:
            self.meter.check_time()
            counterexample = self.refute(hypothesis, word)
            if counterexample is not None:
                return counterexample
        return None

    def stored_conflict(self, hypothesis: Model) -> Codes | None:
        """A counterexample that costs nothing, because its answer is already in the tree."""
        tree = self.tree
        if self.judge is None and isinstance(hypothesis, Machine):
            node = tree.first_conflict(hypothesis)
            return None if node is None else tree.word(node)
        answered = (tree.word(node) for node, label in enumerate(tree.label) if label)
        return next((w for w in answered if self.refute(hypothesis, w) is not None), None)

    # Building hypotheses

    def admit_state(self, count: int, node: int) -> None:
        """Call before the state at `node` makes a hypothesis `count` states large."""
        if self.growth is not None:
            self.growth.admit(count, self.tree.word(node))
        self.meter.admit_states(count)

    def labels_at(self, node: int) -> tuple[int, ...]:
        """The labels of the state at `node`, as far as they are known. Asks nothing."""
        return tuple([self.tree.known(probe, node) for probe in self.probes])

    def machine(
        self, transitions: Iterable[tuple[int, ...]], labels: Sequence[tuple[int, ...]]
    ) -> Machine:
        """A hypothesis with initial state 0. It is a DFA while all answers are Booleans."""
        values = self.tree.outputs.values
        kind: type[Machine] = Mealy if self.labels_edges else Moore
        if kind is Moore and len(values) == ACCEPT + 1:
            kind = DFA
            if (NO_LABEL,) in labels:
                labels = [(row[0] or REJECT,) for row in labels]
        return kind.from_codes(self.alphabet, transitions, labels, values)

    @abstractmethod
    def close(self) -> None:
        """Release the system."""
