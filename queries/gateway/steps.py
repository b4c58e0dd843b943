"""The gateway to a system that answers step by step.

The live system stays where the last query left it. A query that goes on from there needs no
reset, so a learner can steer a walk one answer at a time and pay for each input once.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import itemgetter

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import NO_LABEL, Codes, Symbol, Word
from querist.queries.conflicts import audit
from querist.queries.conflicts.constants import LONGEST_NOISY_WALK, UNIQUE_OUTPUTS
from querist.queries.dispatch import Job, Reply
from querist.queries.gateway.answers import Gateway, Progress, Walk, not_encoded
from querist.queries.gateway.base import GatewaySetup
from querist.queries.route import Answers, Spellings, StepRoute
from querist.queries.tree import ROOT

__all__ = ["StepGateway", "Walk"]


class StepGateway(Gateway):
    stepwise = True
    _route: StepRoute

    def __init__(self, route: StepRoute, setup: GatewaySetup) -> None:
        super().__init__(route, setup)
        self._alone = self.dispatcher.local and self.dispatcher.shape == "steps"
        self._plain = self._alone and self.dispatcher.plain and not self.dispatcher.listens
        self._ways: dict[int, tuple[Word, list[Symbol]]] = {}
        self._suffixes = Spellings(route.spell)
        self._doubt_at = UNIQUE_OUTPUTS  # Outputs.
        self._listen_at = 1  # States.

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

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        if not (self._alone and self._policy.trusting):
            return super().ask_all(requests)
        nodes = self.tree.reach_all(requests)
        label, fetch = self.tree.label, self._fetch_short
        # Deeper nodes first: a word's prefixes then cost nothing.
        for end, (word, start) in sorted(zip(nodes, requests), key=itemgetter(0), reverse=True):
            if not (label[end] or fetch(end, word, start)):
                return super().ask_all(requests)
        return nodes

    def response(self, word: Codes, start: int) -> Hashable:
        if not (self._alone and self._policy.trusting):
            return super().response(word, start)
        tree, end = self.tree, start
        for code in word:
            end = tree.child(end, code)
        if not (tree.label[end] or self._fetch_short(end, word, start)):
            return super().response(word, start)
        return tree.label[end] if len(word) < 2 else tree.labels_above(end, len(word))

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
        return self._complete([(word, expected, start)])[0]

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

    # Dispatching and recording

    def _fetch_short(self, end: int, word: Codes, start: int) -> bool:
        """Answer the node that `word` leads to from `start`. False if it must be redone.

        This is `_fetch` for the many short queries of tables and trees. The way to each start is
        spelled once, and its outputs are compared at once.
        """
        tree, route = self.tree, self._route
        label, position, above = tree.label, route.position or ROOT, end
        while above > position > ROOT:
            above = tree.parent[above]
        if above == position or not self._plain:
            return (end == ROOT and self.labels_edges) or self._fetch(end, (), ()) is not None
        while start and not label[start]:
            word, start = (tree.symbol[start], *word), tree.parent[start]
        way, seen = self._ways.get(start) or self._way_to(start)
        outputs = self.dispatcher.steps(way + self._suffixes[word])
        if isinstance(outputs, list):
            begins = (
                self.labels_edges or self.dispatcher.initial == tree.outputs.values[label[ROOT]]
            )
            if begins and len(word) == 1 and outputs[:-1] == seen:
                label[end] = tree.outputs.code(outputs[-1])
                tree.answered.append(end)
                route.arrive(outputs, end)
                return True
            fresh = map(tree.outputs.code, outputs[len(seen) :])
            if begins and outputs[: len(seen)] == seen and tree.record(start, word, fresh):
                route.arrive(outputs, end)
                return True
            job = Job(way + self._suffixes[word])
            outputs = Reply(job, outputs, self.dispatcher.initial, was_reset=True)
        return self._record(ROOT, tree.word(end), outputs) is not None

    def _way_to(self, node: int) -> tuple[Word, list[Symbol]]:
        tree, values = self.tree, self.tree.outputs.values
        if (above := self._ways.get(tree.parent[node])) and node:
            last = self._suffixes[(tree.symbol[node],)]
            way = above[0] + last, [*above[1], values[tree.label[node]]]
        else:
            outputs = [values[tree.label[each]] for each in tree.path(node)[1:]]
            way = self._route.spell(tree.word(node)), outputs
        return self._ways.setdefault(node, way)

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
            route.arrive(reply, end)
            return end
        self._hear(answers, reply)
        return None

    def _hear(self, answers: Answers, reply: Reply) -> bool:
        self._ways.clear()  # The policy may change any answer.
        heard, tree = super()._hear(answers, reply), self.tree
        end = tree.find(answers.word[: len(answers.labels)], answers.start) if heard else None
        if end is not None and list(tree.labels_above(end, len(answers.labels))) == answers.labels:
            self._route.arrive(reply, end)
        return heard

    def _pursue(self, walk: Walk) -> Progress:
        (word, expected, node), tree, route = walk, self.tree, self._route
        label, votes, doubted = tree.label, self._policy.votes, None
        if not label[node] and not (node == ROOT and self.labels_edges):
            return Progress(node, route.send(node, word, expected[: len(word)]))
        if votes is not None and votes.fresh:
            for above in tree.path(node):
                if above in votes.fresh and not votes.accepts(above, NO_LABEL):
                    doubted = above
        for index, (code, wanted) in enumerate(zip(word, expected)):
            child = tree.children[node].get(code)
            if child is None or not label[child]:
                return Progress(node, route.send(node, word[index:], expected[index : len(word)]))
            node = child
            if votes is not None and not votes.accepts(node, wanted):
                doubted = node
            if wanted and label[node] != wanted:
                break
        if votes is not None and not word and not votes.accepts(node, NO_LABEL) and label[node]:
            doubted = node
        return Progress(
            node, None if doubted is None else route.repeat(tree.word(doubted), "repeat")
        )

    # Doubting

    def _doubt_state(self, count: int, node: int) -> None:
        tree = self.tree
        new = bool(tree.answered) and tree.answered[-1] not in self._policy.inherited
        if self.dispatcher.listens and count >= self._listen_at and new:
            self._listen_at = 2 * count
            with self._hearing_late():
                self._policy.listen(tree.word(node))
            self._announce()
        # A timestamp on a loop gives new outputs and states for ever, yet no access word passes it.
        if self.setup.fallible and len(tree.outputs.values) >= self._doubt_at:
            unique = [label for label, uses in Counter(tree.label).items() if label and uses == 1]
            more = max(UNIQUE_OUTPUTS - len(unique), len(unique))
            self._doubt_at = len(tree.outputs.values) + more
            if len(unique) >= UNIQUE_OUTPUTS:
                node = tree.label.index(unique[len(unique) // 2])
                self._recheck([tree.word(node)] * (node not in self._policy.inherited), "repeat")

    def _confirm(self, hypothesis: Machine) -> list[Codes]:
        """Establish that replies belong to their inputs: take every transition unhurried."""
        tour = dict(audit.transition_tour(hypothesis.minimize()) if self.dispatcher.listens else ())
        self._recheck(tour, "unhurried", list(tour.values()))
        return list(tour)
