"""The gateway whose store keeps one answer for each word.

It looks a word up in the observation tree. If the answer is missing, or the conflict policy does
not trust it yet, it dispatches the word and gives the reply to the policy to store. Each answer is
stored as it arrives, so a run may end between any two queries and lose nothing. Words are encoded,
and answers are nodes of the tree.

Callers ask first and change their own state afterwards. A stored answer changes only when the
policy overturns or withdraws it, and the driver then starts the learner afresh.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import ClassVar, NamedTuple, TypeAlias, TypeGuard, TypeVar

from querist.automata.errors import QueristError, UsageError
from querist.automata.machines import DFA, Machine, Mealy, Moore
from querist.automata.machines.core import probes
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import ACCEPT, NO_LABEL, REJECT, Alphabet, Codes, Symbol
from querist.queries.conflicts import VotingPolicy, audit
from querist.queries.conflicts.constants import QUERIES_PER_SPOT_CHECK
from querist.queries.dispatch import Reply
from querist.queries.errors import LateReply, TakeBack
from querist.queries.evidence import Evidence
from querist.queries.gateway.base import BaseGateway, GatewaySetup
from querist.queries.route import Answers, Request, Route
from querist.queries.tree import ROOT, ObservationTree

Walk: TypeAlias = tuple[Codes, Sequence[int], int]
"""A word, the label expected of each step (`NO_LABEL` for any), and the node to start from.

