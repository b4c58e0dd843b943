"""The gateway of a system that chooses. Nothing is looked up, since every repeat is a sample."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from querist.automata.errors import ModelError, UsageError
from querist.automata.symbols import Symbol
from querist.queries.counting.policy import Independence
from querist.queries.counting.store import CountingStore
from querist.queries.dispatch import Dispatcher, Job, Reply
from querist.queries.errors import JournalError, NondeterminismError
from querist.queries.evidence import Evidence
from querist.queries.gateway import BaseGateway, GatewaySetup, Revised

_DISCARDED = "The earlier run's answers did not fit the live system's, and were set aside."


class CountingGateway(BaseGateway):
    """A plan is a list of letters. Its walk ends at the first output that it did not expect."""

    def __init__(self, dispatcher: Dispatcher, setup: GatewaySetup) -> None:
        if not (dispatcher.stepwise and setup.labels_edges and setup.alphabet):
            raise UsageError(
                "a system that chooses needs reset(), step(symbol), at least one input, and "
                "outputs on its transitions"
            )
        super().__init__(dispatcher, setup)
        self.store = CountingStore(setup.alphabet)
        self._policy = Independence(self.store, self.walk)
        self._pending: deque[Callable[[], Reply]] = deque()
        self._notes: list[str] = []
        self._inherit()
        self.inherited = len(self.store) - 1
        """The resets and inputs that earlier runs contributed."""

    @property
    def observations(self) -> CountingStore:
        return self.store

    @property
    def can_continue(self) -> bool:
        """Whether the last walk can go on."""
        return self.dispatcher.last is not None

    def walk(self, plan: Sequence[int], continues: bool = False) -> list[int]:
        """The letters taken. There are none if the walk was lost before it could go on."""
        reply = self.dispatcher.run(self._job(plan, continues))
        taken = self._store(reply)
        return taken if reply.job.continues == continues else []

    def walk_all(self, plans: Iterable[Sequence[int]]) -> Iterator[list[int]]:
        """Walks from the reset, as many at once as there are workers. Take all that it yields."""
        for plan in plans:
            self._pending.append(self.dispatcher.submit(self._job(plan, False)))
            if len(self._pending) >= 2 * self.width - 1:
                yield self._store(self._pending.popleft()())
        while self._pending:
            yield self._store(self._pending.popleft()())

    def review(self, *, final: bool = False, vanished: Iterable[int] = ()) -> None:
        """Raise `NondeterminismError` if the outputs that vary are not chosen by chance.

        `vanished` has positions whose outcome was seen at first, and then no more.
        """
        try:
            self._policy.review(final)
            for position in vanished:
                self._policy.require_recurrence(position)
        except NondeterminismError:
            if not self.inherited:
                self.dispatcher.doubt_journal()
                raise
            # The system may have been changed or mended since. If not, the error will come back.
            self.store.forget(self.inherited)
            self.inherited, self._policy = 0, Independence(self.store, self.walk)
            self._notes.append(_DISCARDED)
            self.dispatcher.replace_journal(tuple(zip(*w)) for w in self.store.walks() if w)  # type: ignore[misc]
            raise Revised from None

    def drain(self, *, patient: bool) -> None:
        if not patient:
            self.dispatcher.halt()
        while self._pending:
            with suppress(Exception, KeyboardInterrupt):  # The run has its reason to end already.
                self._store(self._pending.popleft()())

    def remarks(self, evidence: Evidence) -> Evidence:
        notes = *evidence.notes, *self._notes, *self._policy.notes
        return super().remarks(replace(evidence, notes=notes))

    def _job(self, plan: Sequence[int], continues: bool) -> Job:
        symbols, outputs = self.store.symbol, self.store.output
        return Job([symbols[x] for x in plan], [outputs[x] for x in plan], continues)

    def _store(self, reply: Reply) -> list[int]:
        store = self.store
        taken = list(map(store.letter, map(self.alphabet.code, reply.job.inputs), reply.outputs))
        if taken:
            store.add(taken, reply.job.continues)
        if reply.failure is not None:
            raise reply.failure
        return taken

    def _inherit(self) -> None:
        """The journal has every reply. A deterministic run's result has only votes' winners."""
        log, known = self.dispatcher.log, self.setup.known
        walks: dict[int, list[tuple[Symbol, Symbol]]] = {}
        for inputs, outputs, follows, number in log.exchanges() if log else ():
            walks[number] = [*walks.pop(follows, ()), *zip(inputs, outputs)]
        earlier = known.walks() if isinstance(known, CountingStore) and not walks else ()
        try:
            for walk in (*earlier, *walks.values()):
                self.store.add([self.store.letter(self.alphabet.code(a), o) for a, o in walk])
        except ModelError as error:
            raise JournalError(
                f"the earlier run had more inputs: {error}; give those inputs to go on"
            ) from None
