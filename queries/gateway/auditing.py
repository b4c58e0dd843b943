"""When stored answers are put to the live system again, although nothing has contradicted them.

`conflicts/audit.py` chooses the words.
"""

from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Iterable
from itertools import cycle, islice

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.queries.conflicts import audit
from querist.queries.conflicts import constants as c
from querist.queries.gateway.base import GatewaySetup
from querist.queries.gateway.fetching import Fetcher
from querist.queries.tree import ROOT

_TRACE_PROBES = 7, 80  # The lengths of the words that show a function to answer each step.


class AnswersEveryStep(BaseException):
    """The function returns an output for each input, so the run has to begin again as such."""


class Auditor(ABC):
    def __init__(self, fetcher: Fetcher, setup: GatewaySetup) -> None:
        self._fetcher, self._setup = fetcher, setup
        self._route, self._tree, self._policy = fetcher.route, fetcher.tree, fetcher.policy
        self._dispatcher = fetcher.route.dispatcher
        self._meter = self._dispatcher.meter
        self._confirmed: set[int] = set()
        self._chain = ROOT, 0  # The newest state, and how many in a row followed each other.

    def at_start(self) -> None:
        """Compare a few of an earlier run's answers with the live system."""
        if self._checks_inherited:
            words = audit.spot_checks(self._route, self._policy.inherited)
            affordable = min(len(words), self._meter.queries_left / c.QUERIES_PER_SPOT_CHECK)
            self._fetcher.recheck(words[: int(affordable)], "spot-check")

    def at_new_state(self, count: int, node: int, latest: Machine | None) -> None:
        """The state at `node` is to be one of `count`. The `latest` hypothesis lacks it."""
        if self._route.pending:  # Callers count on the tree gaining no node here.
            return
        if (votes := self._policy.votes) is None:
            self._doubt_state(count, node)
            self._doubt_chain(node)
        elif node != ROOT and latest is not None:
            votes.dispute(audit.evidence_for(self._tree, latest, votes, node))
            self._fetcher.complete()

    def _doubt_chain(self, node: int) -> None:
        """A learner fits one wrong answer to a long word with a state for each of its steps."""
        last, length = self._chain
        length = length + 1 if self._tree.parent[node] == last else 1
        self._chain = node, length
        if self._setup.fallible and length >= 2 * c.LONG_CHAIN and length.bit_count() == 1:
            self._repeat(audit.first_walk_through(self._tree, node))

    def at_end(self, hypothesis: Machine) -> list[Codes]:
        """Confirm each part of a final model that rests on an earlier run, or on few answers.

        That may take new words. They are given, to be compared with the hypothesis.
        """
        policy, words = self._policy, list[Codes]()
        if self._checks_inherited:
            words = audit.unseen(self._route, hypothesis, policy.inherited)
            words += audit.separating_words(hypothesis) if policy.doubted else ()
            self._fetcher.recheck(words, "spot-check")
        words += self._confirm(hypothesis)
        if self._setup.fallible:
            lone = self._repeat(audit.lone_answers(self._tree, hypothesis.minimize()))
            if policy.votes is not None:  # Of all wrong answers, these had the most luck so far.
                self._fetcher.recheck(lone * (c.SURPRISING_LEAD - 1), "repeat")
        if (votes := policy.votes) is not None:
            votes.dispute(audit.thinly_supported(self._tree, hypothesis, votes))
            self._fetcher.complete(final_size=len(hypothesis.minimize()))
        return words

    def _repeat(self, nodes: Iterable[int]) -> list[Codes]:
        """Ask once more for each answer that has not been repeated in this way. Give its word."""
        affordable = int(min(self._meter.queries_left, len(self._tree)))
        new = (node for node in dict.fromkeys(nodes) if node not in self._confirmed)
        self._confirmed.update(chosen := list(islice(new, affordable)))
        if words := list(map(self._tree.word, chosen)):
            self._fetcher.recheck(words, "repeat")
        return words

    @property
    def _checks_inherited(self) -> bool:
        return bool(self._policy.inherited and (self._dispatcher.log or self._setup.fallible))

    @abstractmethod
    def _doubt_state(self, count: int, node: int) -> None:
        """Look for the faults that show only as states without end."""

    @abstractmethod
    def _confirm(self, hypothesis: Machine) -> list[Codes]:
        """The part of `at_end` that depends on the system's shape. Give the words that were new."""


