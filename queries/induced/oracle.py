"""The only route to a function of named parameters."""

import random
from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

from querist.automata.errors import UsageError
from querist.automata.symbols import UNKNOWN, Outputs, Symbol
from querist.queries.budget import Meter, Stop
from querist.queries.errors import SystemFault
from querist.queries.freezing import frozen
from querist.queries.induced.distributions import Uniform
from querist.queries.induced.region import Distribution, Induced, Region, Untried
from querist.queries.induced.space import Point, Space, show_arguments
from querist.queries.journal import Journal
from querist.queries.workers.player import Hung, Player

MAX_FAILURES_IN_A_ROW = 30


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
        function: Callable[..., Symbol],
        space: Space,
        distribution: Distribution | None = None,
        meter: Meter | None = None,
        *,
        seed: int = 0,
    ) -> None:
        self.space = space
        self.distribution = distribution or Uniform()
        self.meter = meter or Meter()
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
        self.journal: Journal | None = None
        """Where answers are recorded, and looked up before they are paid for."""
        self.player = Player(function, stepwise=False)
        """The function, and the time limit on a call that a `watchdog` would enforce."""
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
        sample = self.sample(self._everywhere)
        self.blind_draws += 1
        return sample if len(self.samples) > known else self.sample(self._untried)

    def ask(self, point: Point, kind: str = "chosen") -> int:
        """The outcome at a point of the learner's choice."""
        outcome = self._answers.get(point)
        if outcome is None:
            journal = self.journal
            answer = UNKNOWN if journal is None else journal.lookup(point)
            if answer is UNKNOWN:
                answer = self._call(point, kind)
            try:
                outcome = self.outcomes.code(answer)
            except UsageError as error:
                raise self._fault(point, f"the function's {error}") from None
            self.witnesses.setdefault(outcome, point)
            self.samples.append(Sample(point, outcome))
            self._answers[point] = outcome
            if journal is not None:
                journal.record(point, answer)
        return outcome

    def check_journal(self) -> None:
        """Ask a few recorded questions again. Raises `JournalError` if the function has changed."""
        if self.journal is not None:
            self.journal.spot_check(lambda point: self._call(point, "check"))

    def _call(self, point: Point, kind: str) -> Symbol:
        self.meter.charge(kind=kind)
        player, arguments = self.player, self.space.arguments(point)
        try:
            player.busy = True
            answer = player.system(**arguments)
        except Hung:
            self.meter.check_time()
            cause = f"the function did not return within {player.limit:g} s; see step_timeout"
            raise self._fault(point, cause) from None
        except Stop:
            raise
        except SystemFault as fault:
            raise self._fault(point, str(fault)) from fault
        except (Exception, SystemExit) as error:
            self._note_failure(point, error, drawn=kind == "sample")
            return UNKNOWN
        finally:
            player.busy = False
        self._failures_in_a_row = 0
        # Arithmetic hands back NumPy's scalars on some paths and Python's on others.
        return frozen(answer)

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
