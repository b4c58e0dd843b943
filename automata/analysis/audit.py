"""What an auditor looks for first in a model, found without any property."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from querist.automata.analysis.traces import Trace, trace_of
from querist.automata.errors import ModelError
from querist.automata.graphs import components
from querist.automata.machines import DFA, Machine
from querist.automata.machines.separation import access_codes
from querist.automata.model import Model
from querist.automata.symbols import NO_LABEL, Codes, Symbol, Word, identity, show, show_word
from querist.automata.wording import abridged, counted

SHOWN_FINDINGS = 20
_TRACES_PER_STEP = 5

Movement = Literal["stays", "moves on", "ends"]
"""A step stays in its state, moves on to another, or enters a dead end."""


def _counting_runs(word: Word) -> str:
    """A word on one line, with a long run of one input as ``retry ×20``."""
    runs = [list(run) for _, run in groupby(word, identity)]
    texts = (f"{show(run[0])} ×{len(run):,}" if len(run) > 4 else show_word(run) for run in runs)
    return " ".join(texts) or show_word(word)


@dataclass(frozen=True)
class WayToOutput:
    output: Symbol
    trace: Trace
    """A shortest run that ends in this output."""
    unavoidable: Word
    """The inputs that every run to this output contains, in the order of `trace`."""

    def __str__(self) -> str:
        needs = f"every way needs {', '.join(map(show, self.unavoidable))}"
        way = f"{show(self.output)}, after {_counting_runs(self.trace.word)}"
        return f"{way}; {needs if self.unavoidable else 'no one input is needed'}"


@dataclass(frozen=True)
class NoWayBack:
    """States that can reach each other, but not the initial state."""

    states: tuple[str, ...]
    dead_end: bool
    """Whether no run leaves them at all."""
    _machine: Machine = field(compare=False, repr=False)
    _access: Codes = field(repr=False)

    @cached_property
    def trace(self) -> Trace:
        """A shortest run into them. A counter has thousands of such long runs, so it is lazy."""
        return trace_of(self._machine, self._access)

    def __str__(self) -> str:
        what = "No way out of" if self.dead_end else "No way back from"
        return f"{what} {abridged(self.states)}, after {_counting_runs(self.trace.word)}"


class Effect(NamedTuple):
    output: Symbol
    movement: Movement

    def __str__(self) -> str:
        movement = "enters a dead end" if self.movement == "ends" else self.movement
        return f"gives {show(self.output)} and {movement}"


@dataclass(frozen=True)
class UnusualStep:
    """An input that does something in a few states which it does not do in most."""

    input: Symbol
    effect: Effect
    states: tuple[str, ...]
    traces: tuple[Trace, ...]
    """A shortest run to the step, for each of the first few `states`."""
    usual: Effect
    usual_count: int
    """The number of states in which the input has its usual effect."""

    def __str__(self) -> str:
        return (
            f"{show(self.input)} {self.effect} in {abridged(self.states)}, "
            f"but {self.usual} in {counted(self.usual_count, 'state')}"
        )


@dataclass(frozen=True, repr=False)
class Findings:
    outputs: tuple[WayToOutput, ...]
    """The hardest to reach come first."""
    no_way_back: tuple[NoWayBack, ...]
    """Dead ends come first, and then the nearest."""
    unusual: tuple[UnusualStep, ...]
    """First those that move on although they answer as usual, then others that move on."""

    def text(self, limit: int = SHOWN_FINDINGS) -> str:
        unusual = [
            "\n    ".join([str(step), *(_counting_runs(trace.word) for trace in step.traces)])
            for step in self.unusual
        ]
        sections = {
            "The shortest way to each output": list(map(str, self.outputs)),
            "States with no way back to the start": list(map(str, self.no_way_back)),
            "Unusual steps": unusual,
        }
        for lines in sections.values():
            if len(lines) > limit:
                lines[limit:] = [f"{len(lines) - limit:,} more are not shown."]
        return "\n\n".join("\n  ".join([f"{h}:", *lines]) for h, lines in sections.items() if lines)

    __repr__ = text


def findings(model: Model) -> Findings:
    """The ways to each output, the states with no way back, and the unusual steps of a machine."""
    if not isinstance(model, Machine):
        raise ModelError("findings apply to DFAs, Moore and Mealy machines only")
    audit = _Audit(model.complete() if isinstance(model, DFA) else model)
    outputs = sorted(audit.ways_to_outputs(), key=lambda way: -len(way.trace.word))
    no_way_back = sorted(audit.no_way_back(), key=lambda region: not region.dead_end)
    return Findings(tuple(outputs), tuple(no_way_back), tuple(sorted(audit.unusual(), key=_rank)))


def _rank(step: UnusualStep) -> tuple[bool, bool, float]:
    leads_on = step.effect.movement == "moves on" != step.usual.movement
    silently = leads_on and identity(step.effect.output) == identity(step.usual.output)
    return not silently, not leads_on, len(step.states) / step.usual_count


class _Audit:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._access = access_codes(machine)  # Breadth first, so the nearest states come first.
        self._steps = {
            state: [
                (code, machine.trace((code,), state)[0], target)
                for code, target in enumerate(machine.transitions[state])
                if target >= 0
            ]
            for state in self._access
        }
        self._component = components([[t for t in row if t >= 0] for row in machine.transitions])
        self._open = {self._component[machine.initial]} | {
            self._component[state]
            for state, steps in self._steps.items()
            if any(self._component[target] != self._component[state] for _, _, target in steps)
        }
        """The components that are not dead ends."""

    def ways_to_outputs(self) -> Iterator[WayToOutput]:
        machine, needed_for_state = self._machine, self._unavoidable_inputs()
        ways: dict[int, Codes] = {}
        if not machine.labels_edges:
            ways[machine.labels[machine.initial][0]] = ()
        needed = dict.fromkeys(ways, 0)
        for state, steps in self._steps.items():
            for code, label, _ in steps:
                if label not in ways:
                    ways[label] = (*self._access[state], code)
                needed[label] = needed.get(label, -1) & (needed_for_state[state] | 1 << code)
        for label, word in ways.items():
            if label != NO_LABEL:
                codes = [code for code in dict.fromkeys(word) if needed[label] >> code & 1]
                inputs = machine.alphabet.decode(codes)
                yield WayToOutput(machine.values[label], trace_of(machine, word), inputs)

    def _unavoidable_inputs(self) -> dict[int, int]:
        """For each state, the inputs on every way to it, as a bit mask."""
        needed, queue = {self._machine.initial: 0}, [self._machine.initial]
        for state in queue:
            for code, _, target in self._steps[state]:
                narrowed = needed.get(target, -1) & (needed[state] | 1 << code)
                if narrowed != needed.get(target):
                    needed[target] = narrowed
                    queue.append(target)
        return needed

    def no_way_back(self) -> Iterator[NoWayBack]:
        machine = self._machine
        members: dict[int, list[int]] = {}
        for state in self._access:
            members.setdefault(self._component[state], []).append(state)
        del members[self._component[machine.initial]]
        for component, states in members.items():
            names, dead_end = tuple(map(machine.name, states)), component not in self._open
            yield NoWayBack(names, dead_end, machine, self._access[states[0]])

    def unusual(self) -> Iterator[UnusualStep]:
        """An input has a usual effect if it moves in one way, or gives one output, in most states.

        Sinks are left out: there every input is alike.
        """
        machine = self._machine
        effects: dict[int, dict[tuple[int, Movement], list[int]]] = {}
        for state, steps in self._steps.items():
            if any(target != state for _, _, target in steps):
                for code, label, target in steps:
                    if label != NO_LABEL:
                        effect = label, self._movement(state, target)
                        effects.setdefault(code, {}).setdefault(effect, []).append(state)
        for code, states_with in effects.items():
            labels: Counter[int] = Counter()
            movements: Counter[Movement] = Counter()
            for (label, movement), states in states_with.items():
                labels[label] += len(states)
                movements[movement] += len(states)
            usual = max(states_with, key=lambda e: (movements[e[1]], len(states_with[e])))
            for (label, movement), states in states_with.items():
                odd_movement = _outnumbered(movements[movement], movements[usual[1]], movements)
                odd_output = _outnumbered(2 * labels[label], labels[usual[0]], labels)
                if odd_movement or odd_output:
                    words = [(*self._access[state], code) for state in states[:_TRACES_PER_STEP]]
                    yield UnusualStep(
                        machine.alphabet[code],
                        Effect(machine.values[label], movement),
                        tuple(map(machine.name, states)),
                        tuple(trace_of(machine, word) for word in words),
                        Effect(machine.values[usual[0]], usual[1]),
                        len(states_with[usual]),
                    )

    def _movement(self, state: int, target: int) -> Movement:
        here, there = self._component[state], self._component[target]
        if here != there and there not in self._open:
            return "ends"
        return "stays" if state == target else "moves on"


def _outnumbered(count: int, usual: int, counts: Counter[int] | Counter[Movement]) -> bool:
    return count < usual and 2 * usual >= counts.total()
