"""What a run leaves behind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from querist.automata.errors import QueristError
from querist.automata.machines import Mealy
from querist.automata.model import Model
from querist.automata.parts import MealyProduct, divide
from querist.automata.wording import counted, headed, laid_out
from querist.queries.budget import Cost, StopReason
from querist.queries.evidence import Evidence

if TYPE_CHECKING:
    from querist.automata.analysis import Diff, Verdict

M_co = TypeVar("M_co", bound=Model, covariant=True)


class Round(NamedTuple):
    """A hypothesis's size, and the cost up to it."""

    states: int
    resets: int
    symbols: int


@dataclass(frozen=True, repr=False, kw_only=True)
class Outcome(ABC):
    """What every kind of run reports."""

    stop_reason: StopReason
    message: str
    """Why the run ended, in words."""
    cost: Cost
    """What this call spent."""
    error: QueristError | None = None
    """The fault that ended the run, if one did."""

    @abstractmethod
    def summary(self) -> list[tuple[str, str]]:
        """The result as headed lines."""

    def __repr__(self) -> str:
        return "\n".join(laid_out(self.summary()))


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(Outcome, Generic[M_co]):
    """What `learn` found: the model, why the run stopped, the evidence and the cost."""

    model: M_co
    """The best model so far, whatever ended the run."""
    evidence: Evidence
    rounds: tuple[Round, ...]
    observations: Any = field(compare=False)
    """The store: for a deterministic system, an `ObservationTree`."""
    learner: str
    """The name of the learner that made the model."""
    whole_cost: Cost
    """`cost`, and that of the runs that this one resumed."""
    verdicts: tuple["Verdict", ...] = ()
    """What was found about each property that the run was given."""
    changes: "Diff | None" = field(default=None, compare=False)
    """How a converged model differs from the nearest earlier one, if any was given."""
    product: MealyProduct | None = None
    """The model as its parts, if it was learned so. `model` is this too, unless it is small."""

    @cached_property
    def parts(self) -> tuple[Mealy, ...] | tuple[M_co]:
        """The Mealy machines that the system divides into; the model alone if it does not."""
        model, product = self.model, self.product
        if product is None and isinstance(model, Mealy) and model.is_complete and model.alphabet:
            product = divide(model)
        if product is None or len(product.parts) == 1:
            return (model,)
        reason = model.unfinished
        return tuple(part.as_unfinished(reason) if reason else part for part in product.parts)

    @property
    def violated(self) -> bool:
        """Whether the system was seen to violate a property."""
        return any(verdict.confirmed() for verdict in self.verdicts)

    @property
    def converged(self) -> bool:
        """True only if testing ran to its end and found no difference."""
        return self.stop_reason is StopReason.CONVERGED

    def summary(self) -> list[tuple[str, str]]:
        model, cost, whole = self.model, self.cost, self.whole_cost
        inputs = counted(len(model.alphabet), "input")
        if getattr(model.alphabet, "spells_text", False):
            inputs = counted(len(model.alphabet), "character set")
        size = f"{counted(len(model), 'state')}, {inputs}"
        if isinstance(model, MealyProduct):
            size = f"{len(model.parts)} parts with {size}"
        spent = [str(whole)]
        if cost.reset_cost != 1:
            spent.append(f"a reset counted as {cost.reset_cost:g} inputs")
        outcome = "converged" if self.converged else "not converged"
        return [
            ("Model", f"{type(model).__name__}, {size}, learned by {self.learner}"),
            *headed("Parts", self.product.described() if self.product else ()),
            *headed("Cost", spent),
            *headed("Resumed", [f"the last leg took {cost}"] * (whole.total > cost.total)),
            ("Stopped", f"{outcome}: {self.message}"),
            *headed("Evidence", self.evidence.claims()),
            *(("Property", str(verdict)) for verdict in self.verdicts),
        ]

    def __repr__(self) -> str:
        from querist.automata.analysis.verdicts import violations_text

        return "\n\n".join([super().__repr__(), *violations_text(self.verdicts)])

    def _repr_html_(self) -> str:
        from querist.automata.analysis.verdicts import violations_text
        from querist.learners.notebook import outcome_html

        blocks = violations_text(self.verdicts)
        return outcome_html(self.summary(), blocks, self.product or self.model)
