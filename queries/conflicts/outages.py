"""Recognising a system that is down but still answers, as with 503, 429 or a closed connection.

Such a system gives the same answer whatever came before. So it is asked a few *controls*, words
with other known answers. The outputs that it then gives are the outage's *symptoms*.
"""

import re
from collections import Counter
from itertools import islice, takewhile

from querist.automata.symbols import ACCEPT, Codes, show
from querist.queries.conflicts import constants as c
from querist.queries.dispatch.waiting import Backoff
from querist.queries.errors import SystemFault
from querist.queries.route import Route
from querist.queries.tree import ROOT

_RATE_LIMIT = re.compile(r"(HTTP\S* )?429\b|.*(too many requests|rate.?limit)", re.IGNORECASE)


class Outages:
    def __init__(self, route: Route, inherited: set[int]) -> None:
        self._route, self._tree, self._inherited = route, route.tree, inherited
        self.count = 0
        self.symptoms: set[int] = set()
        """Labels that have been heard in outages alone."""
        self._backoff: Backoff | None = None
        self._refusals: Counter[Codes] = Counter()

    def detect(self, heard: int, node: int, *, passed: bool = False) -> set[int]:
        """The symptoms, if the system is down. It has just given the label `heard` at `node`.

        With `passed`, an outage that ends among the controls counts too.
        """
        route, tree = self._route, self._tree
        controls = self._controls(heard, node)
        steps: set[tuple[int, int, bool]] = set()
        wrong: list[int] = []
        for control in controls + controls[:1]:
            shown = route.shown(control)
            labels = route.sample(tree.word(control))
            wrong += [now for n, now in zip(shown, labels) if now != tree.label[n]]
            if labels[-1] == tree.label[control]:
                ended = passed and len(wrong) > 1 and set(wrong) == {heard}
                return {heard} if ended and self._is_answered(controls[0]) else set()
            steps |= {(tree.symbol[n], now, now == tree.label[n]) for n, now in zip(shown, labels)}
        symptoms = {label for _, label, _ in steps}
        # The message may name the input. But so may a new version, against an old journal.
        by_input = (
            route.stepwise
            and len(steps) == len({code for code, _, _ in steps})
            and not any(right for _, _, right in steps)
            and self._inherited.isdisjoint(controls)
            and symptoms.isdisjoint(map(tree.label.__getitem__, tree.answered[: -c.RECENT]))
        )
        return symptoms | {heard} if symptoms and (symptoms == {heard} or by_input) else set()

    def _is_answered(self, node: int) -> bool:
        stored = map(self._tree.label.__getitem__, self._route.shown(node))
        return self._route.sample(self._tree.word(node)) == list(stored)

    def rate_limit(self, *labels: int) -> int | None:
        """The one of two conflicting answers that names a rate limit, which becomes a symptom.

        Controls cannot show such a limit, since it lets some of them through.
        """
        values = self._tree.outputs.values
        named = [label for label in labels if _RATE_LIMIT.match(show(values[label])[:200])]
        if len(named) != 1:
            return None
        self.symptoms.add(named[0])
        return named[0]

    def heard_meanwhile(self, symptoms: set[int], heard: int, doubted: int) -> list[int]:
        """The stored answers that the outage may have given. The controls must stay, to end it."""
        answered, label = self._tree.answered, self._tree.label
        run = list(takewhile(lambda node: label[node] in symptoms, reversed(answered)))
        recent = answered[-(len(run) + c.RECENT) :]
        older = map(label.__getitem__, answered[: -len(recent)])
        self.symptoms |= {each for each in symptoms.difference(older) if each > ACCEPT}
        kept = set[int]().union(*map(self._route.shown, self._controls(heard, doubted)))
        suspects = (node for node in recent if label[node] in symptoms and node not in kept)
        return [node for node in suspects if node not in self._inherited]

    def wait(self, heard: int, node: int) -> None:
        """Pause until the controls are answered again, or raise `SystemFault`."""
        backoff = self._backoff = self._backoff or Backoff(self._route.dispatcher.meter)
        before = backoff.waited
        self.count += not before
        while backoff.pause():
            if not self.detect(heard, node):
                self._route.dispatcher.note_outage(backoff.waited - before)
                return
        symptom = show(self._tree.outputs.values[heard])
        raise SystemFault.unavailable(f"known words now give {symptom}", backoff.waited)

    def persists(self, word: Codes, label: int) -> bool:
        """Whether a symptom comes back at one word so often that it is that word's true answer."""
        self._refusals[word] += not self.detect(label, ROOT)  # Only while other words are answered.
        if self._refusals[word] > c.REFUSALS:
            self.symptoms.discard(label)
        return label not in self.symptoms

    def note_recovery(self) -> None:
        """A reply has been accepted, so the next outage starts with a short pause."""
        if self._backoff is not None:
            self._backoff, self._refusals = None, Counter()

    def _controls(self, heard: int, doubted: int) -> list[int]:
        """The oldest answers other than `heard`, each of another kind of step than the doubted."""
        tree, stepwise = self._tree, self._route.stepwise

        def kind(node: int) -> object:
            return (tree.symbol[node], tree.label[node]) if stepwise else node

        controls, wanted = {kind(doubted): doubted}, c.CONTROLS + (not stepwise)
        for node in tree.answered:
            if tree.label[node] != heard:
                controls.setdefault(kind(node), node)
                if len(controls) > wanted:
                    break
        found = list(controls.values())[1:]
        if stepwise and found:  # A changed system may give one output to all short words.
            among = c.RECENT * (20 if found[0] in self._inherited else 1)
            others = islice((node for node in tree.answered if tree.label[node] != heard), among)
            found.append(max(others, key=lambda node: len(tree.word(node))))
        # One control of a yes-or-no function may be as wrong as the doubted answer.
        return found if stepwise or heard > ACCEPT or len(found) >= c.CONTROLS else []
