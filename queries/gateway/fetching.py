"""The general route of a query: send it, let the conflict policy hear the reply, and ask again
until the policy trusts the answer.

Each answer is stored as it arrives, so a run may end between any two queries and lose nothing.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import ClassVar, NamedTuple, TypeAlias

from querist.automata.errors import QueristError
from querist.automata.symbols import NO_LABEL, Codes, Symbol
from querist.queries.conflicts import StepPolicy, VotingPolicy, WordPolicy
from querist.queries.dispatch import Reply
from querist.queries.errors import LateReply, TakeBack
from querist.queries.gateway.base import GatewaySetup
from querist.queries.route import Answers, Request, Route, StepRoute, WordRoute
from querist.queries.tree import ROOT

Walk: TypeAlias = tuple[Codes, Sequence[int], int]
"""A word, the label expected of each step (`NO_LABEL` for any), and the node to start from.

For a function of a whole word, only the last expected label counts.
"""

_MAX_WINDOW = 4096


class Revised(BaseException):
    """Unwinds a learner or a tester that was built on an answer that has since changed."""


class Progress(NamedTuple):
    end: int
    request: Request | None
    """The query that must come back before `end` can be known."""


class Fetcher(ABC):
    _POLICY: ClassVar[type[VotingPolicy]]

    def __init__(self, route: Route, setup: GatewaySetup) -> None:
        self.route, self.tree = route, route.tree
        self.policy = self._POLICY(route, fallible=setup.fallible, doubted=setup.doubted)
        width = route.dispatcher.width
        self.ahead = 1 if width == 1 else 2 * width
        """The requests to keep under way, so that no worker waits for work."""
        self._announced = self._restartable = 0

    # Asking

    @abstractmethod
    def _pursue(self, walk: Walk) -> Progress:
        """Follow a walk in the tree, and send for what is missing or not yet trusted."""

    def complete(self, *walks: Walk, final_size: int | None = None) -> list[int]:
        """Ask until each walk is answered and trusted, and no answer is in dispute."""
        policy, tree = self.policy, self.tree
        while True:
            ends, requests = zip(*map(self._pursue, walks)) if walks else ((), ())
            waiting = [request for request in requests if request is not None]
            if policy.votes is not None:
                disputed = map(tree.word, policy.votes.open_disputes())
                waiting += (self.route.repeat(word, "repeat") for word in disputed)
            for request in waiting:
                self._collect(request)
            if waiting:
                continue
            revisions = policy.revisions
            with self._hearing_late():
                if words := policy.close_votes(final_size):
                    self.complete(*[(word, (NO_LABEL,) * len(word), ROOT) for word in words])
            self._announce()
            if revisions == policy.revisions:
                return list(ends)

    def pipelined(self, walks: Iterable[Walk], ahead: int, *, eager: bool) -> Iterator[int]:
        """Draw up to `ahead` walks in advance; if `eager`, stored ones do not count as such."""
        source, pending = iter(walks), self.route.pending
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
            while window and self.policy.votes is not None:
                batch.append(window.popleft()[0])
            yield from self.complete(*batch)

    def recheck(
        self, words: Iterable[Codes], kind: str, listen: Sequence[Container[int]] = ()
    ) -> None:
        """Ask the live system whatever is stored, and vote wherever it disagrees."""
        route, tree = self.route, self.tree
        left = deque(zip(words, listen) if listen else ((word, ()) for word in words))
        while left:
            batch = [left.popleft() for _ in range(min(len(left), self.ahead))]
            for (word, steps), request in [(w, route.repeat(w[0], kind, w[1])) for w in batch]:
                self._collect(request)
                if not request.heard:
                    left.append((word, steps))
                elif self.policy.votes is not None:
                    path = (tree.find(word[:length]) for length in range(len(word) + 1))
                    self.policy.votes.dispute_contradicted(n for n in path if n is not None)
        self.complete()

    def sample(self, word: Codes, listen: Container[int] = ()) -> list[Symbol]:
        """What the live system says now. It is not stored."""
        while True:
            with self._hearing_late():
                return [self.tree.outputs.values[n] for n in self.route.sample(word, listen)]
            self._announce()

    def listen(self, word: Codes) -> None:
        """Take a word unhurried, and start afresh if late data comes after its last steps."""
        with self._hearing_late():
            self.policy.listen(word)
        self._announce()

    # Hearing

    def hear(self, answers: Answers, reply: Reply) -> bool:
        """Give a reply to the policy, and say whether it was kept."""
        policy, heard, revisions = self.policy, False, self.policy.revisions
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

    def _collect(self, request: Request) -> None:
        """Hear the replies up to and including this one."""
        route = self.route
        while request in route.pending:
            oldest, reply = route.receive()
            oldest.heard = self.hear(route.answers(oldest, reply), reply)

    @contextmanager
    def _hearing_late(self) -> Iterator[None]:
        try:
            yield
        except LateReply as late:
            self.policy.hear_late(late)

    def drain(self, *, patient: bool) -> None:
        """Store the replies still under way, or cut them short if not `patient`."""
        route = self.route
        self.tree.drop_half_made_node()
        if not patient:
            route.dispatcher.halt()
        while route.pending:
            try:
                request, reply = route.receive()
            except (QueristError, KeyboardInterrupt):
                if patient:
                    return self.drain(patient=False)
                route.pending.popleft()
            else:
                with suppress(QueristError):
                    self.policy.keep(route.answers(request, reply))
        return None

    # Revisions

    @contextmanager
    def restartable(self) -> Iterator[None]:
        """Within this, a call that changes an answer that was given out raises `Revised`."""
        self._announced = self.policy.revisions
        self._restartable += 1
        try:
            yield
        finally:
            self._restartable -= 1

    @property
    def revised(self) -> bool:
        """Whether answers have changed that no caller has been told of yet."""
        policy = self.policy
        return policy.revisions != self._announced or bool(policy.votes and policy.votes.overturned)

    def take_back(self) -> None:
        """Forget the system's last answer."""
        self.policy.take_back()
        self._announce()

    def _announce(self) -> None:
        if self._announced != self.policy.revisions:
            self._announced = self.policy.revisions
            if self._restartable:
                raise Revised


class WordFetcher(Fetcher):
    _POLICY = WordPolicy
    route: WordRoute

    def _pursue(self, walk: Walk) -> Progress:
        (word, expected, start), tree, votes = walk, self.tree, self.policy.votes
        node = tree.reach(word, start)
        if not tree.label[node]:
            return Progress(node, self.route.send(node))
        trusted = votes is None or votes.accepts(node, expected[-1] if expected else NO_LABEL)
        return Progress(node, None if trusted else self.route.repeat(tree.word(node), "repeat"))


class StepFetcher(Fetcher):
    _POLICY = StepPolicy
    route: StepRoute

    def hear(self, answers: Answers, reply: Reply) -> bool:
        heard, tree = super().hear(answers, reply), self.tree
        end = tree.find(answers.word[: len(answers.labels)], answers.start) if heard else None
        if end is not None and list(tree.labels_above(end, len(answers.labels))) == answers.labels:
            self.route.arrive(reply.outputs, end)
        return heard

    def _pursue(self, walk: Walk) -> Progress:
        (word, expected, node), tree, route = walk, self.tree, self.route
        label, votes, doubted = tree.label, self.policy.votes, None
        if not label[node] and (node != ROOT or route.dispatcher.initial_output):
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
