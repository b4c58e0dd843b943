"""The outcome of `check`."""

from dataclasses import dataclass, field, replace
from typing import Self

from querist.automata.analysis import Frequency, Trace
from querist.automata.analysis import Verdict as Verdict
from querist.automata.analysis.sessions import Deviation
from querist.automata.analysis.traces import indented
from querist.automata.model import Model
from querist.automata.wording import counted, headed, laid_out
from querist.queries.budget import Cost, StopReason
from querist.queries.evidence import Evidence

DIFFERS = "differs from the model"
SHOWN_DEVIATIONS = 20
_TRACED_DEVIATIONS = 3


@dataclass(frozen=True, repr=False)
class Check:
    model: Model = field(compare=False)
    verdicts: tuple[Verdict, ...] = ()
    stop_reason: StopReason | None = None
    """`CONVERGED` if testing reached its end, `DIFFERENT` at a difference; None with no system."""
    message: str = ""
    mismatch: Trace | None = None
    """A trace on which the system and the model differ."""
    shortest: bool = False
    """Whether every shorter word was tried. If not, a search found none that differs."""
    evidence: Evidence = field(default_factory=Evidence)
    cost: Cost = field(default_factory=Cost)
    frequency: Frequency | None = None
    """Set if the system shows the `mismatch` only some of the time."""
    sessions: int = 0
    """How many recorded sessions were compared with the model."""
    deviations: tuple[Deviation, ...] = ()

    @property
    def failed(self) -> bool:
        """The system or a session differs from the model, or a property is violated.

        An unfinished model proves nothing, so then only a violation by the system counts.
        """
        if self.model.unfinished is not None:
            return any(verdict.confirmed() for verdict in self.verdicts)
        violated = any(verdict.status() != "holds" for verdict in self.verdicts)
        return violated or self.mismatch is not None or bool(self.deviations)

    @property
    def passed(self) -> bool:
        """Nothing failed, the model is finished, and nothing cut the testing short."""
        complete = self.model.unfinished is None and self.stop_reason in (
            None,
            StopReason.CONVERGED,
        )
        return complete and not self.failed

    def __bool__(self) -> bool:
        """So that ``assert check(...)`` means what it says."""
        return self.passed

    def with_notes(self, *notes: str) -> Self:
        evidence = replace(self.evidence, notes=(*self.evidence.notes, *notes))
        return replace(self, evidence=evidence)

    def summary(self) -> list[tuple[str, str]]:
        """The outcome as headed lines."""
        lines = [("Result", "failed" if self.failed else "passed" if self.passed else "unfinished")]
        if self.model.unfinished is not None:
            lines.append(("Model", f"unfinished, so it may be wrong: {self.model.unfinished}"))
        elif self.verdicts and self.mismatch is not None and self.frequency is None:
            lines.append(("Model", "stale, so what holds on it may not hold on the system"))
        if self.stop_reason is not None:
            lines += [("System", self.message), ("Cost", str(self.cost))]
            lines += headed("Evidence", self.claims())
        if self.sessions:
            refused = f"{len(self.deviations):,} of" if self.deviations else "none of"
            text = f"the model refuses {refused} {counted(self.sessions, 'session')}"
            lines += headed("Log", [text, *map(str, self.deviations[:SHOWN_DEVIATIONS])])
            if (more := len(self.deviations) - SHOWN_DEVIATIONS) > 0:
                lines.append(("", f"{more:,} more are listed by --json."))
        return lines + [("Property", str(verdict)) for verdict in self.verdicts]

    def claims(self) -> list[str]:
        """What testing established, in sentences. A difference leaves nothing to claim."""
        if self.stop_reason in (None, StopReason.DIFFERENT) or self.mismatch is not None:
            return []
        first, *others = self.evidence.claims()
        if not self.evidence.methods and self.cost.resets:
            first = "No series of tests was completed."
        return [first.replace(" since the last counterexample", ""), *others]

    def mismatch_title(self) -> str:
        if self.frequency is not None:
            return f"The system differs on this trace in {self.frequency}"
        best = "A shortest trace" if self.shortest else "The shortest trace found"
        return f"{best} on which the system differs"

    def traces(self) -> list[tuple[str, Trace]]:
        """Each trace that shows a failure, under a title of its own."""
        traces = [] if self.mismatch is None else [(self.mismatch_title(), self.mismatch)]
        traces += [titled for verdict in self.verdicts for titled in verdict.traces()]
        distinct: dict[str, Deviation] = {}
        for each in sorted(self.deviations, key=lambda deviation: deviation.step):
            if each.trace.steps and len(distinct) < _TRACED_DEVIATIONS:
                distinct.setdefault(each.reason, each)
        return traces + [(str(each), each.trace) for each in distinct.values()]

    def __repr__(self) -> str:
        summary = "\n".join(laid_out(self.summary()))
        return "\n\n".join([summary, *(f"{h}:\n{indented([t])}" for h, t in self.traces())])
