"""What was found about a property, in the words that summaries and reports use."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from querist.automata.analysis.properties import Property, Violation
from querist.automata.analysis.traces import Trace, indented
from querist.automata.errors import FormatError, LimitError, UsageError
from querist.automata.model import Model
from querist.automata.wording import counted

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
    undecided: str | None = None
    """Why a run of `learn` that found no violation did not establish the property either."""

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

    def status(self) -> Literal["holds", "violated", "stale", "undecided"]:
        """It is "stale" if only the model violates the property, and the system did not."""
        if self.undecided is not None:
            return "undecided"
        confirmations = {violation.confirmed for violation in self.violations}
        if False in confirmations and True not in confirmations:
            return "stale"
        return "violated" if self.violations else "holds"

    def confirmed(self) -> bool:
        """Whether the live system was seen to violate the property."""
        return any(violation.confirmed for violation in self.violations)

    def conclusion(self) -> str:
        if self.undecided is not None:
            return f"undecided, since {self.undecided}"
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


def violations_text(verdicts: Iterable[Verdict]) -> list[str]:
    """Each violation as a title and a table."""
    return [f"{title}:\n{indented([t])}" for each in verdicts for title, t in each.traces()]
