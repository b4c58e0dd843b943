"""One query as a message to an instance of a system, and the reply to it."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from querist.automata.symbols import UNKNOWN, Symbol


class Job(NamedTuple):
    inputs: Any
    """The steps to take, or the argument of a function."""
    expected: Sequence[Symbol] = ()
    """The outputs of the last steps, or `UNKNOWN` for any. The walk ends at the first other."""
    continues: bool = False
    """Go on from the reply that is `Dispatcher.last`, without a reset."""
    known: int = 0
    """So many leading steps have been seen before. Another output does not end the walk there."""
    hurried: int = 0
    """So many leading steps may return as soon as their expected output has arrived."""
    listen: Container[int] = ()
    """Wait for late data after these numbers of steps; 0 is after the reset."""
    repeatable: bool = True
    """Whether it may be run again from a reset, if something passing spoils its reply."""
    gap: float = 0.0
    """Seconds to wait before each step."""

    def expected_of_each(self) -> list[Symbol]:
        """`expected`, with `UNKNOWN` for the steps before it."""
        return [UNKNOWN] * (len(self.inputs) - len(self.expected)) + list(self.expected)


@dataclass(slots=True, eq=False)
class Reply:
    job: Job
    """What was run in the end. A job that is asked again begins with a reset."""
    outputs: list[Symbol] = field(default_factory=list)
    """One for each step that returned, or a function's one answer."""
    initial: Symbol = None
    """What the reset returned."""
    was_reset: bool = False
    began: bool = False
    symbols: int = 0
    failure: BaseException | None = None
    """For the caller to raise, once it has stored the outputs."""
    lost: bool = False
    """The worker went away, and another may be asked."""
    unsettled: bool = False
    """A surprise followed a hurried step, so the outputs may belong to other inputs."""
    seconds: list[float] | None = None
    """How long the reset, if any, and then each step took, if they were timed."""
    entry: int | None = None
    """Its number in the journal."""


class Runner(Protocol):
    """Where jobs run: one instance in the caller's thread, or a pool of workers."""

    width: int
    remembers: bool
    """Whether a job that runs alone meets the instance where the last such job left it."""

    def submit(self, job: Job, on_reply: Callable[[Reply], None]) -> Callable[[], Reply]:
        """Start a job, and give the function that waits for its reply."""

    def halt(self) -> None:
        """Cut short the jobs that are under way, and start no others."""
