"""One query as a message, and the instance of a system that answers it."""

import logging
import math
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from querist.automata.errors import QueristError
from querist.automata.symbols import Symbol, identity
from querist.queries.budget import Stop
from querist.queries.errors import SystemFault, TakeBack

_log = logging.getLogger("querist")


class Hung(BaseException):
    """Thrown into a step that is past its time. The system's ``except Exception`` lets it by."""


FAILURES = Exception, SystemExit, Hung


class Job(NamedTuple):
    word: Any
    """The inputs since the reset, or the argument of a function."""
    expected: Mapping[int, Hashable]
    """The `identity` of the output at some steps. The walk ends at any other."""
    done: int | None = None
    """How many of the steps the instance has taken already. None starts with a reset."""
    on_states: bool = False
    """Whether `reset` gives an output."""


@dataclass
class Reply:
    outputs: list[Symbol] = field(default_factory=list)
    """In order, beginning with that of the reset if it gives one."""
    began: bool = False
    symbols: int = 0
    failure: BaseException | None = None
    lost: bool = False
    """The worker went away, and another may be asked."""


class Runner(Protocol):
    width: int
    remembers: bool
    """Whether a job that runs alone meets the instance where the last such job left it."""

    def submit(self, job: Job, on_reply: Callable[[Reply], None]) -> Callable[[], Reply]:
        """Start a job, and give the function that waits for its reply."""

    def halt(self) -> None:
        """Cut short the jobs that are under way, and start no others."""

    def close(self) -> None: ...


class Player:
    """An instance of a system, used in whichever thread calls."""

    width = 1
    remembers = True

    def __init__(self, system: Any, stepwise: bool, limit: float = math.inf) -> None:
        self.system = system
        self.stepwise = stepwise
        self.limit = limit
        self.check: Callable[[], None] = lambda: None
        """Called before each step, and raises `Stop` to end the walk."""
        self.busy = False
        self.ticks = 0
        """A system that is `busy` while neither this nor the meter moves is in one long step."""
        self._halted = False
        self._unclosed = threading.Lock()

    def open(self, make: Callable[[], Any]) -> None:
        self.busy = True
        try:
            self.system = make()
        except QueristError:
            raise
        except FAILURES as error:
            raise self.explain(error, ()) from error
        finally:
            self.busy = False

    def play(self, job: Job, reply: Reply) -> Reply:
        """Fill in `reply` as the answers come, so that a failure loses none of them."""
        system, word, outputs = self.system, job.word, reply.outputs
        self.busy = reply.began = True
        self.ticks += 1
        try:
            if not self.stepwise:
                reply.symbols = len(word)
                outputs.append(system(word))
                return reply
            if job.done is None:
                first = system.reset()
                outputs += [first] * job.on_states
            for index in range(job.done or 0, len(word)):
                self.check()
                self.ticks += 1
                reply.symbols += 1
                outputs.append(system.step(word[index]))
                if index in job.expected and identity(outputs[-1]) != job.expected[index]:
                    break
        except KeyboardInterrupt as interrupt:
            reply.failure = interrupt
        except FAILURES as error:
            reply.failure = self.explain(error, word[: (job.done or 0) + reply.symbols])
        finally:
            self.busy = False
        return reply

    def call(self, argument: object) -> Any:
        """What a function gives for something other than a word."""
        self.busy = True
        try:
            return self.system(argument)
        except FAILURES as error:
            raise self.explain(error, ())  # noqa: B904 (it sets the cause)
        finally:
            self.busy = False

    def explain(self, error: BaseException, word: Any) -> BaseException:
        """What the run makes of an exception that came out of the system on `word`."""
        if isinstance(error, Stop | TakeBack):
            return error
        if isinstance(error, Hung):
            try:
                self.check()
            except Stop as stop:
                return stop
            fault = SystemFault.hung(self.limit, tuple(word))
        else:
            fault = SystemFault.raised(error, tuple(word))
        fault.__cause__ = error
        return fault

    def submit(self, job: Job, on_reply: Callable[[Reply], None]) -> Callable[[], Reply]:
        """The job runs when it is waited for, so that none follows one that failed."""
        reply = Reply()

        def wait() -> Reply:
            if not (reply.began or self._halted):
                on_reply(self.play(job, reply))
            return reply

        return wait

    def halt(self) -> None:
        self._halted = True

    def close(self) -> None:
        """Only the first call has an effect. A failure to clean up must not cost the result."""
        if not self._unclosed.acquire(blocking=False):
            return
        self.busy = True
        self.ticks += 1
        try:
            getattr(self.system, "close", lambda: None)()
        except (*FAILURES, KeyboardInterrupt) as error:
            what = "took too long" if isinstance(error, Hung) else f"raised {error!r}"
            _log.warning("the system's close() %s", what)
        finally:
            self.busy = False
