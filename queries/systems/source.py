"""The two shapes of a system, and how whatever a user brings becomes one of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Symbol


@runtime_checkable
class System(Protocol):
    """A system that reveals an output at every step. It may also have ``close()``.

    To be learned as a Moore machine or a DFA, it returns its first output from `reset`.
    """

    def reset(self) -> Any: ...

    def step(self, symbol: Any, /) -> Any: ...


class Simulator:
    """A machine played as a black box."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._state = machine.initial

    def reset(self) -> Symbol:
        machine = self._machine
        self._state = machine.initial
        return None if machine.labels_edges else machine.answer(())

    def step(self, symbol: Symbol) -> Symbol:
        machine, source = self._machine, self._state
        code = machine.alphabet.code(symbol)
        self._state = machine.follow((code,), source)
        label = (
            machine.labels[source][code] if machine.labels_edges else machine.labels[self._state][0]
        )
        return machine.values[label]


@dataclass(frozen=True)
class Source:
    """How to get at a system."""

    open: Callable[[], Any]
    """Gives a `System` if `stepwise`, else a function of a whole word."""
    stepwise: bool

    @classmethod
    def of(cls, system: object) -> "Source":
        if isinstance(system, Machine) and system.labels_edges:
            return cls(lambda: Simulator(system), stepwise=True)
        if isinstance(system, Model):
            return cls(lambda: system.answer, stepwise=False)
        if isinstance(system, type) and issubclass(system, System):
            return cls(system, stepwise=True)
        if isinstance(system, System):
            return cls(lambda: system, stepwise=True)
        if callable(system):
            return cls(lambda: system, stepwise=False)
        raise UsageError(
            "a system is an object or class with reset() and step(symbol), a function of a word, "
            f"or a model; this is a {type(system).__name__}"
        )
