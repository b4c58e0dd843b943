"""The search for violations in the product of a machine and a monitor."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from querist.automata.analysis.monitors import VIOLATED, Monitor
from querist.automata.errors import LimitError
from querist.automata.graphs import components, word_to
from querist.automata.machines import Machine
from querist.automata.symbols import NO_LABEL, Codes

MAX_PAIRS = 2_000_000
_SHORTENING_WORK = 200_000
"""The edges that may be followed in search of a shorter lasso, once there is one."""


class Run(NamedTuple):
    stem: Codes
    loop: Codes = ()
    """Repeats for ever, and ends in the state where it starts. Empty if the stem is enough."""


def fair_components(graph: list[list[tuple[int, int, int]]]) -> tuple[list[int], dict[int, int]]:
    """Each node's component, and the goals of each component in which some edge meets every goal.

    An edge is an input, a target and the goals that it leaves unmet. Those that leave their
    component are removed.
    """
    component = components([[target for _, target, _ in edges] for edges in graph])
    never_met: dict[int, int] = {}
    goals: dict[int, int] = {}
    for here, edges in zip(component, graph):
        edges[:] = [edge for edge in edges if component[edge[1]] == here]
        for _, _, unmet in edges:
            never_met[here] = never_met.get(here, unmet) & unmet
            goals[here] = goals.get(here, 0) | unmet
    return component, {here: goals[here] for here in goals if not never_met[here]}


class Product:
    """The pairs of states, numbered breadth first. Steps of unknown output are left out.

    An object serves one search.
    """

    def __init__(self, machine: Machine, monitor: Monitor) -> None:
        self._machine, self._monitor = machine, monitor
        letter, values, labels = monitor.atoms.letter, machine.values, machine.labels
        self._steps = [
            [
                (code, target, letter(code, values[label]))
                for code, target in enumerate(row)
                if target >= 0
                if (label := labels[state][code] if machine.labels_edges else labels[target][0])
                != NO_LABEL
            ]
            for state, row in enumerate(machine.transitions)
        ]
        monitor.prepare({letter for steps in self._steps for _, _, letter in steps})
        self._pairs = [(machine.initial, monitor.initial)]
        self._numbers = {self._pairs[0]: 0}
        self._arrival = [(0, 0)]  # The pair before, and the input, on a shortest way to each.
        self._edges: list[list[tuple[int, int, int]]] = []  # Input, target and unmet goals.

    def violations(self, limit: int) -> list[Run]:
        """The shortest finite violations that end in different transitions, or else a lasso."""
        ends: dict[tuple[int, int], int] = {}
        for number, code in self._explore():
            ends.setdefault((self._pairs[number][0], code), number)
            if len(ends) >= limit:
                break
        if ends or not self._monitor.infinite:
            return [
                Run((*word_to(self._arrival, number), code)) for (_, code), number in ends.items()
            ]
        lasso = self._lasso()
        return [] if lasso is None else [lasso]

    def near_violations(self) -> list[Codes]:
        """Words whose last step is a violation with some output, one for each transition."""
        deque(self._explore(), maxlen=0)
        monitor, inputs = self._monitor, range(len(self._machine.alphabet))
        letters = list(map(monitor.atoms.possible_letters, inputs))
        risky: dict[int, set[int]] = {}
        ends: dict[tuple[int, int], int] = {}
        for number, (state, watching) in enumerate(self._pairs):
            if watching not in risky:
                risky[watching] = {
                    code
                    for code in inputs
                    for letter in letters[code]
                    if (VIOLATED, 0) in monitor.moves(watching, letter)
                }
            for code, _, _ in self._steps[state]:
                if code in risky[watching]:
                    ends.setdefault((state, code), number)
        return [(*word_to(self._arrival, number), code) for (_, code), number in ends.items()]

    def _explore(self) -> Iterator[tuple[int, int]]:
        """Build the product, and yield each pair and input that violates the property."""
        moves, pairs, numbers = self._monitor.moves, self._pairs, self._numbers
        for number, (state, watching) in enumerate(pairs):
            edges = []
            for code, target, letter in self._steps[state]:
                for after, unmet in moves(watching, letter):
                    if after == VIOLATED:
                        yield number, code
                        continue
                    successor = numbers.setdefault((target, after), len(pairs))
                    if successor == len(pairs):
                        pairs.append((target, after))
                        self._arrival.append((number, code))
                    edges.append((code, successor, unmet))
            if self._monitor.infinite:
                self._edges.append(edges)
            if len(pairs) > MAX_PAIRS:
                raise LimitError(f"the search passes the limit of {MAX_PAIRS:,} pairs of states")

    def _lasso(self) -> Run | None:
        """An endless violation stays in a fair component."""
        component, goals = fair_components(self._edges)
        best, length, work = None, MAX_PAIRS**2, 0
        for start, here in enumerate(component):
            if here in goals:
                stem = word_to(self._arrival, start)
                if len(stem) > length or work > _SHORTENING_WORK:
                    break
                loop, followed = self._cycle(start, goals[here], length)
                work += followed + len(stem)
                if loop and sum(map(len, run := self._tightened(Run(stem, loop)))) < length:
                    best, length = run, sum(map(len, run))
        return best

    def _cycle(self, start: int, goals: int, longest: int) -> tuple[Codes, int]:
        """A shortest cycle that meets the goals in turn, if within `longest`; and the work done."""
        arrival: dict[tuple[int, int], tuple[tuple[int, int], int]] = {}
        queue, followed = [((start, goals), 1)], 0
        for place, length in queue:
            if length > longest:
                break
            number, waiting = place
            followed += len(self._edges[number])
            for code, target, unmet in self._edges[number]:
                missed = waiting & unmet
                after = target, waiting & -(missed & -missed)  # From the first goal missed on.
                if after == (start, 0):
                    backwards = [code]
                    while len(backwards) < length:
                        place, code = arrival[place]
                        backwards.append(code)
                    return tuple(reversed(backwards)), followed
                if after not in arrival:
                    arrival[after] = place, code
                    queue.append((after, length + 1))
        return (), followed

    def _tightened(self, run: Run) -> Run:
        """The same endless run, without the repetitions that only the monitor needed."""
        machine, word = self._machine, run.stem + run.loop
        steps, state = [], machine.initial
        for code in word:
            steps.append((state, code))
            state = machine.transitions[state][code]
        start, loop = len(run.stem), steps[len(run.stem) :]
        period = next(n for n in range(1, len(loop) + 1) if loop[n:] + loop[:n] == loop)
        while start and steps[start - 1] == steps[start + period - 1]:
            start -= 1
        return Run(word[:start], word[start : start + period])
