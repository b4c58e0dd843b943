"""Binary outcomes on a given list of points, for a function from a given class."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, TypeAlias

from querist.automata.errors import UsageError
from querist.covering.functions import cover
from querist.learners.identification import Coverage, Transductive
from querist.learners.identification.result import Witnesses
from querist.learners.identification.transductive import separation
from querist.queries.errors import SystemFault
from querist.queries.induced import Axis

Concept: TypeAlias = Callable[[Any], object] | Sequence[object]
"""A predicate on points, or its truth value at each of them."""


def cover_binary(
    function: Callable[[Any], object],
    points: Iterable[Any],
    concepts: Iterable[Concept],
    *,
    max_queries: int | None = None,
    max_seconds: float | None = None,
    journal: str | os.PathLike[str] | None = None,
) -> Coverage:
    """Find one of `points` where `function` is true, and one where it is false.

    `function` is taken to be one of `concepts`, which cost nothing to evaluate. If the answers
    refute them all, the other points are tried.
    """
    listed = list(points)
    if not listed:
        raise UsageError("there are no points to choose from")

    @wraps(function)
    def truth(point: Any) -> bool:
        try:
            return bool(function(point))
        except Exception as error:  # No concept fails, so the search could not go on.
            raise SystemFault(f"the function raised {type(error).__name__}: {error}") from error

    result = cover(
        truth,
        {"point": Axis(0, len(listed) - 1, listed)},
        (False, True),
        method=Transductive(_masks(concepts, listed)),
        effort=len(listed),
        max_queries=max_queries,
        max_seconds=max_seconds,
        journal=journal,
    )
    pairs = ((outcome, arguments["point"]) for outcome, arguments in result.witnesses.items())
    return replace(result, witnesses=Witnesses(pairs))


def separation_dimension(concepts: Iterable[Concept], points: Iterable[Any]) -> int:
    """The size of the largest set of `points` in which each is singled out by some concept.

    The concepts must all be true at their own point alone, or all be false at it alone.
    """
    listed = list(points)
    return separation(_masks(concepts, listed), len(listed))


def _masks(concepts: Iterable[Concept], points: Sequence[Any]) -> list[int]:
    masks = []
    for concept in concepts:
        row = list(map(concept, points)) if callable(concept) else concept
        if not isinstance(row, Iterable) or isinstance(row, str) or len(row) != len(points):
            raise UsageError(
                f"a concept is a function of a point, or a truth value for each of the "
                f"{len(points):,} points; not {concept!r:.60}"
            )
        masks.append(int("0" + "".join(["1" if value else "0" for value in row][::-1]), 2))
    return masks
