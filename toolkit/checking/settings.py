"""The arguments of `check`, as one object."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeAlias

from querist.automata.analysis import LTL, Always, Never, Property, read_properties
from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike
from querist.automata.model import Model
from querist.automata.symbols import Symbol
from querist.progress import live_progress
from querist.queries.budget import Budget, Meter
from querist.queries.equivalence import Equivalence

Patterns: TypeAlias = str | Iterable[str]
Properties: TypeAlias = PathLike | Property | Iterable[PathLike | Property]


@dataclass(frozen=True)
class CheckSettings:
    alphabet: Iterable[Symbol] | None
    properties: tuple[Property, ...]
    within: int | None
    equivalence: Equivalence | None
    effort: float
    budget: Budget
    dispatch: Mapping[str, Any]
    """Fields of `DispatchSettings`."""
    seed: int
    progress: bool

    @contextmanager
    def metered(self, model: Model) -> Iterator[Meter]:
        """The meter of a check of `model`, with live progress if that was asked for."""
        meter = Meter(self.budget)
        meter.states = len(model)
        with live_progress(meter) if self.progress else nullcontext():
            yield meter


def gather_properties(
    never: Patterns = (), always: Patterns = (), ltl: Patterns = (), properties: Properties = ()
) -> tuple[Property, ...]:
    """The properties that the arguments of `check` or `learn` name, each once."""
    found = [*map(Never, _listed(never)), *map(Always, _listed(always)), *map(LTL, _listed(ltl))]
    for each in _listed(properties):
        if not isinstance(each, Property | str | os.PathLike):
            raise UsageError(f"properties takes files and Property objects, not {each!r:.60}")
        found += [each] if isinstance(each, Property) else read_properties(each)
    named: dict[str, Property] = {}
    for each in found:
        if named.setdefault(str(each), each) != each and each.name:
            raise UsageError(f"two different properties are called {each}")
    return tuple(named.values())


def _listed(given: Any) -> Iterable[Any]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
