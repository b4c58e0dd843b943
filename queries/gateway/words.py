"""The gateway to a function of a whole word."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, REJECT, Codes
from querist.queries.budget import Meter
from querist.queries.errors import TakeBack
from querist.queries.gateway.base import Gateway
from querist.queries.journal.scribe import Scribe
from querist.queries.tree import ROOT, ObservationTree
from querist.queries.workers.player import FAILURES, Player, Runner

_FIRST_DOUBT = 33  # States.
_DOUBTS, _QUERIES_PER_DOUBT = 8, 1000


class WordGateway(Gateway):
    stepwise = False

    def __init__(
        self,
        function: Callable[[Any], Any] | None,
        tree: ObservationTree,
        meter: Meter,
        *,
        labels_edges: bool = False,
        text: bool = False,
        runner: Runner | None = None,
        scribe: Scribe | None = None,
    ) -> None:
        """With `text`, the function is given strings and not tuples."""
        super().__init__(function, tree, meter, labels_edges, runner, scribe)
        self._join: Callable[[Iterable[Any]], Any] = "".join if text else tuple
        self._symbol = list(tree.alphabet).__getitem__
        self._prefixes: dict[int, Any] = {}  # The spelling of each node that was a start.
        self._answered = self._courier.answered
        self._refutations: deque[int] = deque(maxlen=_DOUBTS)
        self._doubt_at = _FIRST_DOUBT

    def ask(self, word: Codes, start: int = ROOT) -> int:
        if self._player is None:
            return self.inquiry.walk((word, (), start))
        node = self.tree.reach(word, start)
        if not self.tree.label[node]:
            spelled = self._join(map(self._symbol, word))
            self._answer(self._player, node, self._prefix(start) + spelled if start else spelled)
        return node

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        if (player := self._player) is None:
            return super().ask_grid(starts, words)
        reach, label, answer = self.tree.reach, self.tree.label, self._answer
        suffixes = [self._spell(word) for word in words]
        rows = []
        for start in starts:
            prefix = self._prefix(start)
            row = tuple([reach(word, start) for word in words])
            for node, suffix in zip(row, suffixes):
                if not label[node]:
                    answer(player, node, prefix + suffix)
            rows.append(row)
        return rows

    def call(self, argument: object) -> Any:
        """The function's answer, which is not stored: it is a draw. The caller counts it."""
        assert isinstance(self.runner, Player), "draws are made one at a time"
        return self._call(self.runner, argument, ())

    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        return tuple(map(self.tree.label.__getitem__, nodes))

    def response(self, word: Codes, start: int) -> Hashable:
        return self.tree.label[self.ask(word, start)]

    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        if self.labels_edges and not word:
            return None
        expected = self._prediction(hypothesis, word)[1]
        node = self.ask(word) if self._player else self.inquiry.walk((word, expected, ROOT))
        label = self.tree.label[node]
        if expected:
            right = label == expected[-1]
        else:
            judge = self.judge or type(hypothesis).agrees
            right = judge(hypothesis, self.alphabet.decode(word), self.tree.outputs.values[label])
        if not right and node not in self._refutations:
            self._refutations.append(node)
        return None if right else word

    def _suspects(self, count: int, node: int) -> list[Codes]:
        # No word is ever asked twice in passing, so noise shows only as states without end. The
        # wrong answers among all are then the counterexamples, or else those of the new states.
        if count < self._doubt_at or self.judge is not None:
            return []
        self._doubt_at = 2 * count
        own = [self.tree.find(probe, node) for probe in self.probes[:1]]
        nodes = [n for n in (*own, *reversed(self._refutations)) if n and self.tree.label[n]]
        affordable = int(min(_DOUBTS, self.meter.queries_left / _QUERIES_PER_DOUBT))
        return list(map(self.tree.word, dict.fromkeys(nodes[:affordable])))

    def _prediction(self, hypothesis: Model, word: Codes) -> tuple[Codes, Sequence[int]]:
        if self.judge is not None or not isinstance(hypothesis, Machine):
            return word, ()
        start = hypothesis.initial
        return word, hypothesis.trace(word, start) or hypothesis.labels[start]

    def _spell(self, word: Codes) -> Any:
        return self._join(map(self._symbol, word))

    def _prefix(self, node: int) -> Any:
        prefix = self._prefixes.get(node)
        if prefix is None:
            prefix = self._prefixes[node] = self._spell(self.tree.word(node))
        return prefix

    @staticmethod
    def _call(player: Player, argument: object, word: Any) -> Any:
        player.busy = True
        try:
            return player.system(argument)
        except FAILURES as error:
            raise player.explain(error, word)  # noqa: B904 (it sets the cause)
        finally:
            player.busy = False

    def _answer(self, player: Player, node: int, word: Any) -> None:
        self.meter.charge(len(word))
        try:
            answer = self._call(player, word, word)
        except TakeBack:
            self.take_back()
            self.ask((), node)
            return
        self.tree.label[node] = (
            ACCEPT
            if answer is True
            else REJECT
            if answer is False
            else self.tree.outputs.code(answer)
        )
        self._answered.append(node)
        if self._courier.on_answer is not None:
            self._courier.on_answer(self.tree.label[node])
