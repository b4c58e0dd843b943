"""What a run may spend, and what it has spent."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from querist.automata.errors import QueristError, UsageError
from querist.automata.wording import counted


class StopReason(StrEnum):
    """Why a run ended. Each member equals its name in lower case."""

    CONVERGED = "converged"
    MAX_QUERIES = "max_queries"
    MAX_STATES = "max_states"
    MAX_SECONDS = "max_seconds"
    GROWING = "growing"
    ONE_ANSWER = "one_answer"
    """The system gave the same answer to everything, which teaches nothing."""
    INCONCLUSIVE = "inconclusive"
    """The search ran out of things to try before it could be content."""
    DIFFERENT = "different"
    """The system differs from a model, or violates a property."""
    REQUESTED = "requested"
    INTERRUPTED = "interrupted"
    FAULT = "fault"


class Stop(QueristError):
    """Ends a run between two queries. The driver turns it into a result."""

    def __init__(self, reason: StopReason, message: str) -> None:
        super().__init__(message)
        self.reason = reason

    def __reduce__(self) -> tuple[type, tuple[StopReason, str]]:
        return Stop, (self.reason, str(self))


@dataclass(frozen=True)
class Budget:
    max_queries: int | None = None
    max_states: int | None = None
    max_seconds: float | None = None

    def __post_init__(self) -> None:
        for name, least in (("max_queries", 0), ("max_states", 1), ("max_seconds", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and value >= least):
                raise UsageError(f"{name} must be a number of at least {least}, not {value!r}")


def check_positive(name: str, value: object) -> None:
    if not (isinstance(value, int | float) and value > 0):
        raise UsageError(f"{name} must be a positive number, not {value!r}")


@dataclass(frozen=True)
class Cost:
    """What reached the system or its teacher, counted below every cache."""

    resets: int = 0
    """Queries: resets of the system, or calls of a function or an oracle."""
    symbols: int = 0
    seconds: float = field(default=0.0, compare=False)
    by_kind: Mapping[str, int] = field(default_factory=dict)
    """Queries of each kind. Equivalence checks appear here, and are not among the `resets`."""
    longest_answer: int = 0
    """The length of the longest word that a teacher gave, counterexamples included."""
    reset_cost: float = field(default=1.0, compare=False)
    """What a reset was taken to cost, in inputs. Give it to `learn` to repeat the run."""

    @property
    def total(self) -> int:
        return self.resets + self.symbols

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(
            self.resets + later.resets,
            self.symbols + later.symbols,
            self.seconds + later.seconds,
            dict(Counter(self.by_kind) + Counter(later.by_kind)),
            max(self.longest_answer, later.longest_answer),
            later.reset_cost,
        )

    def __str__(self) -> str:
        queries, inputs = counted(self.resets, "query"), counted(self.symbols, "input")
        return f"{queries}, {inputs}, {self.seconds:.1f} s"


class Meter:
    """Counts queries and refuses the first one past the budget."""

    def __init__(self, budget: Budget | None = None, kind: str = "membership") -> None:
        self.budget = budget or Budget()
        self.kind = kind
        """The kind of every query that is charged without naming one."""
        self.resets = 0
        self.symbols = 0
        self.states = 0
        self.longest_answer = 0
        self.reset_cost = 1.0
        self._charged: Counter[str] = Counter()
        self._free: Counter[str] = Counter()
        self._started = time.monotonic()
        queries, seconds = self.budget.max_queries, self.budget.max_seconds
        self._max_queries = math.inf if queries is None or queries == math.inf else int(queries)
        self._deadline = None if seconds is None else self._started + seconds
        self.timed = seconds is not None

    @property
    def total(self) -> int:
        return self.resets + self.symbols

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def queries_left(self) -> float:
        return self._max_queries - self.resets

    @property
    def seconds_left(self) -> float:
        return math.inf if self._deadline is None else max(0.0, self._deadline - time.monotonic())

    @property
    def expired(self) -> bool:
        return not self.seconds_left

    def charge(self, symbols: int = 0, kind: str | None = None) -> None:
        """Pay for a query before asking it."""
        if self.resets >= self._max_queries:
            raise Stop(
                StopReason.MAX_QUERIES, f"the budget of {counted(self.resets, 'query')} is spent"
            )
        if self.timed:
            self.check_time()
        self.resets += 1
        self.symbols += symbols
        if kind is not None:
            self._charged[kind] += 1

    def refund(self, kind: str | None = None) -> None:
        """Take back the charge for a query that was never sent."""
        self.resets -= 1
        if kind is not None:
            self._charged[kind] -= 1

    def note(self, kind: str) -> None:
        """Count a question that the budget does not limit."""
        self._free[kind] += 1

    def note_answer(self, length: int) -> None:
        self.longest_answer = max(self.longest_answer, length)

    def check_time(self) -> None:
        if self._deadline is not None and time.monotonic() >= self._deadline:
            message = f"the limit of {self.budget.max_seconds:g} seconds has passed"
            raise Stop(StopReason.MAX_SECONDS, message)

    def admit_states(self, count: int) -> None:
        """Call before a hypothesis grows to `count` states."""
        limit = self.budget.max_states
        if limit is not None and count > limit:
            raise Stop(StopReason.MAX_STATES, f"the system has more than {limit:,} states")
        self.states = count

    def cost(self) -> Cost:
        unnamed = Counter({self.kind: self.resets - self._charged.total()})
        by_kind = dict(unnamed + self._charged + self._free)
        return Cost(
            self.resets, self.symbols, self.seconds, by_kind, self.longest_answer, self.reset_cost
        )
