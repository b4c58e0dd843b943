"""An instance of a system: the one place where users' code is called."""

import logging
import math
import threading
from collections.abc import Callable, Iterable
from time import perf_counter, sleep
from typing import Any, TypeAlias

from querist.automata.errors import QueristError
from querist.automata.symbols import UNKNOWN, Symbol, Word, identity
from querist.queries.budget import Stop
from querist.queries.dispatch.jobs import Job, Reply
from querist.queries.errors import LateReply, SystemFault, TakeBack, Unavailable
from querist.queries.outputs import frozen
from querist.queries.systems.source import Shape

_log = logging.getLogger("querist")

_QUICK = 0.001  # Seconds. After a job this short, the next is not timed step by step.


class Hung(BaseException):
    """Thrown into a step that is past its time. The system's ``except Exception`` lets it by."""


FAILURES = Exception, SystemExit, Hung

Stretch: TypeAlias = tuple[Any, list[Symbol]]
"""The inputs of one job, and the outputs that they have got."""


def answered_inputs(walk: Iterable[Stretch]) -> Word:
    return tuple([symbol for inputs, outputs in walk for symbol in inputs[: len(outputs)]])


class Instance:
    """Runs jobs in whichever thread calls."""

    width = 1
    remembers = True

    def __init__(
        self,
        shape: Shape = "words",
        limit: float = math.inf,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`check` is called between slow steps, and raises `Stop` to end the walk."""
        self.system: Any = None
        self.shape, self.limit, self._check = shape, limit, check
        self.busy = False
        self._calls = 0
        self._walked: list[Stretch] = [((), [])]  # Since the reset. The last is being answered.
        self.quick = False
        """Whether the last job took no time to speak of."""
        self._halted = False
        self._unclosed = threading.Lock()

    def progress(self) -> tuple[int, int] | None:
        """None while no call is under way. It stands still during one long call."""
        return (self._calls, len(self._walked[-1][1])) if self.busy else None

    def word(self) -> list[Symbol]:
        """The inputs since the reset, up to the one that is being answered."""
        inputs, outputs = self._walked[-1]
        return [*answered_inputs(self._walked[:-1]), *inputs[: len(outputs) + 1]]

    def open(self, make: Callable[[], Any]) -> None:
        try:
            self.system = self.call(make)
        except SystemFault as fault:
            if isinstance(fault.__cause__, QueristError):
                raise fault.__cause__ from None
            raise

    def reopen(self, make: Callable[[], Any]) -> None:
        """The old system is closed first, since it may hold a port or a device."""
        self.close()
        self.system = self.call(make)
        self._unclosed.release()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call any of the user's functions."""
        self._calls += 1
        self.busy = True
        try:
            return function(*arguments)
        except FAILURES as error:
            raise self._explain(error, ())  # noqa: B904 (it sets the cause)
        finally:
            self.busy = False

    def run(self, reply: Reply) -> Reply:
        """Fill in `reply` as the answers to its job come, so that a failure loses none of them."""
        job, outputs = reply.job, reply.outputs
        self._walked = self._walked if job.continues else []
        self._walked.append((job.inputs, outputs))
        started = perf_counter()
        self._calls += 1
        self.busy = reply.began = True
        try:
            if self.shape != "steps":
                reply.symbols = len(job.inputs)
                answer = self.system(job.inputs)
                outputs += [answer] if self.shape == "words" else _each_output(answer, job)
            elif self.quick and not (job.hurried or job.listen or job.gap):
                self._walk(reply)
            else:
                self._walk_carefully(reply)
        except (*FAILURES, KeyboardInterrupt) as error:
            word = [*answered_inputs(self._walked[:-1]), *job.inputs[: reply.symbols]]
            reply.failure = self._explain(error, word)
        finally:
            self.busy = False
        self.quick = perf_counter() - started < _QUICK
        return reply

    def ask(self, inputs: Any) -> tuple[Symbol, list[Symbol]] | Reply:
        """`run` a word from the reset without messages. Only a failure gives a reply."""
        system, initial, was_reset = self.system, None, False
        outputs: list[Symbol] = []
        self._walked, started = [(inputs, outputs)], perf_counter()
        self._calls += 1
        self.busy = True
        try:
            if self.shape == "words":
                outputs.append(system(inputs))
            else:
                initial = system.reset()
                was_reset = True
                for symbol in inputs:
                    outputs.append(system.step(symbol))
        except (*FAILURES, KeyboardInterrupt) as error:
            sent = inputs if self.shape == "words" else inputs[: len(outputs) + was_reset]
            failure = self._explain(error, sent)
            return Reply(Job(inputs), outputs, initial, was_reset, True, len(sent), failure)
        finally:
            self.busy = False
        self.quick = perf_counter() - started < _QUICK
        return initial, outputs

    def _walk(self, reply: Reply) -> None:
        job, step, append = reply.job, self.system.step, reply.outputs.append
        if not job.continues:
            reply.initial, reply.was_reset = self.system.reset(), True
        inputs, expected = job.inputs, job.expected
        unchecked = max(len(inputs) - len(expected), job.known)
        try:
            for symbol in inputs[:unchecked] if expected else inputs:
                append(step(symbol))
            for index in range(unchecked - len(inputs), 0) if expected else ():
                append(output := step(inputs[index]))
                if output is not expected[index] and _surprises(output, expected[index]):
                    break
        except BaseException:
            reply.symbols = len(reply.outputs) + 1
            raise
        reply.symbols = len(reply.outputs)

    def _walk_carefully(self, reply: Reply) -> None:
        """`_walk` for a system that takes time: timed, open to interruption, perhaps hurried."""
        job, system, outputs = reply.job, self.system, reply.outputs
        seconds = reply.seconds = []
        expected = job.expected_of_each()
        if not job.continues:
            started = perf_counter()
            reply.initial, reply.was_reset = system.reset(), True
            seconds.append(perf_counter() - started)
            if 0 in job.listen:
                system.listen()
        for index, (symbol, wanted) in enumerate(zip(job.inputs, expected)):
            if job.gap:
                self.busy = False  # The wait is no part of the step's time.
                sleep(job.gap)
                self.busy = True
            self._check()
            hurried = index < job.hurried and wanted is not UNKNOWN
            reply.symbols += 1
            started = perf_counter()
            outputs.append(
                system.step_expecting(symbol, wanted) if hurried else system.step(symbol)
            )
            seconds.append(perf_counter() - started)
            if _surprises(outputs[-1], wanted):
                if reply.unsettled or index >= job.known:
                    return
            elif wanted is not UNKNOWN:
                reply.unsettled = hurried
            if index + 1 in job.listen:
                system.listen()

    def _explain(self, error: BaseException, word: Iterable[Symbol]) -> BaseException:
        """What the run makes of an exception that came out of the system on `word`."""
        if isinstance(error, KeyboardInterrupt | Stop | TakeBack | Unavailable | LateReply):
            return error
        if isinstance(error, Hung):
            try:
                self._check()
            except Stop as stop:
                return stop
            fault = SystemFault.hung(self.limit, tuple(word))
        else:
            fault = SystemFault.raised(error, tuple(word))
        fault.__cause__ = error
        return fault

    def submit(self, job: Job, on_reply: Callable[[Reply], None]) -> Callable[[], Reply]:
        """The job runs when it is waited for, so that none follows one that failed."""
        reply = Reply(job)

        def wait() -> Reply:
            if not (reply.began or self._halted):
                on_reply(self.run(reply))
            return reply

        return wait

    def halt(self) -> None:
        self._halted = True

    def close(self, system: object = None) -> None:
        """Close the system, once. A failure to clean up must not cost the result."""
        if not self._unclosed.acquire(blocking=False):
            return
        try:
            self.call(getattr(self.system if system is None else system, "close", lambda: None))
        except (QueristError, KeyboardInterrupt) as fault:
            error = fault.__cause__ or fault
            what = "took too long" if isinstance(error, Hung | Stop) else f"raised {error!r}"
            _log.warning("the system's close() %s", what)


def _each_output(answer: Any, job: Job) -> list[Symbol]:
    outputs = list(frozen(answer))
    if len(outputs) != len(job.inputs):
        raise SystemFault(f"it gave {len(outputs)} outputs, where it usually gives one an input")
    return outputs


def _surprises(output: Symbol, wanted: Symbol) -> bool:
    return wanted is not UNKNOWN and identity(output) != identity(wanted)
