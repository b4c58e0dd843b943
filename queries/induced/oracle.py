"""The gateway to a function of named parameters. Its store keeps an outcome for each point."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, proxy

from querist.automata.errors import UsageError
from querist.automata.symbols import NO_LABEL, Outputs, Symbol, identity, show
from querist.queries.budget import Meter
from querist.queries.conflicts.constants import SPOT_CHECKS
from querist.queries.dispatch import Dispatcher, Job, Reply
from querist.queries.dispatch.instance import Hung, Instance
from querist.queries.errors import StaleJournalError, SystemFault
from querist.queries.induced.distributions import Uniform
from querist.queries.induced.region import Distribution, Induced, Region, Untried
from querist.queries.induced.space import Point, Space, show_arguments
from querist.queries.outputs import frozen
from querist.queries.systems.source import Source

MAX_FAILURES_IN_A_ROW = 30


@dataclass(frozen=True)
class AtPoint:
    """A function of keyword arguments, as a function of a point."""

    function: Any
    space: Space

    def __call__(self, point: Point) -> Symbol:
        # Arithmetic hands back NumPy's scalars on some paths and Python's on others.
        return frozen(self.function(**self.space.arguments(point)))

    def spawn(self, index: int) -> "AtPoint":
        return AtPoint(Source(self.function, "words").spawn(index), self.space)


class Sample(NamedTuple):
    point: Point
    outcome: int
    """A position in the oracle's `outcomes`."""


class InducedOracle:
    """Calls `function` with keyword arguments, on drawn or chosen points, once for each point.

    Searches seek out zeros and the ends of ranges, where sound functions often raise. So where
    the function raises, the answer is `UNKNOWN`, and only a long series of those is a fault.

    Any call that asks may raise `Stop` or `SystemFault`, and loses no earlier answer.
    """

    def __init__(
        self,
        function: Callable[..., Symbol] | Dispatcher,
        space: Space,
        distribution: Distribution | None = None,
        meter: Meter | None = None,
        *,
        seed: int = 0,
    ) -> None:
        """In place of the function and its meter, a dispatcher to its `AtPoint` may be given."""
        if not isinstance(function, Dispatcher):
            instance = Instance()
            instance.system = AtPoint(function, space)
            function = Dispatcher(meter or Meter(), instance)
        self.dispatcher, self.meter = function, function.meter
        self.space = space
        self.distribution = distribution or Uniform()
        self.outcomes = Outputs()
        self.samples: list[Sample] = []
        """Every distinct point that has an answer, in order."""
        self.witnesses: dict[int, Point] = {}
        """The first point that gave each outcome."""
        self.failures: dict[str, Point] = {}
        """The first point at which the function raised each class of exception."""
        self._failures_in_a_row = 0
        self.blind_draws = 0
        """How many answered draws were from the whole distribution, repeats included."""
        log = self.dispatcher.log
        self._recorded = {each.inputs: each.outputs[0] for each in (log.exchanges() if log else ())}
        self._drawn_ahead: deque[Point] = deque()
        self._under_way: dict[Point, Callable[[], Reply]] = {}
        self._rng = random.Random(f"drawing {seed}")
        self._answers: dict[Point, int] = {}
        self._restrict = self.distribution.over(space)
        self._induced: WeakKeyDictionary[Region, Induced] = WeakKeyDictionary()
        self._everywhere, self._untried = Region(), Untried(self._answers)

    def sample(self, region: Region) -> Sample:
        """A labelled point from the distribution within `region`, or else `NoMass`."""
        point = self.induced(region).draw(self._rng, self.meter.check_time)
        return Sample(point, self.ask(point, "sample"))

    def sample_anywhere(self) -> Sample:
        """A draw from the whole distribution or, if that is a repeat, from the untried points."""
        known = len(self.samples)
        self._draw_ahead()
        point = self._drawn_ahead.popleft()
        sample = Sample(point, self.ask(point, "sample"))
        self.blind_draws += 1
        return sample if len(self.samples) > known else self.sample(self._untried)

    def _draw_ahead(self) -> None:
        """Draws from the whole distribution depend on no answer, so idle workers take them."""
        width, induced = self.dispatcher.width, self.induced(self._everywhere)
        while len(self._drawn_ahead) < width:
            self._drawn_ahead.append(point := induced.draw(self._rng, self.meter.check_time))
            known = point in self._answers or point in self._recorded or point in self._under_way
            if width > 1 and not known and self.meter.queries_left > width:
                self._under_way[point] = self.dispatcher.submit(Job(point), "sample")

    def ask(self, point: Point, kind: str = "chosen") -> int:
        """The outcome at a point of the learner's choice."""
        outcome = self._answers.get(point)
        if outcome is None:
            try:
                recorded = point in self._recorded
                answer = self._recorded[point] if recorded else self._call(point, kind)
                outcome = self.outcomes.code(answer)
            except UsageError as error:
                raise self._fault(point, f"the function's {error}") from None
            self.witnesses.setdefault(outcome, point)
            self.samples.append(Sample(point, outcome))
            self._answers[point] = outcome
        return outcome

    def spot_check(self) -> None:
        """Ask a few of the journal's points again, in case the function has changed."""
        log, points = self.dispatcher.log, list(self._recorded)
        for point in random.Random(len(points)).sample(points, min(SPOT_CHECKS, len(points))):
            recorded, live = self._recorded[point], self._call(point, "check")
            if log is not None and identity(live) != identity(recorded):
                log.restore()
                raise StaleJournalError.of(log.journal.path, show(point), recorded, live)

    def _call(self, point: Point, kind: str) -> Symbol:
        wait = self._under_way.pop(point, None)
        reply = wait() if wait else self.dispatcher.run(Job(point), kind)
        self.meter.symbols = 0  # A point is not a word.
        if reply.failure is None:
            self._failures_in_a_row = 0
            return reply.outputs[0]
        error = reply.failure.__cause__
        if not isinstance(reply.failure, SystemFault):
            raise reply.failure
        if isinstance(error, SystemFault):
            raise self._fault(point, str(error)) from error
        if error is None or isinstance(error, Hung):
            limit = f"the function did not return within {self.dispatcher.limit:g} s"
            raise self._fault(point, f"{limit}; see step_timeout") from None
        self._note_failure(point, error, drawn=kind == "sample")
        return self.outcomes.values[NO_LABEL]

    def induced(self, region: Region) -> Induced:
        """The distribution within `region`. Drawing from it asks nothing."""
        if region not in self._induced:
            # A strong reference from the value would keep the key alive.
            self._induced[region] = self._restrict(proxy(region))
        return self._induced[region]

    def mass(self, region: Region) -> float:
        """A close upper bound on the mass of `region`."""
        return self.induced(region).mass(self._rng)

    def _note_failure(self, point: Point, error: BaseException, *, drawn: bool) -> None:
        # Chosen points do not count: bisection may stay on the failing side of a border for long.
        self._failures_in_a_row += drawn
        kind = type(error).__name__
        self.failures.setdefault(kind, point)
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise self._fault(
                point,
                f"the function raised {kind}: {error}; it has failed on {MAX_FAILURES_IN_A_ROW} "
                "random inputs in a row (use catch if exceptions are outcomes)",
            ) from error

    def _fault(self, point: Point, cause: str) -> SystemFault:
        return SystemFault(f"at {show_arguments(self.space.arguments(point)):.300}, {cause}")
