"""The dispatcher: pays the meter, runs a job, and writes its reply to the journal."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeAlias

from querist.automata.symbols import Symbol
from querist.queries.budget import Meter, Stop
from querist.queries.dispatch.hurrying import Hurrying
from querist.queries.dispatch.instance import Instance, Stretch, answered_inputs
from querist.queries.dispatch.jobs import Job, Reply, Runner
from querist.queries.dispatch.prices import Stopwatch
from querist.queries.dispatch.waiting import Backoff, Throttle
from querist.queries.errors import LateReply, SystemFault, Unavailable
from querist.queries.journal.log import ReplyLog
from querist.queries.journal.store import START
from querist.queries.outputs import frozen

Listener: TypeAlias = Callable[[Any, Sequence[Symbol]], object]
"""Is given a word and its outputs from the reset on, or a function's argument and one answer."""

_LOST_WORKERS = 3  # How often a job is run again after its worker went away.
_UNAVAILABLE = "Some queries were asked again, since the system was unavailable"


class Dispatcher:
    """Any call may raise `Stop`. A system's failure comes in the reply, after its outputs."""

    def __init__(
        self,
        meter: Meter,
        instance: Instance | None = None,
        workers: Runner | None = None,
        *,
        log: ReplyLog | None = None,
        listeners: Sequence[Listener] = (),
        reset_cost: float | None = None,
        initial_output: bool = False,
        waits_for_silence: Callable[[], bool] = lambda: False,
        listens: bool = False,
        renewed: Callable[[], Any] | None = None,
    ) -> None:
        """`instance` runs in this thread. It has the system unless there are `workers`.

        `renewed` makes another system to take its place.
        """
        self.meter, self.log, self._renewed = meter, log, renewed
        self._instance = instance or Instance()
        self._runner = workers or self._instance
        self.shape, self.limit = self._instance.shape, self._instance.limit
        self.stepwise = self.shape != "words"
        self._remembers = self.shape == "steps" and self._runner.remembers
        self.width = self._runner.width
        """How many jobs can run at once."""
        self.local = workers is None
        """Whether the system is in this thread."""
        self.initial_output = initial_output
        """Whether what a reset returns is an output."""
        self.waits_for_silence = waits_for_silence
        """Tells whether the system has steps that can be hurried."""
        self._hurrying = Hurrying(waits_for_silence)
        self.listens = listens
        """Whether the system can be asked to wait for late data."""
        self.stopwatch = Stopwatch(reset_cost)
        meter.reset_cost = self.stopwatch.reset
        self.last: list[Symbol] | None = None
        """The outputs of the job that another may continue, if there is one."""
        self._entry: int | None = None  # Their number in the journal.
        self.notes: list[str] = []
        """What the evidence should say about how the system was asked."""
        self._listeners = listeners
        self._plain = self.local and not listeners and self.shape != "traces"
        self._asked: Reply | tuple[Symbol, list[Symbol]] = None, []
        self.interruptions = 0
        """How often a job has found the system `Unavailable`."""
        self._throttle: Throttle | None = None
        self._walk: list[Stretch] = []  # Since the last reset, up to `last`.
        self._under_way = self._sent = 0

    @property
    def hurries(self) -> bool:
        """Whether it pays to hurry the steps that have an expected output."""
        return self._hurrying.pays

    def rule_out_hurry(self) -> None:
        """If steps have been hurried, stop that, and raise `HurryEnded` to void their answers."""
        self._hurrying.rule_out()

    # Jobs

    def run(self, job: Job, kind: str | None = None, *, record: bool = True) -> Reply:
        """Run a job and wait for it. Unless `record` is set, it stays out of the journal."""
        if self._under_way or not self.local:
            return self.submit(job, kind, record=record)()
        follows = self._begin(job, kind)
        reply = self._instance.run(Reply(self._paced(job)))
        if self.log is not None and record:
            self._write(follows, reply)
        return self._end(reply, kind, record, alone=True)

    def submit(
        self, job: Job, kind: str | None = None, *, record: bool = True
    ) -> Callable[[], Reply]:
        """Start a job, and give the function that waits for its reply, until that has returned."""
        follows = self._begin(job, kind)
        wait = self._start(job, follows if record else None)
        first, number, arrived = not self._under_way, self._sent, False
        self._under_way += 1

        def finish() -> Reply:
            nonlocal arrived
            reply = wait()
            if arrived:  # The run ended while the job was being repeated. It has been counted.
                return Reply(job)
            self._under_way, arrived = self._under_way - 1, True
            return self._end(reply, kind, record, alone=first and number == self._sent)

        return finish

    def halt(self) -> None:
        """Cut short the jobs that are under way, and start no others."""
        self._runner.halt()

    def renew(self) -> bool:
        """Close the system and open it anew, if it is in this thread and that can be done."""
        if self._renewed is None or not self.local:
            return False
        self.last = None
        self._instance.reopen(self._renewed)
        return True

    def note_outage(self, waited: float) -> None:
        """The system is back after so many seconds. If that is frequent, steps are spaced out."""
        self._throttle = self._throttle or Throttle(self.meter)
        self._throttle.note_outage(waited)
        self._instance.quick = False

    def withdraw(self, reply: Reply) -> None:
        """Strike a reply from the journal. Nothing goes on from it."""
        self.last = None
        if self.log is not None:
            self.log.withdraw(reply.entry)

    def replace_journal(self, exchanges: Iterable[tuple[Any, Sequence[Symbol]]]) -> None:
        """Let these words and their outputs stand in place of all replies so far."""
        self.last = None
        if self.log is not None:
            self.log.replace(exchanges)

    def doubt_journal(self) -> None:
        """Record that some replies may not hold once the user has mended the system."""
        if self.log is not None:
            self.log.journal.update(doubted=True)

    def _begin(self, job: Job, kind: str | None) -> int | None:
        """Pay for a job, and give the entry of the journal that its reply will follow."""
        if job.continues:
            assert self.last is not None, "only the last reply can be continued"
            self.meter.check_time()
        else:
            self.meter.charge(0, kind)
        self.last = None
        self._sent += 1
        return self._entry if job.continues else START

    def _paced(self, job: Job) -> Job:
        return job._replace(gap=self._throttle.gap * self.width) if self._throttle else job

    def _start(self, job: Job, follows: int | None) -> Callable[[], Reply]:
        return self._runner.submit(self._paced(job), partial(self._write, follows))

    def _write(self, follows: int | None, reply: Reply) -> None:
        """Runs in the thread that ran the job, so that no reply waits for an earlier one."""
        if self.log is None or follows is None or reply.unsettled:
            return
        inputs, outputs = reply.job.inputs, reply.outputs
        if self.stepwise:
            inputs = inputs[: len(outputs)]
            outputs = (
                [reply.initial, *outputs] if self.initial_output and reply.was_reset else outputs
            )
        if outputs:
            reply.entry = self.log.write(inputs, outputs, follows)

    def _end(self, reply: Reply, kind: str | None, record: bool, alone: bool) -> Reply:
        self._count(reply, kind)
        if (reply.failure is not None or reply.unsettled) and reply.job.repeatable:
            sent = self._sent
            reply = self._repeated(reply, record)
            alone = alone if sent == self._sent else not self._under_way
        walk = self._walk if reply.job.continues else []
        walk.append((reply.job.inputs, reply.outputs))
        if alone and self._remembers and reply.failure is None:
            self.last, self._entry, self._walk = reply.outputs, reply.entry, walk
        if self._listeners and reply.outputs:
            word = answered_inputs(walk) if self.stepwise else reply.job.inputs
            heard = [output for _, outputs in walk for output in outputs]
            for listener in self._listeners:
                try:
                    listener(word, heard if self.stepwise else list(map(frozen, heard)))
                except Stop as stop:
                    reply.failure = reply.failure or stop
        return reply

    def _count(self, reply: Reply, kind: str | None) -> None:
        self.meter.symbols += reply.symbols
        if not (reply.began or reply.job.continues):
            self.meter.refund(kind)
        if reply.seconds is not None:
            self.stopwatch.note(reply)
            self.meter.reset_cost = self.stopwatch.reset
            self._hurrying.count(reply.job)

    def _repeated(self, reply: Reply, record: bool) -> Reply:
        """Run a job again from the reset, for as long as something passing spoils its reply."""
        backoff, lost = Backoff(self.meter), 0
        while True:
            failure, job = reply.failure, self._from_reset(reply.job)
            if reply.unsettled:
                late = isinstance(failure, LateReply) and not failure.corrected
                if failure is not None and not late and not isinstance(failure, Unavailable):
                    reply.outputs.clear()
                    return reply
                job, kind = self._hurrying.again(job, reply), "unhurried"
            elif reply.lost and lost < _LOST_WORKERS:
                lost, kind = lost + 1, "retry"
            elif isinstance(failure, Unavailable):
                kind = "retry"
                if not self.interruptions:
                    self.notes.append(f"{_UNAVAILABLE}: {failure!s:.200}")
                self.interruptions += not backoff.waited
                if not backoff.pause(failure.retry_after):
                    reply.failure = SystemFault.unavailable(str(failure), backoff.waited)
                    return reply
            else:
                return reply
            self._begin(job, kind)
            earlier = reply
            reply = self._start(job, START if record else None)()
            self._count(reply, kind)
            if kind == "unhurried":
                self._hurrying.compare(earlier, reply)

    def _from_reset(self, job: Job) -> Job:
        if not job.continues:
            return job
        seen = [output for _, outputs in self._walk for output in outputs]
        rest = job.expected_of_each()
        hurried = job.hurried and len(seen) + job.hurried
        inputs = (*answered_inputs(self._walk), *job.inputs)
        return Job(inputs, seen + rest, False, len(seen) + job.known, hurried)

    # Without messages. Large runs live here.

    def ask(self, inputs: Any) -> tuple[Symbol, list[Symbol]]:
        """`run` a word from the reset, and give only what that returned, and the outputs.

        There are none if it failed, or was interrupted. `recall` then gives the whole reply.
        """
        interruptions = self.interruptions
        if not (self._plain and self._instance.quick):
            asked = self.run(Job(inputs))
        else:
            self.meter.charge()
            self.last = None
            heard = self._instance.ask(inputs)
            if isinstance(heard, tuple):
                self.meter.symbols += len(inputs)
                self._asked, self.last, self._walk = heard, heard[1], [(inputs, heard[1])]
                if self.log is not None:
                    shown = [heard[0], *heard[1]] if self.initial_output else heard[1]
                    self._entry = self.log.write(inputs, shown)
                return heard
            self._write(START, heard)
            asked = self._end(heard, None, record=True, alone=True)
        self._asked = asked
        sound = asked.failure is None and interruptions == self.interruptions
        return asked.initial, asked.outputs if sound else []

    def recall(self, inputs: Any) -> Reply:
        """The reply to the last `ask`, which was of these inputs."""
        if isinstance(asked := self._asked, Reply):
            return asked
        return Reply(Job(inputs), asked[1], asked[0], self.stepwise, entry=self._entry)

    # Other oracles

    def consult(
        self, method: Callable[..., Any], *arguments: Any, kind: str, symbols: int = 0
    ) -> Any:
        """Ask an oracle other than the system."""
        self.meter.charge(symbols, kind)
        return self._instance.call(method, *arguments)

    @property
    def function(self) -> Callable[..., Any] | None:
        """The system, to `consult` about something other than a word, if it is in this thread."""
        return self._instance.system if self.local and not self.stepwise else None
