"""The gateway to a function of a whole word."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, REJECT, Codes
from querist.queries.budget import Meter
from querist.queries.errors import SystemFault
from querist.queries.gateway.base import Gateway
from querist.queries.tree import ROOT, ObservationTree


class WordGateway(Gateway):
    stepwise = False

    def __init__(
        self,
        function: Callable[[Any], Any],
        tree: ObservationTree,
        meter: Meter,
        *,
        labels_edges: bool = False,
        text: bool = False,
    ) -> None:
        """With `text`, the function is given strings and not tuples."""
        super().__init__(tree, meter, labels_edges)
        self._function = function
        self._join: Callable[[list[Any]], Any] = "".join if text else tuple
        self._symbols = list(tree.alphabet)
        self._prefixes: dict[int, Any] = {}  # The spelling of each node that was a start.

    def ask(self, word: Codes, start: int = ROOT) -> int:
        node = self.tree.reach(word, start)
        if not self.tree.label[node]:
            self._answer(node, self._prefix(start) + self._spell(word))
        return node

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        reach, label, answer = self.tree.reach, self.tree.label, self._answer
        suffixes = [self._spell(word) for word in words]
        rows = []
        for start in starts:
            prefix = self._prefix(start)
            row = tuple([reach(word, start) for word in words])
            for node, suffix in zip(row, suffixes):
                if not label[node]:
                    answer(node, prefix + suffix)
            rows.append(row)
        return rows

    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        return tuple(map(self.tree.label.__getitem__, nodes))

    def response(self, word: Codes, start: int) -> Hashable:
        return self.tree.label[self.ask(word, start)]

    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        if self.labels_edges and not word:
            return None
        label = self.tree.label[self.ask(word)]
        if self.judge is None and isinstance(hypothesis, Machine):
            start = hypothesis.initial
            right = label == (hypothesis.trace(word, start) or hypothesis.labels[start])[-1]
        else:
            judge = self.judge or type(hypothesis).agrees
            right = judge(hypothesis, self.alphabet.decode(word), self.tree.outputs.values[label])
        return None if right else word

    def close(self) -> None:
        getattr(self._function, "close", lambda: None)()

    def _spell(self, word: Codes) -> Any:
        symbols = self._symbols
        return self._join([symbols[code] for code in word])

    def _prefix(self, node: int) -> Any:
        prefix = self._prefixes.get(node)
        if prefix is None:
            prefix = self._prefixes[node] = self._spell(self.tree.word(node))
        return prefix

    def _answer(self, node: int, word: Any) -> None:
        self.meter.charge(len(word))
        try:
            answer = self._function(word)
        except Exception as error:
            raise SystemFault.raised(error, tuple(word)) from error
        self.tree.label[node] = (
            ACCEPT
            if answer is True
            else REJECT
            if answer is False
            else self.tree.outputs.code(answer)
        )
