"""The gateway to a function of a whole word."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, REJECT, Codes
from querist.queries.gateway.answers import Gateway, not_encoded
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
        self._route = route

    def ask(self, word: Codes, start: int = ROOT) -> int:
        if word and isinstance(word[0], str):
            raise not_encoded(word)
        if self._alone and self._policy.trusting:
            node = self.tree.reach(word, start)
            if self.tree.label[node]:
                return node
            if self._fetch_all([node], [self._route.prefixes[start] + self._route.spell(word)]):
                return node
        return self.fetcher.complete((word, (), start))[0]

    def response_at(self, node: int, word: Codes) -> Hashable:
        return self.tree.label[node]

    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        return tuple(map(self.tree.label.__getitem__, nodes))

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

    def _fetch_all(self, nodes: list[int], words: Iterable[Any]) -> bool:
        label, answered, code = self.tree.label, self.tree.answered, self.tree.outputs.code
        ask = self.dispatcher.ask
        for node, word in zip(nodes, words):
            if label[node]:
                continue
            _, outputs = ask(word)
            if outputs and type(outputs[0]) is bool:
                label[node] = ACCEPT if outputs[0] else REJECT
            elif outputs and not self._policy.is_suspect(seen := code(outputs[0])):
                label[node] = seen
            else:
                reply = self.dispatcher.recall(word)
                self.fetcher.hear(self._route.answer_at(node, reply), reply)
                return False
            answered.append(node)
        return True
