"""`cover`: from a user's arguments to an oracle, a search and a result."""

import inspect
import logging
import math
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from itertools import takewhile
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.symbols import Symbol
from querist.learners.identification import (
    Auto,
    Bisection,
    Consistency,
    Coverage,
    Goal,
    Monomials,
    RandomSampling,
    Search,
    identify,
)
from querist.progress import live_status
from querist.queries.budget import Budget, Meter, check_positive
from querist.queries.dispatch import DispatchSettings, open_dispatcher
from querist.queries.induced import Box, Distribution, InducedOracle, Polygon, Space
from querist.queries.induced.oracle import AtPoint
from querist.queries.systems.source import Source

METHODS: dict[str, Callable[[float], Search]] = {
    "auto": Auto,
    "bisection": Bisection,
    "intervals": lambda epsilon: Consistency(Box, epsilon),
    "boxes": lambda epsilon: Consistency(Box, epsilon),
    "convex": lambda epsilon: Consistency(Polygon, epsilon),
    "monomials": lambda _: Monomials(),
    "random": lambda _: RandomSampling(),
}

PATIENCE_FOR_UNKNOWN = 1_000
PATIENCE_FOR_MISSING = 30_000
"""The random draws without a new outcome that end a run, if none or some are known to be left."""

STEP_TIMEOUT = 600.0
"""Longer than that of `learn`, since one call may be a whole simulation."""

_log = logging.getLogger("querist")


def cover(
    function: Callable[..., Symbol],
    ranges: Mapping[str, Any],
    outcomes: int | Iterable[Symbol] | None = None,
    *,
    method: str | Search = "auto",
    distribution: Distribution | None = None,
    epsilon: float | None = None,
    catch: type[Exception] | tuple[type[Exception], ...] = (),
    effort: float = 1.0,
    max_queries: int | None = None,
    max_seconds: float | None = None,
    step_timeout: float = STEP_TIMEOUT,
    journal: str | os.PathLike[str] | None = None,
    workers: int = 1,
    seed: int = 0,
    progress: bool = False,
) -> Coverage:
    """Find arguments for every outcome of `function`, in few calls.

    Args:
        function: Called with keyword arguments, once at most for the same ones. What it returns
            is the outcome, and must be hashable.
        ranges: For each parameter, ``(low, high)`` inclusive, as floats or as integers; ``bool``;
            a ``range``; a set of choices; or a list of choices that are not numbers.
        outcomes: How many there are, or a list of those wanted, if either is known.
        method: "auto" or "bisection", which choose points; "intervals", "boxes" or "convex",
            which draw them; "monomials"; "random"; or a search object.
        distribution: Where inputs come from, if not uniformly from the ranges. With one, "auto"
            only draws from it.
        epsilon: The least mass of an outcome, if that is known.
        catch: Exceptions that count as outcomes, such as ``"raises ValueError"``. Others are
            reported in ``failures``, and end the run if they keep coming.
        effort: Scales how long the search goes on without a new outcome.
        max_queries: The most calls of the function.
        max_seconds: The longest the run may take.
        step_timeout: The seconds after which one call counts as hung. ``math.inf`` waits for ever.
        journal: The path of a durable record of answers. Running again resumes from it.
        workers: How many calls run at once, in threads. Only random draws can run side by side.
        seed: Fixes every random choice.
        progress: Show live progress if standard error is a terminal.

    A spent budget, Ctrl-C or a fault of the function ends the run with the witnesses so far.
    """
    space, goal = Space(ranges), Goal(outcomes)
    call = by_name(function, space)
    if not (distribution is None or isinstance(distribution, Distribution)):
        raise UsageError("distribution must be Uniform, Product, Empirical or Sampler")
    if not (epsilon is None or (isinstance(epsilon, int | float) and 0 < epsilon <= 1)):
        raise UsageError(f"epsilon must be above 0 and at most 1, not {epsilon!r}")
    check_positive("effort", effort)
    settings = DispatchSettings(step_timeout=step_timeout, journal=journal, workers=workers)
    if method == "auto" and distribution is not None:
        method = "boxes"
    search = _make_search(method, epsilon or 0.0)

    patience = effort * (PATIENCE_FOR_UNKNOWN if goal.count is None else PATIENCE_FOR_MISSING)
    if goal.count is not None and (max_queries, max_seconds) != (None, None):
        patience = math.inf
    meter = Meter(Budget(max_queries, max_seconds=max_seconds))
    source = Source(AtPoint(_catching(call, catch), space), "words")
    with open_dispatcher(source, meter, settings, _fingerprint(function, space)) as dispatcher:
        oracle = InducedOracle(dispatcher, space, distribution, seed=seed)
        with live_status(lambda: _status(oracle)) if progress else nullcontext():
            result = identify(search, oracle, goal, patience=patience, seed=seed)
    if result.error is not None:
        _log.warning("the search stopped early: %s", result.error)
    elif result.failures:
        _log.warning("the function raised %s on some inputs", ", ".join(result.failures))
    return result


