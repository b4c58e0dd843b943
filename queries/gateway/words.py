"""The gateway to a function of a whole word."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import cycle, islice, product, starmap
from operator import add, itemgetter
from typing import Any

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, NO_LABEL, REJECT, Codes
from querist.queries.conflicts import audit
from querist.queries.conflicts.constants import DOUBTS, FIRST_DOUBT, QUERIES_PER_DOUBT
from querist.queries.dispatch import Job, Reply
from querist.queries.errors import TakeBack
from querist.queries.gateway.answers import Gateway, Progress, Walk, in_rows, not_encoded
from querist.queries.gateway.base import GatewaySetup
from querist.queries.route import Answers, Spellings, WordRoute
from querist.queries.tree import ROOT

_TRACE_PROBES = 7, 80  # The lengths of the words that show a function to answer each step.


class AnswersEveryStep(BaseException):
    """The function returns an output for each input, so the run has to begin again as such."""


class WordGateway(Gateway):
    stepwise = False
    _route: WordRoute

    def __init__(self, route: WordRoute, setup: GatewaySetup) -> None:
        super().__init__(route, setup)
        self._alone = self.dispatcher.plain
        self._prefixes = Spellings(self._spell_node)
        self._suffixes = Spellings(route.spell)
        self._refutations: deque[int] = deque(maxlen=DOUBTS)
        self._doubt_at = FIRST_DOUBT
        self._confirmed: set[int] = set()

    def ask(self, word: Codes, start: int = ROOT) -> int:
        if word and isinstance(word[0], str):
            raise not_encoded(word)
        if self._alone and self._policy.trusting:
            node = self.tree.reach(word, start)
            if self.tree.label[node]:
                return node
            if self._fetch([(node, self._prefixes[start] + self._route.spell(word))]):
                return node
        return self._complete([(word, (), start)])[0]

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        if self._alone and self._policy.trusting:
            nodes, prefixes, suffixes = (
                self.tree.reach_all(requests),
                self._prefixes,
                self._suffixes,
            )
            if self._fetch(zip(nodes, [prefixes[s] + suffixes[w] for w, s in requests])):
                return nodes
        return super().ask_all(requests)

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        if self._alone and self._policy.trusting and words:
            origins = map(itemgetter(0), product(starts, words))
            nodes = self.tree.reach_all(zip(cycle(words), origins))
            halves = map(self._prefixes.__getitem__, starts), map(self._suffixes.__getitem__, words)
            if self._fetch(zip(nodes, starmap(add, product(*halves)))):
                return list(in_rows(nodes, len(words)))
        return super().ask_grid(starts, words)

    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        return tuple(map(self.tree.label.__getitem__, nodes))

    def response(self, word: Codes, start: int) -> Hashable:
        return self.tree.label[self.ask(word, start)]

    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        if self.labels_edges and not word:
            return None
        expected = self._prediction(hypothesis, word)[1]
        trusting = self._policy.trusting
        node = self.ask(word) if trusting else self._complete([(word, expected, ROOT)])[0]
        label = self.tree.label[node]
        if expected:
            right = label == expected[-1]
        else:
            judge = self.setup.judge or type(hypothesis).agrees
            right = judge(hypothesis, self.alphabet.decode(word), self.tree.outputs.values[label])
        if not right and node not in self._refutations:
            self._refutations.append(node)
        return None if right else word

    def _prediction(self, hypothesis: Model, word: Codes) -> tuple[Codes, Sequence[int]]:
        if not self._predicts_labels(hypothesis):
            return word, ()
        start = hypothesis.initial
        return word, hypothesis.trace(word, start) or hypothesis.labels[start]

    # Dispatching and recording

    def _fetch(self, questions: Iterable[tuple[int, Any]]) -> bool:
        """Ask a trusted function each word whose node has no answer. False if it must be redone."""
        label, answered, code = self.tree.label, self.tree.answered, self.tree.outputs.code
        call = self.dispatcher.answer
        try:
            for node, word in questions:
                if label[node]:
                    continue
                answer = call(word)
                if type(answer) is bool:
                    label[node] = ACCEPT if answer else REJECT
                elif self._policy.is_suspect(seen := code(answer)):
                    self._hear(
                        Answers(node, seen), Reply(Job(word), entry=self.dispatcher.answer_entry)
                    )
                    return False
                else:
                    label[node] = seen
                answered.append(node)
        except TakeBack:
            self.take_back()
            return False
        return True

    def _pursue(self, walk: Walk) -> Progress:
        (word, expected, start), tree, votes = walk, self.tree, self._policy.votes
        node = tree.reach(word, start)
        if not tree.label[node]:
            return Progress(node, self._route.send(node))
        trusted = votes is None or votes.accepts(node, expected[-1] if expected else NO_LABEL)
        return Progress(node, None if trusted else self._route.repeat(tree.word(node), "repeat"))

    def _spell_node(self, node: int) -> Any:
        tree = self.tree
        if (before := self._prefixes.get(tree.parent[node])) is None:
            return self._route.spell(tree.word(node))
        return before + self._suffixes[(tree.symbol[node],)]

    # Doubting

    def spot_check(self) -> None:
        self._check_shape()
        super().spot_check()

    def _doubt_state(self, count: int, node: int) -> None:
        if count == 2:
            self._check_shape()
        # No word is ever asked twice in passing, so noise shows only as states without end. The
        # wrong answers among all are then the counterexamples, or else those of the new states.
        if count >= self._doubt_at and self.setup.fallible:
            self._doubt_at = 2 * count
            own = [self.tree.find(probe, node) for probe in self.probes[:1]]
            nodes = [n for n in (*own, *reversed(self._refutations)) if n and self.tree.label[n]]
            self._repeat(nodes[: int(min(DOUBTS, self.meter.queries_left / QUERIES_PER_DOUBT))])

    def _confirm(self, hypothesis: Machine) -> list[Codes]:
        if self.setup.fallible and self._policy.votes is None:
            lone = audit.lone_answers(self.tree, hypothesis.minimize())
            self._repeat(node for node in lone if node not in self._confirmed)
        return []

    def _repeat(self, nodes: Iterable[int]) -> None:
        wanted = islice(dict.fromkeys(nodes), int(min(self.meter.queries_left, len(self.tree))))
        self._confirmed.update(chosen := list(wanted))
        self._recheck(map(self.tree.word, chosen), "repeat")

    def _check_shape(self) -> None:
        """If every answer so far is as long as its word, try a long word and its beginning."""
        tree, values = self.tree, self.tree.outputs.values

        def traces(nodes: Iterable[int]) -> Iterator[bool]:
            for node in nodes:
                answer = values[tree.label[node]]
                yield isinstance(answer, tuple | str) and len(answer) == len(tree.word(node))

        if (
            self.meter.kind == "membership"
            and self._tabular
            and any(tree.answered)
            and all(traces(tree.answered))
        ):
            word = tuple(islice(cycle(range(len(self.alphabet))), _TRACE_PROBES[-1]))
            short, long = (self.sample(word[:length])[0] for length in _TRACE_PROBES)
            sized = isinstance(long, tuple | str) and len(long) == len(word)
            if sized and long[: _TRACE_PROBES[0]] == short:
                raise AnswersEveryStep
