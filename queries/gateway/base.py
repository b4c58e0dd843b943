"""The only route to a system, for learning and testing alike.

A gateway looks a word up in the observation tree, and only if the answer is missing does it pay
the meter, ask the system and store what comes back. Each answer is stored as it arrives, so a run
may end between any two queries and lose nothing. Words are encoded, and answers are tree nodes.

Any call that asks may raise `Stop` or `SystemFault`. Callers ask first and change their own
state afterwards.

A stored answer changes only when a vote overturns it or the system takes it back. The gateway then
calls ``inquiry.on_revision``, through which the driver starts the learner afresh.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, TypeVar

from querist.automata.machines import DFA, Machine, Mealy, Moore
from querist.automata.machines.core import probes
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, NO_LABEL, REJECT, Codes, Symbol, Word
from querist.queries.budget import Meter
from querist.queries.evidence import Instability
from querist.queries.gateway.audit import (
    evidence_for,
    isolated,
    spot_checks,
    thinly_supported,
    unseen,
)
from querist.queries.gateway.courier import Courier
from querist.queries.gateway.inquiry import Inquiry, Walk
from querist.queries.growth import GrowthWatch
from querist.queries.journal.scribe import Scribe
from querist.queries.tree import ROOT, ObservationTree
from querist.queries.workers.player import Player, Runner

_ISOLATED = 8  # Answers to ask for again. One wrong one among them starts the voting.

T = TypeVar("T")


def in_rows(cells: Iterable[T], width: int) -> Iterator[tuple[T, ...]]:
    return zip(*[iter(cells)] * width)


class Gateway(ABC):
    stepwise: ClassVar[bool]
    """Whether asking a word also answers its prefixes."""

    def __init__(
        self,
        system: Any,
        tree: ObservationTree,
        meter: Meter,
        labels_edges: bool,
        runner: Runner | None = None,
        scribe: Scribe | None = None,
    ) -> None:
        """A `runner` takes the place of the system."""
        self.tree = tree
        self.meter = meter
        self.alphabet = tree.alphabet
        self.labels_edges = labels_edges
        """Whether the model is a Mealy machine, which has no answer to the empty word."""
        self.probes = probes(len(self.alphabet), labels_edges)
        self.examples: tuple[Codes, ...] = ()
        """Words whose answers even a best guess must get right."""
        self.growth: GrowthWatch | None = None
        self.judge: Callable[[Any, Word, Symbol], bool] | None = None
        """Says whether a hypothesis fits a word's answer, where `Model.agrees` cannot."""
        self.latest: Model | None = None
        """The last hypothesis. Under noise, what a new state has against it is confirmed."""
        self.doubts = False
        """Whether to repeat a few answers when a hypothesis grows as an unstable system's would."""
        self.runner = runner = runner or Player(system, self.stepwise)
        self.width = runner.width
        """How many queries can run at once. Callers that have a choice ask that many together."""
        self._courier = Courier(
            runner,
            tree,
            meter,
            stepwise=self.stepwise,
            on_states=not labels_edges,
            spell=self._spell,
            scribe=scribe,
        )
        self.inquiry = Inquiry(self._courier, labels_edges, self._foreseen)
        self._ahead = 1 if self.width == 1 else 2 * self.width  # So that no worker waits for work.
        self._player = runner if isinstance(runner, Player) and scribe is None else None
        """The system, for as long as nothing stands in the way of asking it directly."""
        if isinstance(runner, Player):
            runner.check = meter.check_time

    def watch(self, on_answer: Callable[[int], None]) -> None:
        """Report the label of each new answer once it is stored. `on_answer` may raise `Stop`."""
        self._courier.on_answer = on_answer

    # Asking

    @abstractmethod
    def ask(self, word: Codes, start: int = ROOT) -> int:
        """The answered node that `word` leads to from `start`."""

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        """`ask` each word from its start, in whatever order costs least."""
        # Deeper nodes first: a word's prefixes then cost nothing, and workers end close together.
        nodes = self.tree.reach_all(requests)
        order: Iterable[int] = range(len(nodes))
        if self.stepwise:
            order = sorted(order, key=lambda index: -len(self.tree.word(nodes[index])))
        walks = ((w, (NO_LABEL,) * len(w), start) for w, start in map(requests.__getitem__, order))
        deque(self.inquiry.walk_all(walks, self._ahead * self.width, eager=True), maxlen=0)
        return nodes

    def ask_grid(self, starts: Sequence[int], words: Sequence[Codes]) -> list[tuple[int, ...]]:
        """`ask` every word from every start, and give a row of nodes for each start."""
        nodes = self.ask_all([(word, start) for start in starts for word in words])
        return list(in_rows(nodes, len(words))) if words else [()] * len(starts)

    @abstractmethod
    def responses(self, nodes: Iterable[int], words: Iterable[Codes]) -> tuple[Hashable, ...]:
        """For nodes at the end of `words`: all that each word revealed about where it began."""

    def response(self, word: Codes, start: int) -> Hashable:
        """Ask `word` from `start`. Equivalent starts give equal responses."""
        return self.responses((self.ask(word, start),), (word,))[0]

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

        return (drawn.popleft() for _ in self.inquiry.walk_all(walks(), self._ahead, eager=True))

    @abstractmethod
    def _prediction(self, hypothesis: Model, word: Codes) -> tuple[Codes, Sequence[int]]:
        """The part of `word` that a test needs, and the labels expected along it."""

    def stored_conflict(self, hypothesis: Model) -> Codes | None:
        """A counterexample that costs nothing, because its answer is already in the tree."""
        tree = self.tree
        if self.judge is None and isinstance(hypothesis, Machine):
            node = tree.first_conflict(hypothesis)
            return None if node is None else tree.word(node)
        answered = (tree.word(node) for node, label in enumerate(tree.label) if label)
        return next((w for w in answered if self.refute(hypothesis, w) is not None), None)

    # Doubting

    def confirm(self, word: Codes) -> int:
        """`ask` the live system even if the answer is stored, and vote if the two differ."""
        self._recheck([word], "repeat")
        return self.ask(word)

    def take_back(self) -> None:
        """Forget the system's last answer, and ask for it again."""
        self._player = None
        with self.inquiry.guarded():
            self.inquiry.take_back()
        self.inquiry.settle()

    def spot_check(self) -> None:
        """Compare a few of a resumed journal's answers with the live system."""
        if (scribe := self._courier.scribe) is not None:
            self._recheck(spot_checks(self.tree, scribe.inherited, self.stepwise), "spot-check")

    def audit(self, hypothesis: Model) -> Codes | None:
        """Confirm each part of a final model that rests on a journal, an answer or few votes.

        That may take new queries, and so turn up a counterexample.
        """
        if not isinstance(hypothesis, Machine):
            return None
        words: list[Codes] = []
        courier, tree = self._courier, self.tree
        if courier.scribe is not None and courier.scribe.inherited:
            words = unseen(tree, hypothesis, courier.scribe.inherited, self.stepwise)
            self._recheck(words, "spot-check")
        if courier.jury is None and self.doubts and not self.stepwise and self.judge is None:
            lone = map(tree.word, isolated(tree, hypothesis.minimize(), courier.answered))
            self._recheck(islice(lone, int(min(_ISOLATED, self.meter.queries_left))), "repeat")
        if courier.jury is not None:
            nodes = sorted(thinly_supported(tree, hypothesis, courier.jury), reverse=True)
            courier.jury.disputed.update(nodes)
            self.inquiry.settle()
            self.inquiry.conclude(stateless=len(hypothesis.minimize()) == 1)
        return self.test(hypothesis, words)

    @property
    def instability(self) -> Instability | None:
        return None if self._courier.jury is None else self._courier.jury.report()

    def _foreseen(self, node: int) -> int:
        """The label that the last hypothesis gives a node."""
        if not isinstance(self.latest, Machine):
            return NO_LABEL
        expected = self._prediction(self.latest, self.tree.word(node))[1]
        return expected[-1] if expected else NO_LABEL

    def _doubt_state(self, count: int, node: int) -> None:
        jury = self._courier.jury
        if jury is None:
            if self.doubts and (words := self._suspects(count, node)):
                self._recheck(words, "repeat")
        elif node != ROOT and isinstance(self.latest, Machine):
            jury.disputed.update(evidence_for(self.tree, self.latest, jury, node))
            self.inquiry.settle()

    @abstractmethod
    def _suspects(self, count: int, node: int) -> list[Codes]:
        """Words worth asking again, now that `node` is about to be state number `count`."""

    def _recheck(self, words: Iterable[Codes], kind: str) -> None:
        try:
            self.inquiry.recheck(words, kind)
        finally:
            if self._courier.jury is not None:
                self._player = None

    # Building hypotheses

    def admit_state(self, count: int, node: int) -> None:
        """Call before the state at `node` makes a hypothesis `count` states large."""
        if not self._courier.pending:  # Callers count on the tree gaining no node here.
            self._doubt_state(count, node)
        if self.growth is not None:
            self.growth.admit(count, self.tree.word(node))
        self.meter.admit_states(count)

    def labels_at(self, node: int) -> tuple[int, ...]:
        """The labels of the state at `node`, as far as they are known. Asks nothing."""
        return tuple([self.tree.known(probe, node) for probe in self.probes])

    def machine(
        self, transitions: Iterable[tuple[int, ...]], labels: Sequence[tuple[int, ...]]
    ) -> Machine:
        """A hypothesis with initial state 0. It is a DFA while all answers are Booleans."""
        values = self.tree.outputs.values
        kind: type[Machine] = Mealy if self.labels_edges else Moore
        if kind is Moore and self._courier.jury is not None and max(labels) <= (ACCEPT,):
            values = values[: ACCEPT + 1]  # The others were noise.
        if kind is Moore and len(values) == ACCEPT + 1:
            kind = DFA
            if (NO_LABEL,) in labels:
                labels = [(row[0] or REJECT,) for row in labels]
        return kind.from_codes(self.alphabet, transitions, labels, values)

    # Ending

    def drain(self, *, patient: bool = True) -> None:
        """Count and store the queries still under way, or cut them short if not `patient`."""
        self._courier.drain(patient)

    def finish(self) -> None:
        """Say that the run is over for good, so that its journal is not resumed unasked."""
        if self._courier.scribe is not None:
            self._courier.scribe.journal.finish()

    def close(self) -> None:
        """Release the system."""
        self.drain(patient=False)
        self.runner.close()

    def _spell(self, word: Codes) -> Any:
        """A word as the system takes it."""
        return self.alphabet.decode(word)
