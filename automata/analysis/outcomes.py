"""How two models that choose differ: outcomes that are new, missing, or more or less likely.

The models run side by side on the outcomes that they share. A learned model is a sample, so each
outcome gets an exact test, and the tests together keep to `FALSE_ALARMS` by Bonferroni's bound.
Transitions that gave one and the same output in both cannot raise an alarm, and are not counted.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from querist.automata.analysis.differences import Cause, Diff, in_states, shared_inputs
from querist.automata.analysis.traces import Step, Trace
from querist.automata.choosing import ChoosingMachine, NondeterministicMealy
from querist.automata.choosing.core import DIGITS, Outcomes
from querist.automata.choosing.picture import percentage
from querist.automata.drawing import Diagram, Edge, Line, Node
from querist.automata.errors import ModelError
from querist.automata.machines import Mealy
from querist.automata.model import Model
from querist.automata.symbols import Outputs, show_distinctly
from querist.automata.wording import counted

FALSE_ALARMS = 0.01
"""The chance that sampling alone makes a comparison report any difference."""
LEAST_CHANCE = 0.1
"""Taken for an outcome of a non-deterministic machine that was written down, and has no count."""


class Side(NamedTuple):
    """What one model says about an input in a state."""

    outcomes: Outcomes
    has_chances: bool

    @property
    def samples(self) -> int:
        return sum(outcome.seen for outcome in self.outcomes)

    def seen(self, label: int) -> int:
        return sum(outcome.seen for outcome in self.outcomes if outcome.label == label)

    def chance(self, label: int) -> float:
        return sum(outcome.chance for outcome in self.outcomes if outcome.label == label)

    def describe(self, label: int) -> str:
        if self.samples:
            return f"{self.seen(label):,} of {counted(self.samples, 'time')}"
        if self.has_chances and 0 < self.chance(label) < 1:
            return f"with probability {percentage(self.chance(label))}"
        return {0.0: "never", 1.0: "always"}.get(self.chance(label), "sometimes")


def p_values(left: Side, right: Side) -> dict[int, float]:
    """For each output that may differ, the chance of so large a difference by sampling alone."""
    labels = sorted({outcome.label for side in (left, right) for outcome in side.outcomes})
    if len(labels) < 2 or not (left.outcomes and right.outcomes):
        return {}
    if not (left.has_chances and right.has_chances):
        labels = [label for label in labels if not (left.chance(label) and right.chance(label))]
    return {label: _p_value(left, right, label) for label in labels}


def _p_value(left: Side, right: Side, label: int) -> float:
    from scipy.stats import binom, hypergeom

    sample, other = (left, right) if left.samples else (right, left)
    seen, chance = sample.seen(label), other.chance(label)
    if not sample.samples:
        return float(abs(sample.chance(label) - chance) <= 10**-DIGITS)
    if other.samples:  # Fisher's test.
        law, shape = (
            hypergeom,
            (left.samples + right.samples, seen + other.seen(label), sample.samples),
        )
    else:
        unstated = not other.has_chances and 0 < chance < 1
        law, shape = binom, (sample.samples, LEAST_CHANCE if unstated else chance)  # type: ignore[assignment]
    return min(1.0, 2 * float(min(law.cdf(seen, *shape), law.sf(seen - 1, *shape))))


def describe(symbol: str, output: str, label: int, sides: dict[str, Side]) -> str:
    (first, left), (second, right) = sides.items()
    change = "New" if not left.chance(label) else "Changed" if right.chance(label) else "Missing"
    rates = f"{left.describe(label)} in {first}, {right.describe(label)} in {second}"
    return f"{change}: {symbol} gives {output} {rates}"


def last_step(label: int, sides: tuple[Side, Side]) -> list[int]:
    """For each side, `label` if it can give that, and otherwise its likeliest output."""
    return [
        label if side.chance(label) else max(side.outcomes, key=lambda o: o.chance).label
        for side in sides
    ]


@dataclass(frozen=True, repr=False)
class OutcomeDiff(Diff):
    runs: tuple[tuple[tuple[int, int], ...], ...] = ()
    """The pairs of states that each witness passes before its last step."""
    sampled: bool = False
    inconclusive: int = 0
    """Outcomes that only one model has, but too rarely to tell."""
    unknown: int = 0
    """Transitions that one model lacks altogether, which are not compared."""

    def summary(self) -> list[str]:
        lines = super().summary()
        if self.sampled:
            lines.append(
                f"Sampling alone shows a difference in at most {FALSE_ALARMS:.0%} of comparisons."
            )
        if self.inconclusive:
            rare = counted(self.inconclusive, "outcome")
            lines.append(f"Too rare to tell: {rare} that only one of the models has.")
        if self.unknown:
            lacking = counted(self.unknown, "transition")
            lines.append(f"Not compared: {lacking} that only one of the models has.")
        return lines

    def _nodes(self, limit: int | None) -> dict[tuple[int, int], int]:
        passed = (pair for run in self.runs[: limit or self.limit] for pair in run)
        return {pair: number for number, pair in enumerate(dict.fromkeys([(0, 0), *passed]))}

    def paths(self, limit: int | None = None) -> list[list[int]]:
        """The last step of each witness is drawn as a loop."""
        number = self._nodes(limit)
        return [[number[p] for p in (*run, run[-1])] for run in self.runs[: limit or self.limit]]

    def diagram(self, limit: int | None = None) -> Diagram:
        left, right = map(_choosing, self.models)
        nodes = [
            Node(number, (f"{left.name(p)} | {right.name(q)}",))
            for (p, q), number in self._nodes(limit).items()
        ]
        lines: dict[tuple[int, int, bool], dict[Line, None]] = {}
        for cause, path in zip(self.causes, self.paths(limit)):
            for step, (source, target) in zip(cause.witness.steps[:-1], pairwise(path)):
                symbol, output, _ = step.shown()
                lines.setdefault((source, target, False), {})[symbol, output] = None
            lines.setdefault((path[-1], path[-1], True), {})[cause.description] = None
        edges = [Edge(p, q, tuple(text), (), differs) for (p, q, differs), text in lines.items()]
        legend = "Only the witnesses' steps are drawn, and the last of each as a loop."
        return Diagram(tuple(nodes), tuple(edges), (0,), (*self.summary(), legend))


def diff_outcomes(first: Model, second: Model, names: tuple[str, str]) -> OutcomeDiff:
    one, other = _choosing(first), _choosing(second)
    shared, unshared = shared_inputs(one, other)
    table = Outputs()
    left, right = (m.with_alphabet(shared).with_outputs(table).minimize() for m in (one, other))
    arrival: dict[tuple[int, int], tuple[tuple[int, int], int, int] | None] = {(0, 0): None}
    tests, unknown = [], 0
    for pair, code, sides in _side_by_side(left, right, arrival):
        unknown += bool(sides[0].outcomes) != bool(sides[1].outcomes)
        if found := p_values(*sides):
            tests.append((pair, code, sides, found))
    threshold = FALSE_ALARMS / max(1, sum(len(test[-1]) for test in tests))

    inputs, outputs = show_distinctly(shared), show_distinctly(table.values)
    groups: dict[tuple[object, ...], tuple[Cause, tuple[tuple[int, int], ...]]] = {}
    inconclusive = 0
    for pair, code, sides, found in tests:
        # Where one outcome replaces another, the new one is the news.
        label = min(
            found,
            key=lambda x: (
                found[x] > threshold,
                sides[0].chance(x) > 0,
                sides[1].chance(x) > 0,
                found[x],
            ),
        )
        if found[label] > threshold:
            inconclusive += sum(not all(side.chance(x) for side in sides) for x in found)
            continue
        steps, run = [(code, last_step(label, sides))], [pair]
        while (before := arrival[run[-1]]) is not None:
            run.append(before[0])
            steps.append((before[1], [before[2]] * 2))
        witness = tuple(
            Step((shared[x],), tuple(table.values[o] for o in shown)) for x, shown in steps[::-1]
        )
        text = describe(inputs[code], outputs[label], label, dict(zip(names, sides)))
        key = code, *steps[0][1], sides[0].chance(label) < sides[1].chance(label)
        cause, _ = groups.setdefault(
            key, (Cause("output", text, Trace(names, witness)), tuple(run[::-1]))
        )
        states = tuple(dict.fromkeys([*cause.states, left.name(pair[0])]))
        groups[key] = replace(cause, states=states), groups[key][1]
    causes = [
        replace(c, description=f"{c.description} ({in_states(c.states)}).")
        for c, _ in groups.values()
    ]
    return OutcomeDiff(
        names,
        tuple(causes),
        unshared,
        (left, right),
        runs=tuple(run for _, run in groups.values()),
        sampled=any(outcome.seen for m in (left, right) for *_, outcome in m.edges()),
        inconclusive=inconclusive,
        unknown=unknown,
    )


def _side_by_side(
    left: ChoosingMachine,
    right: ChoosingMachine,
    arrival: dict[tuple[int, int], tuple[tuple[int, int], int, int] | None],
) -> Iterator[tuple[tuple[int, int], int, tuple[Side, Side]]]:
    """Each pair of states, breadth first, with each input. Notes the way to each in `arrival`."""
    queue = list(arrival)
    for pair in queue:
        for code, (ours, theirs) in enumerate(zip(left.outcomes[pair[0]], right.outcomes[pair[1]])):
            yield pair, code, (Side(ours, left.has_chances), Side(theirs, right.has_chances))
            for a in ours:
                for b in theirs:
                    if a.label == b.label and (a.target, b.target) not in arrival:
                        arrival[a.target, b.target] = pair, code, a.label
                        queue.append((a.target, b.target))


def _choosing(model: Model) -> ChoosingMachine:
    if isinstance(model, Mealy):
        return NondeterministicMealy.from_mealy(model)
    if not isinstance(model, ChoosingMachine):
        raise ModelError(f"a model that chooses cannot be compared with a {type(model).__name__}")
    return model
