"""Carries queries to a runner and its replies into the tree.

Replies are journalled as they arrive, but enter the tree in the order in which their queries were
sent. What a run asks and learns therefore never depends on which worker was faster.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from querist.automata.errors import QueristError
from querist.automata.symbols import Codes, identity
from querist.queries.budget import Meter
from querist.queries.gateway.jury import Jury, Unstable
from querist.queries.journal.scribe import Scribe
from querist.queries.tree import ROOT, ObservationTree
from querist.queries.workers.player import Job, Reply, Runner

_ATTEMPTS = 4


@dataclass(eq=False)
class Ticket:
    word: Codes
    job: Job
    origin: int
    """The node at which the job begins."""
    first: int
    """The length of the prefix that its first output answers."""
    kind: str | None
    alone: bool
    wait: Callable[[], Reply] = Reply


class Courier:
    def __init__(
        self,
        runner: Runner,
        tree: ObservationTree,
        meter: Meter,
        *,
        stepwise: bool,
        on_states: bool,
        spell: Callable[[Codes], Any],
        scribe: Scribe | None,
    ) -> None:
        self.runner, self.tree, self.meter, self.scribe = runner, tree, meter, scribe
        self.stepwise, self._on_states, self._spell = stepwise, stepwise and on_states, spell
        self.position: int | None = None
        """The node from which a walk can go on without a reset, if there is one."""
        self.answered: list[int] = []
        """The nodes in the order in which they got their answers."""
        self.on_answer: Callable[[int], None] | None = None
        self.jury: Jury | None = None
        self.contested: set[int] = set()
        """Nodes on which the journal may disagree with the tree."""
        self.pending: deque[Ticket] = deque()
        if scribe is not None and scribe.journal.noisy:
            self.jury = Jury(tree, self.answered, stepwise)

    def origin(self, node: int) -> int | None:
        """The position, if it is on the way to `node`."""
        position, parent = self.position, self.tree.parent
        while position is not None and node > position:
            node = parent[node]
        return position if node == position else None

    def send(
        self,
        word: Codes,
        expected: Sequence[int] = (),
        known: int | None = None,
        kind: str | None = None,
    ) -> Ticket:
        """Start on a word, unless a query under way covers it.

        `expected` has the labels of its last steps. Steps up to the node `known` need not be seen.
        """
        for ticket in self.pending:
            if word == (ticket.word[: len(word)] if self.stepwise else ticket.word):
                return ticket
        values, offset = self.tree.outputs.values, len(word) - len(expected)
        stops = {offset + i: identity(values[label]) for i, label in enumerate(expected) if label}
        origin = None if known is None else self.origin(known)
        done = None if origin is None else len(self.tree.word(origin))
        job = Job(self._spell(word), stops, done, self._on_states)
        if not self.stepwise:
            first = len(word)
        else:
            first = int(not self._on_states) if done is None else done + 1
        ticket = Ticket(word, job, origin or ROOT, first, kind, alone=not self.pending)
        self._submit(ticket)
        self.pending.append(ticket)
        return ticket

    def collect(self, ticket: Ticket) -> None:
        """Store the replies up to and including this one."""
        while ticket in self.pending:
            oldest = self.pending[0]
            reply = self._await(oldest)
            self.pending.popleft()
            stored = len(self.answered)
            end = self._store(oldest, reply)
            if reply.failure is not None:
                raise reply.failure
            if self.on_answer is not None:
                for node in self.answered[stored:]:
                    self.on_answer(self.tree.label[node])
            if oldest.alone and not self.pending and self.stepwise and self.runner.remembers:
                self.position = end

    def drain(self, patient: bool) -> None:
        """At the end of a run, count and keep what is still under way."""
        if not patient:
            self.runner.halt()
        while self.pending:
            try:
                reply = self.pending[0].wait()
            except (QueristError, KeyboardInterrupt):
                if patient:
                    return self.drain(patient=False)
                reply = Reply(began=True)
            with suppress(Unstable, QueristError):
                self._store(self.pending.popleft(), reply)
        return None

    def sample(self, word: Codes) -> int:
        """The label that the live system gives `word` now. It is counted, and not stored."""
        self.meter.charge(kind="repeat")
        self.position = None
        job = Job(self._spell(word), {}, None, self._on_states)
        reply = self.runner.submit(job, lambda _: None)()
        self.meter.symbols += reply.symbols
        if reply.failure is not None:
            raise reply.failure
        return self.tree.outputs.code(reply.outputs[-1])

    def hear(self, node: int, label: int) -> None:
        """Take one answer. The first that contradicts the tree calls a jury."""
        stored = self.tree.label[node]
        if not stored:
            self.answered.append(node)
        if stored and stored != label:
            self.jury = self.jury or Jury(self.tree, self.answered, self.stepwise)
        if self.jury is None:
            self.tree.label[node] = label
            return
        self.jury.hear(node, label)
        if node in self.jury.dissent:
            self.contested.add(node)

    def _submit(self, ticket: Ticket) -> None:
        def record(reply: Reply) -> None:
            if self.scribe is not None and reply.outputs:
                self.scribe.write(ticket.word, ticket.first, reply.outputs)

        if ticket.job.done is None:
            self.meter.charge(kind=ticket.kind)
        self.position = None
        ticket.wait = self.runner.submit(ticket.job, record)

    def _await(self, ticket: Ticket) -> Reply:
        reply = ticket.wait()
        for _ in range(_ATTEMPTS - 1):
            if reply.lost:
                self.meter.symbols += reply.symbols
                reply.symbols, ticket.kind = 0, "retry"
                self._submit(ticket)
                reply = ticket.wait()
        return reply

    def _store(self, ticket: Ticket, reply: Reply) -> int:
        tree, word, node = self.tree, ticket.word, ticket.origin
        self.meter.symbols += reply.symbols
        if not reply.began and ticket.job.done is None:
            self.meter.refund(ticket.kind)
        for length, output in enumerate(reply.outputs, ticket.first):
            label = tree.outputs.code(output)
            if not self.stepwise:
                node = tree.reach(word)
            elif length:
                node = tree.child(node, word[length - 1])
            self.hear(node, label)
        return node
