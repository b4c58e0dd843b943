"""The gateway to a system that answers step by step.

The live system stays where the last query left it. A query that goes on from there needs no
reset, so a learner can steer a walk one answer at a time and pay for each input once.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import Any

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import NO_LABEL, Codes
from querist.queries.conflicts.constants import LONGEST_NOISY_WALK
from querist.queries.dispatch import Reply
from querist.queries.gateway.answers import Gateway, not_encoded
from querist.queries.gateway.auditing import StepAuditor
from querist.queries.gateway.base import GatewaySetup
from querist.queries.gateway.fetching import StepFetcher, Walk
from querist.queries.route import StepRoute
from querist.queries.tree import ROOT

__all__ = ["StepGateway", "Walk"]


class StepGateway(Gateway):
    stepwise = True

    def __init__(self, route: StepRoute, setup: GatewaySetup) -> None:
        fetcher = StepFetcher(route, setup)
        super().__init__(fetcher, StepAuditor(fetcher, setup), setup)
        self._route = route
        self._quick = self._alone and not self.dispatcher.listens

    @property
    def position(self) -> int | None:
        """The node from which a walk can go on without a reset, if there is one.

        Once answers are voted on, each doubt repeats the walk from its reset. A long walk then
        costs more to go on with than a new one does to start, and is not offered.
        """
        node = self._route.position
        if node is None or self._policy.votes is None:
            return node
        return node if len(self.tree.word(node)) < LONGEST_NOISY_WALK else None

    def ask(self, word: Codes, start: int = ROOT) -> int:
        if word and isinstance(word[0], str):
            raise not_encoded(word)
        return self.walk(word, (NO_LABEL,) * len(word), start)

    def response(self, word: Codes, start: int) -> Hashable:
        if self._quick and self._policy.trusting:
            tree, route = self.tree, self._route
            end = tree.reach(word, start)
            if tree.label[end] or self._fetch_end(
                end, route.prefixes[start] + route.suffixes[word]
            ):
                return tree.label[end] if len(word) < 2 else self.response_at(end, word)
        return super().response(word, start)

    def _fetch_all(self, nodes: list[int], words: Iterable[Any]) -> bool:
        label, children, fetch = self.tree.label, self.tree.children, self._fetch_end
        # Leaves first: their prefixes then cost nothing. Callers tend to go on from their first.
        for end, word in zip(nodes[::-1], list(words)[::-1]) if self._quick else ():
            if not (label[end] or children[end] or fetch(end, word)):
                return False
        left = sorted(filterfalse(label.__getitem__, nodes), reverse=True)
        return all(label[end] or self._fetch_to(end) for end in left)

    def _in_order(self, nodes: list[int]) -> list[int]:
        """Deeper nodes first: prefixes then cost nothing, and workers end close together."""
        return sorted(nodes, key=lambda node: -len(self.tree.word(node)))

    def response_at(self, node: int, word: Codes) -> Hashable:
        label = self.tree.label
        if len(word) == 2:
            return label[self.tree.parent[node]], label[node]
        return label[node] if len(word) < 2 else self.tree.labels_above(node, len(word))

    def walk(self, word: Codes, expected: Sequence[int], start: int = ROOT) -> int:
        """Follow `word` from `start` until a label is unexpected; give the node where it ended."""
        if self._alone and self._policy.trusting:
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
            end = self._fetch(node, word[index:], expected[index : len(word)])
            if end is not None:
                return end
        return self.fetcher.complete((word, expected, start))[0]

    def walk_all(self, walks: Iterable[Walk], queue: int = 2) -> Iterator[int]:
        """`walk` each, and yield the ends in order.

        With several workers, `queue` for each are drawn ahead. Those are run and stored even
        if the caller stops early.
        """
        if self.width > 1:
            return self._pipelined(walks, queue * self.width, eager=False)
        return (self.walk(word, expected, start) for word, expected, start in walks)

    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        word, expected = self._prediction(hypothesis, word)
        label = self.tree.label
        if not self.labels_edges:
            assert isinstance(hypothesis, Machine)
            if label[self.ask(())] != hypothesis.labels[hypothesis.initial][0]:
                return ()
        end = self.walk(word, expected)
        walked = self.tree.word(end)
        return walked if walked and label[end] != expected[len(walked) - 1] else None

    def _prediction(self, hypothesis: Model, word: Codes) -> tuple[Codes, Sequence[int]]:
        if not isinstance(hypothesis, Machine | MealyProduct):
            raise TypeError("only a machine or a product predicts each step")
        expected = hypothesis.trace(word, hypothesis.initial)  # type: ignore[arg-type]
        if NO_LABEL in expected:  # A step that the hypothesis leaves open refutes it.
            word = word[: expected.index(NO_LABEL) + 1]
        return word, expected

    # Short cuts, with one worker and until the first conflict

    def _fetch_end(self, end: int, word: Any) -> bool:
        """`_fetch_to` a node whose word is at hand as the system takes it.

        This serves the many short queries of tables and trees. The outputs that are known are
        compared at once.
        """
        tree, route = self.tree, self._route
        label, above, new = tree.label, tree.parent[end], -1
        while not label[above] and above:
            above, new = tree.parent[above], new - 1
        if above == ROOT or above == route.end:
            return self._fetch_to(end)
        initial, outputs = self.dispatcher.ask(word)
        begins = self.labels_edges or initial == tree.outputs.values[label[ROOT]]
        if not (begins and outputs[:new] == route.outputs_to[above]):
            return self._record(ROOT, tree.word(end), self.dispatcher.recall(word)) is not None
        if new == -1:
            label[end] = tree.outputs.code(outputs[-1])
            tree.answered.append(end)
        else:
            tree.record(above, tree.word(end, above), map(tree.outputs.code, outputs[new:]))
        route.arrive(outputs, end)
        return True

    def _fetch_to(self, end: int) -> bool:
        return (end == ROOT and self.labels_edges) or self._fetch(end, (), ()) is not None

    def _fetch(self, node: int, word: Codes, expected: Sequence[int]) -> int | None:
        """One job of a trusted system, from `node` on. None if anything went other than planned."""
        route = self._route
        start, word, job = route.job(node, word, expected)
        reply = self.dispatcher.run(job)
        if job.continues and not reply.job.continues:  # It was run again from the reset.
            start, word = ROOT, self.tree.word(start) + word
        return self._record(start, word, reply)

    def _record(self, start: int, word: Codes, reply: Reply) -> int | None:
        route = self._route
        answers = route.answers_from(start, word, reply)
        sound = reply.failure is None and not self._policy.interrupted
        if sound and (end := route.store(answers)) is not None:
            route.arrive(reply.outputs, end)
            return end
        self.fetcher.hear(answers, reply)
        return None
