"""`cover_outputs`: learning a black box only until it has shown the wanted outputs."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from querist.automata.symbols import Symbol, identity
from querist.learners.identification import Coverage, Goal
from querist.learners.identification.machines import observed_witnesses
from querist.learners.registry import AnyLearner, make_learner
from querist.learning import settings_of
from querist.queries.budget import Stop, StopReason
from querist.queries.gateway import Gateway
from querist.queries.outputs import frozen
from querist.running import run

_FOUND = "every wanted outcome was found"


def cover_outputs(
    system: object,
    alphabet: Iterable[Symbol] | None = None,
    outcomes: int | Iterable[Symbol] | None = None,
    *,
    learner: AnyLearner = "auto",
    **options: Any,
) -> Coverage:
    """Find an input word for each output of a system that `learn` accepts.

    `outcomes` is how many outputs there are, or a list of those wanted. Learning stops at the
    query that completes them; without them it runs to its end. A witness is the shortest word on
    which the system was seen to give that output. The other options are those of `learn`.
    """
    goal, seen = Goal(outcomes), dict[Hashable, Symbol]()

    def notice(_: object, outputs: Sequence[Symbol]) -> None:
        known = len(seen)
        seen.update((identity(output), output) for output in map(frozen, outputs))
        if len(seen) > known and goal.met(list(seen.values())):
            raise Stop(StopReason.REQUESTED, _FOUND)

    def look(_: object, gateway: Gateway) -> None:
        """A journal may hold some of them, and a reset may give one."""
        if len(gateway.tree.outputs.values) > looked[0]:
            looked[0] = len(gateway.tree.outputs.values)
            notice((), list(observed_witnesses(gateway.tree)))

    looked = [0]
    settings = settings_of(system, listeners=[notice], observers=[look], **options)
    result = run(system, alphabet, make_learner(learner, system), settings)
    witnesses = observed_witnesses(result.observations)
    met = goal.met(list(witnesses))
    return Coverage(
        witnesses=witnesses,
        complete=met or (goal.count is None and result.evidence.exact),
        missing=goal.missing(witnesses),
        stop_reason=StopReason.CONVERGED if met else result.stop_reason,
        message=_FOUND if met else result.message,
        cost=result.cost,
        claims=() if met else tuple(result.evidence.claims()),
        error=result.error,
        model=result.model,
    )
