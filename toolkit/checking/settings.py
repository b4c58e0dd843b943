"""The arguments of `check`, as one object."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, TypeAlias

from querist.automata.analysis import LTL, Always, Never, Property, read_properties
from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike
from querist.automata.symbols import Symbol
from querist.queries.equivalence import Equivalence

Patterns: TypeAlias = str | Iterable[str]
Properties: TypeAlias = PathLike | Property | Iterable[PathLike | Property]


@dataclass(frozen=True)
class CheckSettings:
    alphabet: Iterable[Symbol] | None = None
    properties: tuple[Property, ...] = ()
    within: int | None = None
    equivalence: Equivalence | None = None
    effort: float = 1.0
    max_queries: int | None = None
    max_seconds: float | None = None
    step_timeout: float | None = None
    workers: int = 1
    executor: Executor | str | None = None
    seed: int = 0
    progress: bool = False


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
