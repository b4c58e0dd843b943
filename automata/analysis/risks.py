"""Properties of a model that chooses: can one be violated, and how likely is that?"""

from dataclasses import dataclass
from typing import Self

from querist.automata.analysis.monitors import VIOLATED, Monitor
from querist.automata.analysis.product import fair_components
from querist.automata.analysis.properties import Property, Violation
from querist.automata.analysis.traces import Step, Trace
from querist.automata.analysis.verdicts import Verdict
from querist.automata.choosing import ChoosingMachine, Strategy
from querist.automata.choosing.intervals import interval
from querist.automata.choosing.strategies import Goal, Product
from querist.automata.errors import UsageError
from querist.automata.graphs import Numbering
from querist.automata.wording import counted


def violating(rule: Property, model: ChoosingMachine) -> Goal:
    monitor = rule.monitor(model.alphabet)
    steps = {(code, outcome.label) for _, code, outcome in model.edges()}
    letters = {(code, x): monitor.atoms.letter(code, model.values[x]) for code, x in steps}
    monitor.prepare(letters.values())
    if monitor.infinite and _has_endless_violation(monitor, set(letters.values())):
        raise UsageError(
            f"{rule}: on a model that chooses, only properties whose violations are finite can "
            "be checked; bound the wait, as in G (a -> X b)"
        )

    def step(states: frozenset[int], code: int, label: int) -> frozenset[int] | None:
        after = {to for state in states for to, _ in monitor.moves(state, letters[code, label])}
        return None if VIOLATED in after else frozenset(after)

    return Goal(f"violating {rule}", frozenset([monitor.initial]), step)


def _has_endless_violation(monitor: Monitor, letters: set[int]) -> bool:
    """Whether the monitor has a component in which some edge meets each goal."""
    states, edges = Numbering([monitor.initial]), []
    for state in states:
        moves = {move for letter in letters for move in monitor.moves(state, letter)}
        edges.append([(0, states.number(to), unmet) for to, unmet in moves if to != VIOLATED])
    return bool(fair_components(edges)[1])


@dataclass(frozen=True, kw_only=True)
class Risk(Verdict):
    """A verdict with probabilities. Those of a non-deterministic machine are not shown."""

    strategy: Strategy
    """The likeliest way to a violation within its bound: the user's, or the fewest steps."""
    least: float
    """The least probability within the same bound, whatever the inputs."""
    ever: float
    """The greatest probability without a bound."""

    @classmethod
    def of(cls, rule: Property, model: ChoosingMachine, within: int | None = None) -> Self:
        outputs = [model.values[label] for label in model.shown_outputs()]
        unseen = rule.monitor(model.alphabet).atoms.unseen_outputs(outputs)
        product = Product(model, violating(rule, model))
        bound = product.fewest_steps() if within is None else within
        strategy = product.optimise(bound, greatest=True)
        violations = []
        if run := strategy.likeliest_run():
            trace = Trace(("model",), tuple(Step((symbol,), (output,)) for symbol, output in run))
            violations.append(Violation(trace, state=model.name(model.state_after(run[:-1]) or 0)))
        return cls(
            rule,
            tuple(violations),
            tuple(unseen),
            strategy=strategy,
            least=product.optimise(bound, greatest=False).probability,
            ever=product.optimise(None, greatest=True).probability,
        )

    def conclusion(self) -> str:
        strategy, text = self.strategy, super().conclusion()
        bound = f"within {counted(strategy.within or 0, 'step')}"
        if not self.violations:
            return f"{text} {bound}, but not for ever" if self.ever else text
        if (rate := self.violations[0].frequency) is not None:
            low, high = interval(rate.seen, rate.tries)
            text += (
                f" (95% interval {low:.3g} to {high:.3g})"
                if rate.seen
                else f", but in none of {rate.tries:,} tries on the system"
            )
        if strategy.model.has_chances:
            text += (
                f"; the model's probability is {self.least:.3g} to {strategy.probability:.3g} "
                f"{bound}, depending on the inputs, and up to {self.ever:.3g} in the long run"
            )
        return text
