"""The record of one run, and means over runs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from querist.learners.experiments.intervals import margin, wilson

MEASURES = {"first": "Cost to the first correct hypothesis", "stop": "Cost to stop"}


class Run(NamedTuple):
    measure: str
    """``first``: a referee ends the run at a correct hypothesis. ``stop``: the tester ends it."""
    learner: str
    tester: str
    model: str
    seed: int
    states: int | None = None
    """Of the minimal target."""
    exact: bool = False
    cost: float = 0
    resets: int = 0
    inputs: int = 0
    seconds: float = 0.0
    """Processor time, with the system's and without the referee's or an exact teacher's."""
    ending: str = "finished"
    """Or ``max_cost``, ``time_limit``, ``failure``, or the `StopReason` of one that gave up."""
    failure: str | None = None

    @property
    def cut_short(self) -> bool:
        """Whether the true cost is higher than `cost`."""
        if self.measure == "first":
            return not self.exact
        return self.ending in ("max_cost", "time_limit", "failure")


class Summary(NamedTuple):
    """One learner and tester, on one model or on all.

    Each low and high is an end of a 95% confidence interval, or None if there was only one seed.
    """

    measure: str
    model: str | None
    learner: str
    tester: str
    runs: int
    exact: int
    exact_share_low: float
    exact_share_high: float
    cut_short: int
    """Runs that count with what they had spent. If there are any, the means are lower bounds."""
    geometric_mean: float
    geometric_low: float | None
    geometric_high: float | None
    arithmetic_mean: float
    arithmetic_low: float | None
    arithmetic_high: float | None
    geometric_ratio: float
    """To the first learner and tester, on the same models and seeds."""
    ratio_low: float | None
    ratio_high: float | None
    arithmetic_seconds: float


def summarise(runs: Sequence[Run], baseline: Sequence[Run], model: str | None) -> Summary:
    first, exact = runs[0], sum(run.exact for run in runs)
    theirs = {(run.model, run.seed): _log(run) for run in baseline}
    mean, low, high = _estimate((run.model, run.cost) for run in runs)
    geometric = _geometric((run.model, _log(run)) for run in runs)
    ratio = _geometric((run.model, _log(run) - theirs[run.model, run.seed]) for run in runs)
    fields = (
        first.measure,
        model,
        first.learner,
        first.tester,
        len(runs),
        exact,
        *wilson(exact, len(runs)),
        sum(run.cut_short for run in runs),
        *geometric,
        mean,
        None if low is None else max(0.0, low),
        high,
        *ratio,
        fmean(run.seconds for run in runs),
    )
    return Summary(*fields)


def _log(run: Run) -> float:
    return math.log(max(run.cost, 1))


def _estimate(values: Iterable[tuple[str, float]]) -> tuple[float, float | None, float | None]:
    """The mean and its interval, of values that are each given with their model."""
    by_model = defaultdict(list)
    for model, value in values:
        by_model[model].append(value)
    mean, half = fmean(map(fmean, by_model.values())), margin(list(by_model.values()))
    return (mean, None, None) if half is None else (mean, mean - half, mean + half)


def _geometric(logs: Iterable[tuple[str, float]]) -> tuple[float, float | None, float | None]:
    mean, low, high = _estimate(logs)
    if low is None or high is None:
        return math.exp(mean), None, None
    return math.exp(mean), math.exp(low), math.exp(high)
