"""The gateway to a function of a whole word."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import cycle, product, starmap
from operator import add, itemgetter
from typing import Any

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, REJECT, Codes
from querist.queries.budget import Meter
from querist.queries.errors import TakeBack
from querist.queries.gateway.base import Gateway, in_rows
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
        self._prefixes = _Spellings(self._spell_node)
        self._suffixes = _Spellings(self._spell)
        self._refutations: deque[int] = deque(maxlen=_DOUBTS)
        self._doubt_at = _FIRST_DOUBT

    def ask(self, word: Codes, start: int = ROOT) -> int:
        if self._player is None:
            return self.inquiry.walk((word, (), start))
        node = self.tree.reach(word, start)
        if not self.tree.label[node]:
            self._answer(self._player, [(node, self._prefixes[start] + self._spell(word))])
        return node

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        if self._player is None:
            return super().ask_all(requests)
        nodes, prefixes, suffixes = self.tree.reach_all(requests), self._prefixes, self._suffixes
        self._answer(self._player, zip(nodes, [prefixes[s] + suffixes[w] for w, s in requests]))
        return nodes

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        if self._player is None or not words:
            return super().ask_grid(starts, words)
        nodes = self.tree.reach_all(zip(cycle(words), map(itemgetter(0), product(starts, words))))
        halves = map(self._prefixes.__getitem__, starts), map(self._suffixes.__getitem__, words)
        self._answer(self._player, zip(nodes, starmap(add, product(*halves))))
        return list(in_rows(nodes, len(words)))

    def call(self, argument: object) -> Any:
        """The function's answer, which is not stored: it is a draw. The caller counts it."""
        assert isinstance(self.runner, Player), "draws are made one at a time"
        return self.runner.call(argument)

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

    def _spell_node(self, node: int) -> Any:
        tree = self.tree
        if (before := self._prefixes.get(tree.parent[node])) is None:
            return self._spell(tree.word(node))
        return before + self._suffixes[(tree.symbol[node],)]

    def _answer(self, player: Player, questions: Iterable[tuple[int, Any]]) -> None:
        """Call the function on each word whose node has no answer yet."""
        function, charge, label = player.system, self.meter.charge, self.tree.label
        answered, on_answer = self._courier.answered, self._courier.on_answer
        player.busy = True
        try:
            for node, word in questions:
                if label[node]:
                    continue
                charge(len(word))
                try:
                    answer = function(word)
                except FAILURES as error:
                    raise player.explain(error, word)  # noqa: B904 (it sets the cause)
                if type(answer) is bool:
                    label[node] = ACCEPT if answer else REJECT
                else:
                    label[node] = self.tree.outputs.code(answer)
                answered.append(node)
                if on_answer is not None:
                    on_answer(label[node])
        except TakeBack:
            player.busy = False
            self.take_back()
            self.ask_all([((), node), *(((), rest) for rest, _ in questions)])
        finally:
            player.busy = False


class _Spellings(dict[Any, Any]):
    """The beginnings or the ends of words, which learners combine in many ways."""

    def __init__(self, spell: Callable[[Any], Any]) -> None:
        self._spell = spell

    def __missing__(self, key: Any) -> Any:
        spelling = self[key] = self._spell(key)
        return spelling
