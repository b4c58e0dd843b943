"""The shapes of a system, and how whatever a user brings becomes one of them."""

import zlib
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Symbol
from querist.queries.systems.aalpy_sul import AalpyQueries, AalpySystem, answers_whole_words, is_sul
from querist.queries.systems.asynchronous import Awaited, is_asynchronous

DEFAULT_STEP_TIMEOUT = 60.0

Shape: TypeAlias = Literal["steps", "words", "traces"]
"""A `System`; a function that answers a whole word; or one that gives the output of each step."""


@runtime_checkable
class System(Protocol):
    """A system that reveals an output at every step. It may also have ``close()``.

    To be learned as a Moore machine or a DFA, it returns its first output from `reset`.
    """

    def reset(self) -> Any: ...

    def step(self, symbol: Any, /) -> Any: ...


class Simulator:
    """A machine as a black box."""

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


def _simulates(model: Model) -> bool:
    """Whether a model of a system that chooses can play that system."""
    return hasattr(model, "simulate")


@dataclass(frozen=True)
class Source:
    """How to get at a system. It can be pickled whenever the system can.

    Besides its methods, a system may have ``spawn(index)``, ``fingerprint``, ``step_timeout`` and
    ``outputs_on``.
    """

    system: Any
    shape: Shape

    @property
    def stepwise(self) -> bool:
        """Whether asking a word also answers its prefixes."""
        return self.shape != "words"

    @classmethod
    def of(cls, system: object) -> "Source":
        if isinstance(system, Source):
            return system
        if isinstance(system, Model):
            steps = system.labels_edges if isinstance(system, Machine) else _simulates(system)
            return cls(system, "steps" if steps else "words")
        if is_sul(system) and not isinstance(system, System):
            system = AalpySystem(system) if answers_whole_words(system) else system
        if isinstance(system, AalpySystem) and answers_whole_words(system.sul):
            return cls(AalpyQueries(system), "words" if system.outputs_on == "states" else "traces")
        if is_sul(system) or isinstance(system, System):
            return cls(system, "steps")
        if callable(system):
            return cls(system, "words")
        raise UsageError(
            "a system is an object or class with reset() and step(symbol), a function of a word, "
            f"or a model; this is a {type(system).__name__}"
        )

    def open(self) -> Any:
        """A `System` if the shape is "steps", else a function of a whole word."""
        system: Any = self.system
        if isinstance(system, Machine) and self.stepwise:
            return Simulator(system)
        if isinstance(system, Model):
            return self.system.simulate() if self.stepwise else system.answer
        if is_asynchronous(system):
            return Awaited(system, self.shape == "steps")
        if self.shape != "steps":
            return system
        instance = system() if isinstance(system, type) else system
        return instance if isinstance(instance, System) else AalpySystem(instance)

    @property
    def spawns(self) -> bool:
        """Whether several workers can each have their own. A function is simply shared."""
        system = self.system
        shared = self.shape != "steps" and not isinstance(system, AalpyQueries)
        return shared or isinstance(system, type | Model) or hasattr(system, "spawn")

    def spawn(self, index: int) -> Any:
        """What `open` gives, for worker `index` alone."""
        if isinstance(self.system, type) or not hasattr(self.system, "spawn"):
            return self.open()
        return Source(self.system.spawn(index), self.shape).open()

    def setting(self, name: str, default: Any = None) -> Any:
        """An attribute of the system. A class's properties have no value yet."""
        system = self.system
        if is_sul(system) and not isinstance(system, type | System) and not hasattr(system, name):
            system = AalpySystem(system)
        value = getattr(system, name, default)
        return default if isinstance(value, property | cached_property) else value

    @property
    def step_timeout(self) -> Any:
        """The time limit that applies unless the user sets one. A model cannot hang."""
        usual = None if isinstance(self.system, Model) else DEFAULT_STEP_TIMEOUT
        return self.setting("step_timeout", usual)

    @property
    def fingerprint(self) -> str:
        """What a journal knows the system by."""
        if (own := self.setting("fingerprint")) is not None:
            return str(own)
        named = self.system
        while isinstance(named, partial):
            named = named.func
        named = named if hasattr(named, "__qualname__") else type(named)
        name = str(named.__qualname__)
        if isinstance(self.system, Machine):
            machine = self.system
            tables = machine.initial, machine.transitions, machine.labels
            return f"{name} {zlib.crc32(repr(tables).encode()):08x}"
        return name
