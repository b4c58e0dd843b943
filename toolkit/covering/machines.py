"""`cover_outputs`: learning a black box only until it has shown the wanted outputs."""

from collections.abc import Iterable
from typing import Any

from querist.automata.symbols import Symbol
from querist.learners.base import Learner
from querist.learners.identification import Coverage, Goal
from querist.learners.identification.machines import UntilSeen, observed_witnesses
from querist.learners.registry import make_learner
from querist.learning import learn
from querist.queries.budget import StopReason


def cover_outputs(
    system: object,
    alphabet: Iterable[Symbol] | None = None,
    outcomes: int | Iterable[Symbol] | None = None,
    *,
    learner: str | Learner = "auto",
    **options: Any,
) -> Coverage:
    """Find an input word for each output of a system that `learn` accepts.

    `outcomes` is how many outputs there are, or a list of those wanted. Learning stops at the
    answer that completes them; without them it runs to its end. A witness is the shortest word on
    which the system was seen to give that output. The other options are those of `learn`.
    """
    goal = Goal(outcomes)
    result = learn(system, alphabet, UntilSeen(make_learner(learner), goal), **options)
    witnesses = observed_witnesses(result.observations)
    met = goal.met(list(witnesses))
    return Coverage(
        witnesses,
        met or (goal.count is None and result.evidence.exact),
        goal.missing(witnesses),
        StopReason.CONVERGED if met else result.stop_reason,
        result.message,
        result.cost,
        () if met else tuple(result.evidence.claims()),
        result.error,
        model=result.model,
    )
