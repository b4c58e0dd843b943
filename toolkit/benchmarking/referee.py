"""The system that counts what reaches it, and the referee who knows its model."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Symbol


class LimitReached(BaseException):
    """Ends a run from outside. A learner that catches every `Exception` lets it pass."""


class CountingSystem:
    """A machine as a black box that answers step by step, and counts resets and inputs."""

    def __init__(self, machine: Machine, reset_cost: float = 1, max_cost: float = math.inf) -> None:
        self.resets = self.inputs = 0
        self.exhausted = False
        self._reset_cost, self._max_cost = reset_cost, max_cost
        self._code, self._successors = machine.alphabet.code, machine.transitions
        codes = range(len(machine.alphabet))
        self._outputs = [
            [machine.values[machine.trace((code,), state)[0]] for code in codes]
            for state in range(len(machine))
        ]
        self._first = None if machine.labels_edges else machine.answer(())
        self._state = self._initial = machine.initial

    @property
    def cost(self) -> float:
        return self._reset_cost * self.resets + self.inputs

    def reset(self) -> Symbol:
        if self.cost >= self._max_cost:
            self.exhausted = True
            raise LimitReached
        self.resets += 1
        self._state = self._initial
        return self._first

    def step(self, symbol: Symbol) -> Symbol:
        state, code = self._state, self._code(symbol)
        self.inputs += 1
        self._state = self._successors[state][code]
        return self._outputs[state][code]


class Referee:
    """Judges hypotheses, tells the learner nothing, and keeps its own time off the clock."""

    def __init__(self, target: Machine) -> None:
        """`target` is minimal."""
        self.target = target
        self._started = time.process_time()
        self._paused_at: float | None = None

    @property
    def seconds(self) -> float:
        return (self._paused_at or time.process_time()) - self._started

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        self._paused_at = paused = time.process_time()
        try:
            yield
        finally:
            self._started += time.process_time() - paused
            self._paused_at = None

    def is_correct(self, hypothesis: Model) -> bool:
        if isinstance(hypothesis, Machine) and len(hypothesis) < len(self.target):
            return False
        with self.off_the_clock():
            return hypothesis.equivalent(self.target)
