"""The gateway to a function of a whole word."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import cycle, product, starmap
from operator import add, itemgetter
from typing import Any

from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, REJECT, Codes
from querist.queries.gateway.answers import Gateway, in_rows, not_encoded
from querist.queries.gateway.auditing import WordAuditor
from querist.queries.gateway.base import GatewaySetup
from querist.queries.gateway.fetching import WordFetcher
from querist.queries.route import WordRoute
from querist.queries.tree import ROOT


class WordGateway(Gateway):
    stepwise = False
    auditor: WordAuditor

    def __init__(self, route: WordRoute, setup: GatewaySetup) -> None:
        fetcher = WordFetcher(route, setup)
        super().__init__(fetcher, WordAuditor(fetcher, setup), setup)
        self._route, self._alone = route, self.dispatcher.local

    def ask(self, word: Codes, start: int = ROOT) -> int:
        if word and isinstance(word[0], str):
            raise not_encoded(word)
        if self._alone and self._policy.trusting:
            node = self.tree.reach(word, start)
            if self.tree.label[node]:
                return node
            if self._fetch([(node, self._route.prefixes[start] + self._route.spell(word))]):
                return node
        return self.fetcher.complete((word, (), start))[0]

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        if self._alone and self._policy.trusting:
            prefixes, suffixes = self._route.prefixes, self._route.suffixes
            nodes = self.tree.reach_all(requests)
            if self._fetch(zip(nodes, [prefixes[s] + suffixes[w] for w, s in requests])):
                return nodes
        return super().ask_all(requests)

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        if self._alone and self._policy.trusting and words:
            origins = map(itemgetter(0), product(starts, words))
            nodes = self.tree.reach_all(zip(cycle(words), origins))
            prefixes, suffixes = self._route.prefixes, self._route.suffixes
            halves = map(prefixes.__getitem__, starts), map(suffixes.__getitem__, words)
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
        node = self.ask(word) if trusting else self.fetcher.complete((word, expected, ROOT))[0]
        label = self.tree.label[node]
        if expected:
            right = label == expected[-1]
        else:
            judge = self.setup.judge or type(hypothesis).agrees
            right = judge(hypothesis, self.alphabet.decode(word), self.tree.outputs.values[label])
        if not right:
            self.auditor.note_refutation(node)
        return None if right else word

    def _prediction(self, hypothesis: Model, word: Codes) -> tuple[Codes, Sequence[int]]:
        if not self._predicts_labels(hypothesis):
            return word, ()
        start = hypothesis.initial
        return word, hypothesis.trace(word, start) or hypothesis.labels[start]

    def _fetch(self, questions: Iterable[tuple[int, Any]]) -> bool:
        """Ask each word whose node has no answer. False if that must be redone.

        This is the short cut with one worker, until the first conflict.
        """
        label, answered, code = self.tree.label, self.tree.answered, self.tree.outputs.code
        ask = self.dispatcher.ask
        for node, word in questions:
            if label[node]:
                continue
            _, outputs = ask(word)
            if outputs and type(outputs[0]) is bool:
                label[node] = ACCEPT if outputs[0] else REJECT
            elif outputs and not self._policy.is_suspect(seen := code(outputs[0])):
                label[node] = seen
            else:
                reply = self.dispatcher.recall()
                self.fetcher.hear(self._route.answer_at(node, reply), reply)
                return False
            answered.append(node)
        return True