class StepAuditor(Auditor):
    _doubt_at = c.UNIQUE_OUTPUTS  # Outputs.
    _listen_at = 1  # States.

    def _doubt_state(self, count: int, node: int) -> None:
        tree, inherited = self._tree, self._policy.inherited
        new = bool(tree.answered) and tree.answered[-1] not in inherited
        if self._dispatcher.listens and count >= self._listen_at and new:
            self._listen_at = 2 * count
            self._fetcher.listen(tree.word(node))
        # A timestamp on a loop gives new outputs and states for ever, yet no access word passes it.
        if self._setup.fallible and len(tree.outputs.values) >= self._doubt_at:
            unique = [label for label, uses in Counter(tree.label).items() if label and uses == 1]
            more = max(c.UNIQUE_OUTPUTS - len(unique), len(unique))
            self._doubt_at = len(tree.outputs.values) + more
            if len(unique) >= c.UNIQUE_OUTPUTS:
                node = tree.label.index(unique[len(unique) // 2])
                self._fetcher.recheck([tree.word(node)] * (node not in inherited), "repeat")

    def _confirm(self, hypothesis: Machine) -> list[Codes]:
        """Establish that replies belong to their inputs: listen, and take each step unhurried."""
        if not self._dispatcher.listens:
            return []
        whole = self._dispatcher.waits_for_silence()
        tour = dict(audit.transition_tour(hypothesis.minimize(), whole=whole))
        self._fetcher.recheck(tour, "unhurried", list(tour.values()))
        return list(tour)


class WordAuditor(Auditor):
    def __init__(self, fetcher: Fetcher, setup: GatewaySetup) -> None:
        super().__init__(fetcher, setup)
        self._refutations: deque[int] = deque(maxlen=c.DOUBTS)
        self._doubt_at = c.FIRST_DOUBT

    def note_refutation(self, node: int) -> None:
        if node not in self._refutations:
            self._refutations.append(node)

    def at_start(self) -> None:
        self._check_shape()
        super().at_start()

    def _doubt_state(self, count: int, node: int) -> None:
        if count == 2:
            self._check_shape()
        # No word is ever asked twice in passing, so noise shows only as states without end. The
        # wrong answers among all are then the counterexamples, or else those of the new states.
        if count >= self._doubt_at and self._setup.fallible:
            self._doubt_at, tree = 2 * count, self._tree
            own = tree.find((0,) * self._setup.labels_edges, node)
            nodes = [n for n in (own, *reversed(self._refutations)) if n and tree.label[n]]
            self._repeat(
                nodes[: int(min(c.DOUBTS, self._meter.queries_left / c.QUERIES_PER_DOUBT))]
            )

    def _confirm(self, hypothesis: Machine) -> list[Codes]:
        return []

    def _check_shape(self) -> None:
        """If every answer so far is as long as its word, try a long word and its beginning."""
        tree, values = self._tree, self._tree.outputs.values
        if (
            self._meter.kind == "membership"
            and self._setup.tabular
            and any(tree.answered)
            and all(_has_length(values[tree.label[n]], len(tree.word(n))) for n in tree.answered)
        ):
            word = tuple(islice(cycle(range(len(tree.alphabet))), _TRACE_PROBES[-1]))
            short, long = (self._fetcher.sample(word[:length])[0] for length in _TRACE_PROBES)
            if _has_length(long, len(word)) and long[: _TRACE_PROBES[0]] == short:
                raise AnswersEveryStep


def _has_length(answer: object, length: int) -> bool:
    return isinstance(answer, tuple | str) and len(answer) == length
