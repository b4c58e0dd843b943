"""The gateway to a system that answers step by step.

The live system stays where the last query left it. A query that goes on from there needs no
reset, so a learner can steer a walk one answer at a time and pay for each input once.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import NO_LABEL, Codes
from querist.queries.budget import Meter
from querist.queries.errors import TakeBack
from querist.queries.gateway.base import Gateway
from querist.queries.gateway.inquiry import Walk
from querist.queries.journal.scribe import Scribe
from querist.queries.systems.source import System
from querist.queries.tree import ROOT, ObservationTree
from querist.queries.workers.player import FAILURES, Player, Runner

__all__ = ["StepGateway", "Walk"]

_NOISY_DEPTH = 6
_UNIQUE = 8  # So many outputs that occur only once are suspicious.


class StepGateway(Gateway):
    stepwise = True

    def __init__(
        self,
        system: System | None,
        tree: ObservationTree,
        meter: Meter,
        *,
        labels_edges: bool = True,
        runner: Runner | None = None,
        scribe: Scribe | None = None,
    ) -> None:
        super().__init__(system, tree, meter, labels_edges, runner, scribe)
        self._symbols = list(tree.alphabet)
        self._plain_labels: dict[str | int, int] = {}  # Strings and integers are their own keys.
        self._doubt_at = _UNIQUE  # Outputs.
        self._given = len(tree)  # Answers of an earlier run are not asked again.

    @property
    def position(self) -> int | None:
        """The node from which a walk can go on without a reset, if there is one.

        Once answers are voted on, each doubt repeats the walk from its reset. A long walk then
        costs more to go on with than a new one does to start, and is not offered.
        """
        courier = self._courier
        if courier.jury is None or courier.position is None:
            return courier.position
        return courier.position if len(self.tree.word(courier.position)) < _NOISY_DEPTH else None

    def ask(self, word: Codes, start: int = ROOT) -> int:
        return self.walk(word, (NO_LABEL,) * len(word), start)

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        if self._player is None:
            return super().ask_all(requests)
        # Deeper nodes first: a word's prefixes then cost nothing.
        nodes, label = self.tree.reach_all(requests), self.tree.label
        for node in sorted(nodes, reverse=True):
            if not label[node]:
                self.walk((), (), node)
            if self._player is None:
                return super().ask_all(requests)
        return nodes

    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        label, above = self.tree.label, self.tree.labels_above
        return tuple([label[n] if len(w) < 2 else above(n, len(w)) for n, w in zip(nodes, words)])

    def walk(self, word: Codes, expected: Sequence[int], start: int = ROOT) -> int:
        """Follow `word` from `start` until a label is unexpected; give the node where it ended."""
        if self._player is not None:
            children, label = self.tree.children, self.tree.label
            node, index = start, 0
            if label[node] or (node == ROOT and self.labels_edges):
                for code in word:
                    child = children[node].get(code)
                    if child is None or not label[child]:
                        break
                    node = child
                    if expected[index] and label[node] != expected[index]:
                        return node
                    index += 1
                else:
                    return node
            try:
                end = self._drive(self._player, node, word[index:], expected[index:])
                if end is not None:
                    return end
            except TakeBack:
                self.take_back()
            self._player = None
        return self.inquiry.walk((word, expected, start))

    def walk_all(self, walks: Iterable[Walk], queue: int = 2) -> Iterator[int]:
        """`walk` each, and yield the ends in order.

        With several workers, `queue` for each are drawn ahead. Those are run and stored even
        if the caller stops early.
        """
        if self.width > 1:
            return self.inquiry.walk_all(walks, queue * self.width)
        return (self.walk(word, expected, start) for word, expected, start in walks)

    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        word, expected = self._prediction(hypothesis, word)
        assert isinstance(hypothesis, Machine)
        label, start = self.tree.label, hypothesis.initial
        if not self.labels_edges and label[self.ask(())] != hypothesis.labels[start][0]:
            return ()
        end = self.walk(word, expected)
        walked = self.tree.word(end)
        return walked if walked and label[end] != expected[len(walked) - 1] else None

    def _suspects(self, count: int, node: int) -> list[Codes]:
        # A timestamp on a loop gives new outputs and states for ever, yet no access word passes it.
        tree = self.tree
        if len(tree.outputs.values) < self._doubt_at:
            return []
        unique = [label for label, uses in Counter(tree.label).items() if label and uses == 1]
        self._doubt_at = len(tree.outputs.values) + max(_UNIQUE - len(unique), len(unique))
        node = tree.label.index(unique[len(unique) // 2]) if len(unique) >= _UNIQUE else ROOT
        return [tree.word(node)] if node >= self._given else []

    def _prediction(self, hypothesis: Model, word: Codes) -> tuple[Codes, Sequence[int]]:
        if not isinstance(hypothesis, Machine):
            raise TypeError("only a machine predicts each step")
        expected = hypothesis.trace(word, hypothesis.initial)
        if NO_LABEL in expected:  # A step that the hypothesis leaves open refutes it.
            word = word[: expected.index(NO_LABEL) + 1]
        return word, expected

    def _drive(self, player: Player, node: int, word: Codes, expected: Sequence[int]) -> int | None:
        """Bring the system to `node` and walk on from there. None if it contradicts the tree.

        This is `Player.play` and `Courier.hear` in one loop, which most runs spend their time in.
        """
        tree, meter, courier, system = self.tree, self.meter, self._courier, player.system
        children, label, symbols, plain = (
            tree.children,
            tree.label,
            self._symbols,
            self._plain_labels,
        )
        step, timed, answered = system.step, meter.timed, courier.answered
        origin = courier.origin(node)
        if origin != node:
            way = tree.word(node, origin or ROOT)
            node, word, expected = origin or ROOT, way + word, [*(NO_LABEL,) * len(way), *expected]
        courier.position = None  # Until the steps have all returned.
        player.busy = True
        try:
            if origin is None and not self._reset(player):
                return None
            for code, wanted in zip(word, expected):
                if timed:
                    meter.check_time()
                meter.symbols += 1
                try:
                    output = step(symbols[code])
                except FAILURES as error:
                    failed = self._spell((*tree.word(node), code))
                    raise player.explain(error, failed)  # noqa: B904 (it sets the cause)
                if type(output) is str or type(output) is int:
                    seen = plain.get(output) or plain.setdefault(output, tree.outputs.code(output))
                else:
                    seen = tree.outputs.code(output)
                node = children[node].get(code) or tree.child(node, code)
                if label[node] != seen:
                    if label[node]:
                        courier.hear(node, seen)
                        return None
                    label[node] = seen
                    answered.append(node)
                    if courier.on_answer is not None:
                        courier.on_answer(seen)
                if wanted and seen != wanted:
                    break
        finally:
            player.busy = False
        courier.position = node
        return node

    def _reset(self, player: Player) -> bool:
        """Reset the system, and say whether its first output, if any, is still the same."""
        self.meter.charge()
        try:
            output = player.system.reset()
        except FAILURES as error:
            raise player.explain(error, ())  # noqa: B904 (it sets the cause)
        if not self.labels_edges:
            self._courier.hear(ROOT, self.tree.outputs.code(output))
            if self._courier.on_answer is not None:
                self._courier.on_answer(self.tree.label[ROOT])
        return self._courier.jury is None
