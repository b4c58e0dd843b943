"""What a run leaves behind."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from querist.automata.errors import QueristError
from querist.automata.wording import counted, headed, laid_out
from querist.queries.budget import Cost, StopReason
from querist.queries.evidence import Evidence
from querist.queries.tree import ObservationTree


class Round(NamedTuple):
    """A hypothesis's size, and the cost up to it."""

    states: int
    resets: int
    symbols: int


@dataclass(frozen=True, repr=False)
class Result:
    model: Any
    """The best model so far, whatever ended the run. Its type follows the system's."""
    stop_reason: StopReason
    message: str
    """Why the run ended, in words."""
    evidence: Evidence
    cost: Cost
    rounds: tuple[Round, ...]
    observations: ObservationTree = field(compare=False)
    error: QueristError | None = None
    """The fault that ended the run, if one did."""

    @property
    def converged(self) -> bool:
        """True only if testing ran to its end and found no difference."""
        return self.stop_reason is StopReason.CONVERGED

    def summary(self) -> list[tuple[str, str]]:
        """The result as headed lines."""
        model, cost = self.model, self.cost
        size = f"{counted(len(model), 'state')}, {counted(len(model.alphabet), 'input')}"
        spent = f"{counted(cost.resets, 'query')}, {counted(cost.symbols, 'input')}"
        outcome = "converged" if self.converged else "not converged"
        return [
            ("Model", f"{type(model).__name__}, {size}"),
            ("Cost", f"{spent}, {cost.seconds:.1f} s"),
            ("Stopped", f"{outcome}: {self.message}"),
            *headed("Evidence", self.evidence.claims()),
        ]

    def __repr__(self) -> str:
        return "\n".join(laid_out(self.summary()))