For a function of a whole word, only the last expected label counts.
"""

_MAX_WINDOW = 4096

T = TypeVar("T")


class Revised(BaseException):
    """Unwinds a learner or a tester that was built on an answer that has since changed."""


class Progress(NamedTuple):
    end: int
    request: Request | None
    """The query that must come back before `end` can be known."""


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
    _on_state: Callable[[int], None] | None = None

    def __init__(self, route: Route, setup: GatewaySetup) -> None:
        super().__init__(route.dispatcher, setup)
        self.tree, self._route = route.tree, route
        self._policy = VotingPolicy(route, fallible=setup.fallible, doubted=setup.doubted)
        self.probes = probes(len(self.alphabet), self.labels_edges)
        self._ahead = 1 if self.width == 1 else 2 * self.width  # So that no worker waits for work.
        self._announced = self._restartable = 0
        self._tabular = setup.judge is None and type(self.alphabet) is Alphabet

    @property
    def observations(self) -> ObservationTree:
        return self.tree

    # Asking

    @abstractmethod
    def ask(self, word: Codes, start: int = ROOT) -> int:
        """The answered node that `word` leads to from `start`."""

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        """`ask` each word from its start, in whatever order costs least."""
        nodes = self.tree.reach_all(requests)
        # Deeper nodes first: a word's prefixes then cost nothing, and workers end close together.
        order = sorted(nodes, key=lambda n: -len(self.tree.word(n))) if self.stepwise else nodes
        walks = (((), (), node) for node in order)
        deque(self._pipelined(walks, self._ahead * self.width, eager=True), maxlen=0)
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

    def confirm(self, word: Codes) -> int:
        """`ask` the live system even if the answer is stored, and vote if the two differ."""
        self._recheck([word], "repeat")
        return self.ask(word)

    def sample(self, word: Codes, *, listen: bool = False) -> list[Symbol]:
        """What the live system says now, at each step or at the end. It is not stored.

        With `listen`, a connector waits for late data after each step.
        """
        steps, values = range(len(word) + 1), self.tree.outputs.values
        waits = steps if listen and self.dispatcher.listens else ()
        while True:
            try:
                return [values[label] for label in self._route.sample(word, waits)]
            except LateReply as late:
                self._policy.hear_late(late)
                self._announce()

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

        return (drawn.popleft() for _ in self._pipelined(walks(), self._ahead, eager=True))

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
        votes, latest = self._policy.votes, self._latest
        if self._route.pending:  # Callers count on the tree gaining no node here.
            pass
        elif votes is None:
            self._doubt_state(count, node)
        elif node != ROOT and self._predicts_labels(latest):
            votes.dispute(audit.evidence_for(self.tree, latest, votes, node))
            self._complete([])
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

    @abstractmethod
    def _doubt_state(self, count: int, node: int) -> None:
        """Look for the faults that show only as states without end."""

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

    # For the driver

    @contextmanager
    def restartable(self) -> Iterator[None]:
        """Within this, a call that changes an answer that was given out raises `Revised`."""
        self._announced = self._policy.revisions
        self._restartable += 1
        try:
            yield
        finally:
            self._restartable -= 1

    @property
    def revised(self) -> bool:
        """Whether answers have changed that no caller has been told of yet."""
        policy = self._policy
        return policy.revisions != self._announced or bool(policy.votes and policy.votes.overturned)

    def spot_check(self) -> None:
        """Compare a few of an earlier run's answers with the live system."""
        if self._checks_inherited:
            words = audit.spot_checks(self.tree, self._policy.inherited, self.stepwise)
            affordable = min(len(words), self.meter.queries_left / QUERIES_PER_SPOT_CHECK)
            self._recheck(words[: int(affordable)], "spot-check")

    @property
    def _checks_inherited(self) -> bool:
        return bool(self._policy.inherited and (self.dispatcher.log or self.setup.fallible))

    def audit(self, hypothesis: Model) -> Codes | None:
        """Confirm each part of a final model that rests on an earlier run, or on few answers.

        That may take new queries, and so turn up a counterexample.
        """
        if isinstance(hypothesis, MealyProduct):
            words = [word for part in hypothesis.widened for word in self._audited(part)]
            return self.test(hypothesis, words)
        if not self._predicts_labels(hypothesis):
            return None
        return self.test(hypothesis, self._audited(hypothesis))

    def _audited(self, hypothesis: Machine) -> list[Codes]:
        """Ask again what `audit` needs, and give the words to compare with the hypothesis."""
        policy, tree, words = self._policy, self.tree, list[Codes]()
        if self._checks_inherited:
            words = audit.unseen(tree, hypothesis, policy.inherited, self.stepwise)
            words += audit.separating_words(hypothesis) if policy.doubted else ()
            self._recheck(words, "spot-check")
        words += self._confirm(hypothesis)
        if (votes := policy.votes) is not None:
            votes.dispute(audit.thinly_supported(tree, hypothesis, votes))
            self._complete([], final_size=len(hypothesis.minimize()))
        return words

    @abstractmethod
    def _confirm(self, hypothesis: Machine) -> list[Codes]:
        """The part of `audit` that depends on the system's shape. Give the words that were new."""

    def take_back(self) -> None:
        """Forget the system's last answer."""
        self._policy.take_back()
        self._announce()

    def drain(self, *, patient: bool) -> None:
        route = self._route
        self.tree.drop_half_made_node()
        if not patient:
            self.dispatcher.halt()
        while route.pending:
            try:
                request, reply = route.receive()
            except (QueristError, KeyboardInterrupt):
                if patient:
                    return self.drain(patient=False)
                route.pending.popleft()
            else:
                with suppress(QueristError):
                    self._policy.keep(route.answers(request, reply))
        return None

    def remarks(self, evidence: Evidence) -> Evidence:
        votes, notes = self._policy.votes, (*evidence.notes, *self._policy.notes())
        instability = None if votes is None else votes.report()
        return super().remarks(replace(evidence, instability=instability, notes=notes))

    # Dispatching and recording

    @abstractmethod
    def _pursue(self, walk: Walk) -> Progress:
        """Follow a walk in the tree, and send for what is missing or not yet trusted."""

    def _complete(self, walks: list[Walk], *, final_size: int | None = None) -> list[int]:
        """Ask until each walk is answered and trusted, and no answer is in dispute."""
        policy, tree = self._policy, self.tree
        while True:
            ends, requests = zip(*map(self._pursue, walks)) if walks else ((), ())
            waiting = [request for request in requests if request is not None]
            if policy.votes is not None:
                disputed = map(tree.word, policy.votes.open_disputes())
                waiting += (self._route.repeat(word, "repeat") for word in disputed)
            for request in waiting:
                self._collect(request)
            if waiting:
                continue
            revisions = policy.revisions
            with self._hearing_late():
                if words := policy.close_votes(final_size):
                    self._complete([(word, (NO_LABEL,) * len(word), ROOT) for word in words])
            self._announce()
            if revisions == policy.revisions:
                return list(ends)

    def _pipelined(self, walks: Iterable[Walk], ahead: int, *, eager: bool) -> Iterator[int]:
        """Draw up to `ahead` walks in advance; if `eager`, stored ones do not count as such."""
        source, pending = iter(walks), self._route.pending
        window: deque[tuple[Walk, Request | None]] = deque()

        def has_room() -> bool:
            if eager and window and window[0][1] is not None:
                return len(pending) < ahead and len(window) < _MAX_WINDOW
            return len(window) < (1 if eager else ahead)

        while True:
            while has_room() and (walk := next(source, None)) is not None:
                window.append((walk, self._pursue(walk).request))
            if not window:
                return
            walk, request = window.popleft()
            if request is not None:
                self._collect(request)
            # Votes on a whole window run side by side, and leave no unconfirmed answer in the tree.
            batch = [walk]
            while window and self._policy.votes is not None:
                batch.append(window.popleft()[0])
            yield from self._complete(batch)

    def _recheck(
        self, words: Iterable[Codes], kind: str, listen: Sequence[Container[int]] = ()
    ) -> None:
        """Ask the live system whatever is stored, and vote wherever it disagrees."""
        route, tree = self._route, self.tree
        left = deque(zip(words, listen) if listen else ((word, ()) for word in words))
        while left:
            batch = [left.popleft() for _ in range(min(len(left), self._ahead))]
            for (word, steps), request in [(w, route.repeat(w[0], kind, w[1])) for w in batch]:
                self._collect(request)
                if not request.heard:
                    left.append((word, steps))
                elif self._policy.votes is not None:
                    path = (tree.find(word[:length]) for length in range(len(word) + 1))
                    self._policy.votes.dispute_contradicted(n for n in path if n is not None)
        self._complete([])

    def _collect(self, request: Request) -> None:
        """Hear the replies up to and including this one."""
        route = self._route
        while request in route.pending:
            oldest, reply = route.receive()
            oldest.heard = self._hear(route.answers(oldest, reply), reply)

    def _hear(self, answers: Answers, reply: Reply) -> bool:
        """Give a reply to the policy, and say whether it was kept."""
        policy, heard, revisions = self._policy, False, self._policy.revisions
        with self._hearing_late():
            if isinstance(reply.failure, TakeBack):
                policy.take_back(reply, answers)
            elif reply.failure is not None:
                policy.keep(answers)
                raise reply.failure
            else:
                heard = policy.hear(answers, reply)
        if revisions != policy.revisions:
            self._announce()
        return heard

    @contextmanager
    def _hearing_late(self) -> Iterator[None]:
        try:
            yield
        except LateReply as late:
            self._policy.hear_late(late)

    def _announce(self) -> None:
        if self._announced != self._policy.revisions:
            self._announced = self._policy.revisions
            if self._restartable:
                raise Revised
