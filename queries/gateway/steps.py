"""The gateway to a system that answers step by step.

The live system stays where the last query left it. A query that goes on from there needs no
reset, so a learner can steer a walk one answer at a time and pay for each input once.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import itemgetter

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
        self._alone = self.dispatcher.local and self.dispatcher.shape == "steps"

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
        trusted = self._alone and self._policy.trusting and self._ask_trusted(word, start)
        return trusted or self.walk(word, (NO_LABEL,) * len(word), start)

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        if self._alone and self._policy.trusting:
            nodes = self.tree.reach_all(requests)
            for _, request in sorted(zip(nodes, requests), key=itemgetter(0), reverse=True):
                self.ask(*request)
            if self._policy.trusting and all(map(self.tree.label.__getitem__, nodes)):
                return nodes
        return super().ask_all(requests)

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        if self._alone and self._policy.trusting:
            ask, rows = self._ask_trusted, dict[int, tuple[int, ...]]()
            columns = sorted(enumerate(words), key=lambda column: -len(column[1]))
            for start in sorted(starts, reverse=True):
                row = [ROOT] * len(words)
                for column, word in columns:
                    if (end := ask(word, start)) is None:
                        return super().ask_grid(starts, words)
                    row[column] = end
                rows[start] = tuple(row)
            return list(map(rows.__getitem__, starts))
        return super().ask_grid(starts, words)

    def _in_order(self, nodes: list[int]) -> list[int]:
        """Deeper nodes first: prefixes then cost nothing, and workers end close together."""
        return sorted(nodes, key=lambda node: -len(self.tree.word(node)))

    def response(self, word: Codes, start: int) -> Hashable:
        trusted = self._alone and self._policy.trusting and self._ask_trusted(word, start)
        end = trusted or self.ask(word, start)
        return self.tree.label[end] if len(word) < 2 else self.tree.labels_above(end, len(word))

    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        label, above = self.tree.label, self.tree.labels_above
        return tuple([label[n] if len(w) < 2 else above(n, len(w)) for n, w in zip(nodes, words)])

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

    def _ask_trusted(self, word: Codes, start: int) -> int | None:
        """`ask`, for the many short queries of tables and trees. None if it must be redone.

        The way to each start is spelled once, and its outputs are compared at once.
        """
        tree, route = self.tree, self._route
        children, label, values = tree.children, tree.label, tree.outputs.values
        while not label[start] and start:
            word, start = (tree.symbol[start], *word), tree.parent[start]
        node, (way, seen) = start, route.ways[start]
        for code in word:
            child = children[node].get(code)
            if child is None or not label[child]:
                break
            node, seen = child, [*seen, values[label[child]]]
        else:
            return node if label[node] or self.labels_edges else self._fetch(ROOT, (), ())
        known, rest = len(seen), word[len(seen) - len(way) :]
        if node == ROOT or node == route.end or self.dispatcher.listens:
            return self._fetch(node, rest, (NO_LABEL,) * len(rest))
        initial, outputs = self.dispatcher.ask(way + route.suffixes[word])
        if outputs[:known] != seen or not (self.labels_edges or initial == values[label[ROOT]]):
            return self._record(ROOT, tree.word(start) + word, self.dispatcher.recall())
        for code in rest:
            node = tree.child(node, code)
            label[node] = tree.outputs.code(outputs[known])
            tree.answered.append(node)
            known += 1
        route.arrive(outputs, node)
        return node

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
