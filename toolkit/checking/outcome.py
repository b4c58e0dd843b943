"""What checking a model leaves behind."""

from dataclasses import dataclass, field

from querist.automata.analysis import Property, Trace, Violation
from querist.automata.analysis.traces import indented
from querist.automata.model import Model
from querist.automata.wording import headed, laid_out
from querist.queries.budget import Cost, StopReason
from querist.queries.evidence import Evidence

_CONFIRMATION = {
    True: "confirmed on the system",
    False: "not reproduced on the system, so the model is wrong",
    None: "not tried on a system",
}


@dataclass(frozen=True)
class Verdict:
    """How one property fared."""

    property: Property
    violations: tuple[Violation, ...]
    unseen_outputs: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = f"{self.property}: {'violated' if self.violations else 'holds on the model'}"
        if self.unseen_outputs:
            text += f" (the model never gives the output {', '.join(self.unseen_outputs)})"
        return text


@dataclass(frozen=True, repr=False)
class Check:
    model: Model = field(compare=False)
    verdicts: tuple[Verdict, ...] = ()
    stop_reason: StopReason | None = None
    """`CONVERGED` if testing reached its end or a difference; None if there was no system."""
    message: str = ""
    mismatch: Trace | None = None
    """A trace on which the system and the model differ."""
    shortest: bool = False
    """Whether every shorter word was tried. If not, a search found none that differs."""
    evidence: Evidence = field(default_factory=Evidence)
    cost: Cost = field(default_factory=Cost)

    @property
    def failed(self) -> bool:
        """The system differs from the model, or a property is violated."""
        return self.mismatch is not None or any(each.violations for each in self.verdicts)

    @property
    def passed(self) -> bool:
        """Nothing failed, and nothing cut the testing short."""
        return not self.failed and self.stop_reason in (None, StopReason.CONVERGED)

    def __bool__(self) -> bool:
        """So that ``assert check(...)`` means what it says."""
        return self.passed

    def summary(self) -> list[tuple[str, str]]:
        """The outcome as headed lines."""
        lines = [("Result", "failed" if self.failed else "passed" if self.passed else "unfinished")]
        if self.stop_reason is not None:
            cost = self.cost
            lines += [
                ("System", self.message),
                ("Cost", f"{cost.resets:,} queries, {cost.symbols:,} inputs, {cost.seconds:.1f} s"),
            ]
            if self.mismatch is None:
                claims = self.evidence.claims()
                claims[0] = claims[0].replace(" since the last counterexample", "")
                lines += headed("Evidence", claims)
        return lines + [("Property", str(verdict)) for verdict in self.verdicts]

    def traces(self) -> list[tuple[str, Trace]]:
        """Each trace that shows a failure, under a heading."""
        traces = []
        if self.mismatch is not None:
            best = "A shortest trace" if self.shortest else "The shortest trace found"
            traces.append((f"{best} on which the system differs", self.mismatch))
        for verdict in self.verdicts:
            for violation in verdict.violations:
                title = f"Violates {verdict.property} ({_CONFIRMATION[violation.confirmed]})"
                traces.append((title, violation.trace))
        return traces

    def __repr__(self) -> str:
        summary = "\n".join(laid_out(self.summary()))
        return "\n\n".join([summary, *(f"{h}:\n{indented([t])}" for h, t in self.traces())])
