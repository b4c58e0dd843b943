"""The outcome of `check`."""

from dataclasses import dataclass, field
from typing import Literal, Self

from querist.automata.analysis import Frequency, Property, Trace, Violation
from querist.automata.analysis.sessions import Deviation
from querist.automata.analysis.traces import indented
from querist.automata.errors import FormatError, LimitError, UsageError
from querist.automata.model import Model
from querist.automata.wording import counted, headed, laid_out
from querist.queries.budget import Cost, StopReason
from querist.queries.evidence import Evidence

SHOWN_DEVIATIONS = 20
_TRACED_DEVIATIONS = 3

_CONFIRMATION = {
    True: "confirmed on the system",
    False: "not reproduced on the system",
    None: "not tried on a system",
}


@dataclass(frozen=True)
class Verdict:
    """What was found about one property."""

    property: Property
    violations: tuple[Violation, ...]
    unseen_outputs: tuple[str, ...] = ()
    idle_premises: tuple[str, ...] = ()
    """If there are any, the property holds only because they never occur where it matters."""

    @classmethod
    def on_model(cls, rule: Property, model: Model) -> Self:
        try:
            violations = tuple(rule.violations(model))
            idle = () if violations else tuple(rule.idle_premises(model))
            return cls(rule, violations, tuple(rule.unseen_outputs(model)), idle)
        except (FormatError, LimitError, UsageError) as error:
            if rule.name and not str(error).startswith(f"{rule}:"):
                raise type(error)(f"{rule}: {error}") from None
            raise

    def status(self) -> Literal["holds", "violated", "stale"]:
        """It is "stale" if only the model violates the property, and the system did not."""
        confirmations = {violation.confirmed for violation in self.violations}
        if False in confirmations and True not in confirmations:
            return "stale"
        return "violated" if self.violations else "holds"

    def confirmed(self) -> bool:
        """Whether the live system was seen to violate the property."""
        return any(violation.confirmed for violation in self.violations)

    def conclusion(self) -> str:
        if self.status() == "stale":
            return "the system does not reproduce the model's violation, so the model is stale"
        if self.confirmed():
            rates = [each.frequency for each in self.violations if each.confirmed]
            return "violated by the system" + f" in {rates[0]}" * all(rates)
        return "violated by the model" if self.violations else "holds on the model"

    def warnings(self) -> list[str]:
        """Signs that the property does not say what was meant."""
        warnings = [f"the premise {p} never occurs where it matters" for p in self.idle_premises]
        if self.unseen_outputs and not self.confirmed():
            warnings.append(f"the model never gives the output {', '.join(self.unseen_outputs)}")
        return warnings

    def traces(self) -> list[tuple[str, Trace]]:
        """Each violation under a title of its own."""
        traces = []
        for number, violation in enumerate(self.violations, 1):
            symbol, output = violation.trace.steps[-1].shown()
            title = f"Violation{f' {number}' * (len(self.violations) > 1)} of {self.property}: "
            if violation.trace.loop:
                title += f"a loop of {counted(violation.trace.loop, 'step')}"
            else:
                title += f"{symbol} gives {output}"
            title += "" if violation.state is None else f" in state {violation.state}"
            how = _CONFIRMATION[violation.confirmed]
            if violation.frequency is not None:
                how = f"seen on the system in {violation.frequency}"
            elif violation.confirmed and violation.turns:
                how += f" for {violation.turns:,} turns"
            traces.append((f"{title} ({how})", violation.trace))
        return traces

    def __str__(self) -> str:
        warnings = "; ".join(self.warnings())
        return f"{self.property}: {self.conclusion()}" + f" (but {warnings})" * bool(warnings)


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

    def summary(self) -> list[tuple[str, str]]:
        """The outcome as headed lines."""
        lines = [("Result", "failed" if self.failed else "passed" if self.passed else "unfinished")]
        if self.model.unfinished is not None:
            lines.append(("Model", f"unfinished, so it may be wrong: {self.model.unfinished}"))
        elif self.verdicts and self.mismatch is not None and self.frequency is None:
            lines.append(("Model", "stale, so what holds on it may not hold on the system"))
        if self.stop_reason is not None:
            cost = self.cost
            spent = f"{counted(cost.resets, 'query')}, {counted(cost.symbols, 'input')}"
            lines += [("System", self.message), ("Cost", f"{spent}, {cost.seconds:.1f} s")]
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
        if self.mismatch is not None or self.stop_reason is None:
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
