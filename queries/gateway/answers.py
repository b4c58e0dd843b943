"""The gateway whose store keeps one answer for each word.

It looks a word up in the observation tree, and has its `Fetcher` ask for what is missing or not
yet trusted. Words are encoded, and answers are nodes of the tree.

Callers ask first and change their own state afterwards. A stored answer changes only when the
conflict policy overturns or withdraws it, and the driver then starts the learner afresh.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, product, starmap
from operator import add, itemgetter
from typing import Any, ClassVar, TypeGuard, TypeVar

from querist.automata.errors import UsageError
from querist.automata.machines import DFA, Machine, Mealy, Moore
from querist.automata.machines.core import probes
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import ACCEPT, NO_LABEL, REJECT, Codes, Symbol
from querist.queries.evidence import Evidence
from querist.queries.gateway.auditing import Auditor
from querist.queries.gateway.base import BaseGateway, GatewaySetup
from querist.queries.gateway.fetching import Fetcher, Walk
from querist.queries.tree import ROOT, ObservationTree

T = TypeVar("T")


def in_rows(cells: Iterable[T], width: int) -> Iterator[tuple[T, ...]]:
    return zip(*[iter(cells)] * width)


def not_encoded(word: object) -> UsageError:
    return UsageError(
        f"a gateway takes encoded words, not {word!r:.60}: use gateway.alphabet.encode(word), "
        "or write the learner as a generator, which asks in your own symbols"
    )


class Gateway(BaseGateway):
    stepwise: ClassVar[bool]
    """Whether asking a word also answers its prefixes."""

    def __init__(self, fetcher: Fetcher, auditor: Auditor, setup: GatewaySetup) -> None:
        super().__init__(fetcher.route.dispatcher, setup)
        self.fetcher, self.auditor = fetcher, auditor
        self.tree, self._policy = fetcher.tree, fetcher.policy
        self.probes = probes(len(self.alphabet), self.labels_edges)
        self._alone = self.dispatcher.local and self.dispatcher.shape != "traces"
        self._tabular = setup.tabular
        self._on_state: Callable[[int], None] | None = None

    @property
    def observations(self) -> ObservationTree:
        return self.tree

    # Asking

    @abstractmethod
    def ask(self, word: Codes, start: int = ROOT) -> int:
        """The answered node that `word` leads to from `start`."""

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        """`ask` each word from its start, in whatever order costs least."""
        route = self.fetcher.route
        spelled = (route.prefixes[start] + route.suffixes[word] for word, start in requests)
        return self._answered(self.tree.reach_all(requests), spelled)

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        """`ask` every word from every start, and give a row of nodes for each start."""
        route = self.fetcher.route
        nodes = self.tree.reach_all(zip(cycle(words), map(itemgetter(0), product(starts, words))))
        halves = map(route.prefixes.__getitem__, starts), map(route.suffixes.__getitem__, words)
        self._answered(nodes, starmap(add, product(*halves)) if self._alone else ())
        return list(in_rows(nodes, len(words))) if words else [()] * len(starts)

    def _answered(self, nodes: list[int], words: Iterable[Any]) -> list[int]:
        if not (self._alone and self._policy.trusting and self._fetch_all(nodes, words)):
            walks = (((), (), node) for node in self._in_order(nodes))
            deque(self._pipelined(walks, self.fetcher.ahead * self.width, eager=True), maxlen=0)
        return nodes

    @abstractmethod
    def _fetch_all(self, nodes: list[int], words: Iterable[Any]) -> bool:
        """The short cut with one worker, until the first conflict. False if it must be redone.

        `words` are those of the nodes, as the system takes them.
        """

    def _in_order(self, nodes: list[int]) -> list[int]:
        return nodes

    def _pipelined(self, walks: Iterable[Walk], ahead: int, *, eager: bool) -> Iterator[int]:
        return self.fetcher.pipelined(walks, ahead, eager=eager)

    @abstractmethod
    def response_at(self, node: int, word: Codes) -> Hashable:
        """For the node at the end of `word`: all that the word revealed about where it began.

        That of a word of at most one input is the node's label.
        """

    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        label, longer = self.tree.label, self.response_at
        return tuple([label[n] if len(w) < 2 else longer(n, w) for n, w in zip(nodes, words)])

    def response(self, word: Codes, start: int) -> Hashable:
        """Ask `word` from `start`. Equivalent starts give equal responses."""
        return self.response_at(self.ask(word, start), word)

    def confirm(self, word: Codes) -> int:
        """`ask` the live system even if the answer is stored, and vote if the two differ."""
        self.fetcher.recheck([word], "repeat")
        return self.ask(word)

    def sample(self, word: Codes, *, listen: bool = False) -> list[Symbol]:
        """What the live system says now, at each step or at the end. It is not stored.

        With `listen`, a connector waits for late data after each step.
        """
        waits = listen and self.dispatcher.listens
        return self.fetcher.sample(word, range(len(word) + 1) if waits else ())

    @property
    def corrections(self) -> int:
        """How often late replies have voided all that was heard before."""
        return len(self._policy.corrections)

    # Testing

    @abstractmethod
    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        """`word` up to the first answer that the hypothesis gets wrong, if there is one."""

    def test(self, hypothesis: Model, words: Iterable[Codes]) -> Codes | None:
        """The first counterexample among `words`, which are drawn only as they are needed."""
        if self.width > 1:
            words = self._fetched(hypothesis, words)
        for word in words:
            self.meter.check_time()
            counterexample = self.refute(hypothesis, word)
            if counterexample is not None:
                return counterexample
        return None

    def _fetched(self, hypothesis: Model, words: Iterable[Codes]) -> Iterator[Codes]:
        """Each word once its answer is in, while the workers go on with the next."""
        drawn: deque[Codes] = deque()

        def walks() -> Iterator[Walk]:
            for word in words:
                if word or not self.labels_edges:
                    drawn.append(word)
                    yield *self._prediction(hypothesis, word), ROOT

        return (drawn.popleft() for _ in self._pipelined(walks(), self.fetcher.ahead, eager=True))

    @abstractmethod
    def _prediction(self, hypothesis: Model, word: Codes) -> tuple[Codes, Sequence[int]]:
        """The part of `word` that a test needs, and the labels expected along it."""

    def _predicts_labels(self, hypothesis: Model | None) -> TypeGuard[Machine]:
        """Whether a hypothesis has a column for each input, and the labels of the tree."""
        return self._tabular and isinstance(hypothesis, Machine)

    def stored_conflict(self, hypothesis: Model) -> Codes | None:
        """A counterexample that costs nothing, because its answer is already in the tree."""
        tree = self.tree
        if self._predicts_labels(hypothesis):
            node = tree.first_conflict(hypothesis)
            return None if node is None else tree.word(node)
        if isinstance(hypothesis, MealyProduct):
            node = tree.first_product_conflict(hypothesis)
            return None if node is None else tree.word(node)
        answered = (tree.word(node) for node, label in enumerate(tree.label) if label)
        return next((w for w in answered if self.refute(hypothesis, w) is not None), None)

    # Building hypotheses

    def admit_state(self, count: int, node: int) -> None:
        """Call before the state at `node` makes a hypothesis `count` states large."""
        latest = self._latest
        self.auditor.at_new_state(count, node, latest if self._predicts_labels(latest) else None)
        if self._on_state is not None:
            self._on_state(count)
        if self.growth is not None:
            self.growth.admit(count, self.tree.word(node))
        self.meter.admit_states(count)

    @contextmanager
    def watching_states(self, on_state: Callable[[int], None]) -> Iterator[None]:
        """Within this, `admit_state` calls `on_state` with its count. That may raise, not ask."""
        self._on_state = on_state
        try:
            yield
        finally:
            self._on_state = None

    def labels_at(self, node: int) -> tuple[int, ...]:
        """The labels of the state at `node`, as far as they are known. Asks nothing."""
        return tuple([self.tree.known(probe, node) for probe in self.probes])

    def machine(
        self, transitions: Iterable[tuple[int, ...]], labels: Sequence[tuple[int, ...]]
    ) -> Machine:
        """A hypothesis with initial state 0. It is a DFA while all answers are Booleans."""
        values = self.tree.outputs.values
        kind: type[Machine] = Mealy if self.labels_edges else Moore
        boolean = kind is Moore and len(values) > ACCEPT + 1 and max(labels) <= (ACCEPT,)
        if boolean and (self._policy.votes is not None or max(self.tree.label) <= ACCEPT):
            values = values[: ACCEPT + 1]  # The others were noise, or have been withdrawn.
        if kind is Moore and len(values) == ACCEPT + 1:
            kind = DFA
            if (NO_LABEL,) in labels:
                labels = [(row[0] or REJECT,) for row in labels]
        return kind.from_codes(self.alphabet, transitions, labels, values)

    def recoded(self, machine: Machine) -> Machine:
        """A machine over this alphabet as a hypothesis: its labels become those of the tree."""
        outputs = self.tree.outputs
        labels = machine.labels_in(outputs)
        rows, start = machine.transitions, machine.initial
        values = outputs.values[: ACCEPT + 1] if isinstance(machine, DFA) else outputs.values
        return machine.from_codes(self.alphabet, rows, labels, values, start)

    def blank_model(self) -> Machine:
        return self.machine([(0,) * len(self.alphabet)], [self.labels_at(ROOT)])

    # At the end of a run

    def audit(self, hypothesis: Model) -> Codes | None:
        """Confirm what a final model rests on. That may turn up a counterexample."""
        machines: Sequence[Machine] = [hypothesis] if self._predicts_labels(hypothesis) else []
        machines = hypothesis.widened if isinstance(hypothesis, MealyProduct) else machines
        found = self.test(hypothesis, [w for each in machines for w in self.auditor.at_end(each)])
        if found is None:
            self._policy.confirm_reset()
        return found

    def drain(self, *, patient: bool) -> None:
        self.fetcher.drain(patient=patient)

    def remarks(self, evidence: Evidence) -> Evidence:
        votes, notes = self._policy.votes, (*evidence.notes, *self._policy.notes())
        instability = None if votes is None else votes.report()
        return super().remarks(replace(evidence, instability=instability, notes=notes))
