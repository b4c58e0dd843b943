"""Sends words to a system, and keeps the traffic, the output and the time of each step."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from querist.automata.symbols import Symbol, Word
from querist.queries.budget import Meter
from querist.queries.dispatch.instance import Instance
from querist.queries.dispatch.watchdog import watchdog
from querist.queries.errors import LateReply, SystemFault
from querist.queries.outputs import frozen
from querist.queries.systems.connectors.base import Connector, Traffic
from querist.queries.systems.source import Source

MAX_CORRECTIONS = 20


@dataclass
class Step:
    inputs: Word
    """None for a reset, one for a step, or all for a system that answers whole words."""
    output: Symbol = None
    failure: str | None = None
    started: float = field(default_factory=time.monotonic)
    seconds: float = 0
    traffic: list[Traffic] = field(default_factory=list)


class Attempts:
    def __init__(self, instance: Instance, spelled: bool) -> None:
        """If `spelled`, a function is given its word as a string."""
        self._instance, self._spelled = instance, spelled
        self.stepwise = instance.shape == "steps"
        self.corrections: list[str] = []
        """What the system said each time that it adapted to a late reply."""

    def run(self, word: Word) -> list[Step]:
        """The steps of `word`, up to the first that fails. It starts again after a correction."""
        while True:
            steps: list[Step] = []
            try:
                self._walk(word, steps)
            except SystemFault as fault:
                corrected = isinstance(fault, LateReply) and fault.corrected
                if corrected and len(self.corrections) < MAX_CORRECTIONS:
                    self.corrections.append(str(fault))
                    continue
                steps[-1].failure = _cause(fault)
            return steps

    def _walk(self, word: Word, steps: list[Step]) -> None:
        system = self._instance.system
        if not self.stepwise:
            whole = "".join(map(str, word)) if self._spelled else word
            self._step(steps, word, system, whole)
            return
        self._step(steps, (), system.reset)
        for symbol in word:
            self._step(steps, (symbol,), system.step, symbol)

    def _step(
        self, steps: list[Step], inputs: Word, function: Callable[..., Any], *arguments: Any
    ) -> None:
        instance, step = self._instance, Step(inputs)
        steps.append(step)
        if isinstance(instance.system, Connector):
            instance.system.traffic = step.traffic
        try:
            step.output = frozen(instance.call(function, *arguments))
        finally:
            step.seconds = time.monotonic() - step.started
        if self.stepwise and hasattr(instance.system, "listen"):
            instance.call(instance.system.listen)


@contextmanager
def attempts(source: Source, spelled: bool, step_timeout: float | None) -> Iterator[Attempts]:
    instance = Instance(source.shape, step_timeout or source.step_timeout or float("inf"))
    with watchdog(instance, Meter()):
        instance.open(source.open)
        try:
            yield Attempts(instance, spelled)
        finally:
            instance.close()


def _cause(fault: SystemFault) -> str:
    """The transcript shows where it happened, so only what happened."""
    cause = fault.__cause__
    if cause is None or isinstance(cause, SystemFault):
        return str(cause or fault)
    if not isinstance(cause, Exception | SystemExit):
        return "no answer came in time; raise --step-timeout if the system is only slow"
    return f"raised {type(cause).__name__}: {cause}"
