"""The arguments of `querist.learn`, which describes each, as one object."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from querist.automata.errors import UsageError
from querist.automata.symbols import Symbol
from querist.learners.result import Result
from querist.learners.testing import Observer
from querist.queries.budget import Budget, check_positive
from querist.queries.dispatch import DispatchSettings
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Hints

if TYPE_CHECKING:
    from querist.automata.analysis import Property


@dataclass(frozen=True, kw_only=True)
class Settings(DispatchSettings):
    equivalence: Equivalence | None = None
    examples: Iterable[Iterable[Symbol]] = ()
    hints: Hints = field(default_factory=Hints)
    effort: float = 1.0
    max_queries: int | None = None
    max_states: int | None = None
    max_seconds: float | None = None
    seed: int = 0
    on_hypothesis: Callable[[Any], object] | None = None
    observers: Sequence[Observer] = ()
    properties: Sequence["Property"] = ()
    stop_at_violation: bool = False
    resume: Result[Any] | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive("effort", self.effort)
        if self.equivalence is not None and not isinstance(self.equivalence, Equivalence):
            raise UsageError("equivalence must be an oracle, such as ExactEquivalence(target)")
        if self.stop_at_violation and not self.properties:
            raise UsageError("stop_at_violation needs a property")
        if isinstance(self.examples, str):
            raise UsageError(f"examples is a list of words: write [{self.examples!r}]")
        if not (self.resume is None or isinstance(self.resume, Result)):
            raise UsageError(
                "resume is the result of an earlier run; to resume a file, use journal"
            )
        if not (self.on_hypothesis is None or callable(self.on_hypothesis)):
            raise UsageError(f"on_hypothesis must be a function, not {self.on_hypothesis!r}")

    @property
    def budget(self) -> Budget:
        return Budget(self.max_queries, self.max_states, self.max_seconds)