def _make_search(method: str | Search, epsilon: float) -> Search:
    if isinstance(method, Search):
        return method
    if not isinstance(method, str) or method not in METHODS:
        raise UsageError(f"method is one of {', '.join(METHODS)}; not {method!r}")
    return METHODS[method](epsilon)


def by_name(function: Callable[..., Symbol], space: Space) -> Callable[..., Symbol]:
    """`function`, taking even its positional-only parameters by name, as those of `math` are."""
    if not callable(function):
        raise UsageError(f"cover needs a function; this is a {type(function).__name__}")
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise UsageError(
            "the function is async or a generator; "
            "give a plain function that runs it and returns the outcome"
        )
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except ValueError:
        return function  # Some built-in functions do not say what they take.
    parameters = signature.parameters.values()
    positional = [p.name for p in parameters if p.kind is p.POSITIONAL_ONLY]
    leading = list(takewhile(space.names.__contains__, positional))

    def spread(callee: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        return callee(*[arguments.pop(name) for name in leading], **arguments)

    try:
        spread(signature.bind, space.arguments(space.lows))
    except TypeError as error:
        names = ", ".join(space.names)
        raise UsageError(f"the function cannot be called with {names}: {error}") from None
    return Wrapped(function, spread) if leading else function


class Wrapped:
    """A function that is called through another. It keeps its fingerprint, and its own copies."""

    def __init__(self, function: Any, call: Callable[[Any, dict[str, Any]], Symbol]) -> None:
        self._function, self._call = function, call
        self.fingerprint = Source.of(function).fingerprint

    def __call__(self, /, **arguments: Any) -> Symbol:
        return self._call(self._function, arguments)

    def spawn(self, index: int) -> "Wrapped":
        return Wrapped(Source(self._function, "words").spawn(index), self._call)


def _catching(function: Callable[..., Symbol], catch: Any) -> Wrapped:
    """A function whose exceptions of some classes are outcomes."""
    kinds = tuple(catch) if isinstance(catch, tuple | list) else (catch,)
    if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in kinds):
        raise UsageError(f"catch is a class of exception, or a tuple of them; not {catch!r}")

    def call(function: Any, arguments: dict[str, Any]) -> Symbol:
        try:
            return function(**arguments)
        except kinds as error:
            return f"raises {type(error).__name__}"

    return Wrapped(function, call)


def _status(oracle: InducedOracle) -> str:
    counts = f"{len(oracle.witnesses):,} outcomes   {oracle.meter.resets:,} calls"
    return f"{counts}   {oracle.meter.seconds:.0f} s"


def _fingerprint(function: Callable[..., Symbol], space: Space) -> str:
    """A journal's questions are points, which mean nothing under other ranges."""
    name = Source.of(function).fingerprint
    ranges = (axis.values or (axis.low, axis.high) for axis in space.axes)
    return f"{name} over {dict(zip(space.names, ranges))}"
