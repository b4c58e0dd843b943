"""Running a search for outcomes, and saying what it established."""

import math
import random
from contextlib import suppress

from querist.automata.symbols import NO_LABEL, Symbol
from querist.learners.ending import Ending, run_to_end
from querist.learners.identification.goal import Goal
from querist.learners.identification.monomials import learned_monomials
from querist.learners.identification.result import Coverage, Witnesses
from querist.learners.identification.search import Search
from querist.queries.budget import Stop, StopReason
from querist.queries.errors import StaleJournalError, SystemFault
from querist.queries.induced import Axis, InducedOracle, NoMass

MAX_OUTCOMES = 1_000
"""Past this many outcomes that nobody asked for, the function probably returns a measurement."""


def identify(
    search: Search, oracle: InducedOracle, goal: Goal, *, patience: float = math.inf, seed: int = 0
) -> Coverage:
    """Run `search`, and turn whatever ends it into a result with the witnesses so far.

    It is given up when `patience` draws from the whole distribution pass with no new outcome.
    """
    exhausted = False

    def work() -> Ending:
        nonlocal exhausted
        try:
            ending = _run(search, oracle, goal, patience, random.Random(f"searching {seed}"))
        except StaleJournalError as stale:
            return Ending(StopReason.FAULT, str(stale), stale)
        except NoMass as empty:
            if not empty.certain:
                return Ending(StopReason.INCONCLUSIVE, "the sampler gives no new input")
            exhausted, message = not oracle.failures, "every input was tried"
            if exhausted and goal.count and any(map(_is_integer, oracle.space.axes)):
                message += "; a range whose ends are integers holds integers only"
            ending = Ending(StopReason.CONVERGED, message)
        if oracle.failures:  # The journal stays open for a run on the mended function.
            raise Stop(ending.reason, ending.message)
        return ending

    reason, message, error = run_to_end(oracle.dispatcher, work)
    values, found = oracle.outcomes.values, _found(oracle)
    met = goal.met(found)
    unseen = 0.0 if exhausted else min(1.0, math.log(20) / max(oracle.blind_draws, 1))
    hulls, unexplored = search.hulls, None
    if hulls is not None and reason is not StopReason.INTERRUPTED:
        with suppress(SystemFault, KeyboardInterrupt):  # The witnesses matter more than the mass.
            hulls.update()
            if met or exhausted:
                unexplored = 0.0 if exhausted else oracle.induced(hulls.unexplored).bound
            else:
                unexplored = oracle.mass(hulls.unexplored)
    claims = [] if met else _claims(search, oracle, unexplored, unseen)
    tried = {point: count for count, (point, _) in enumerate(oracle.samples, 1)}
    points = [point for outcome, point in oracle.witnesses.items() if outcome != NO_LABEL]
    return Coverage(
        witnesses=Witnesses(zip(found, map(oracle.space.arguments, points))),
        complete=met or (exhausted and goal.count is None),
        missing=goal.missing(found),
        stop_reason=reason,
        message=message,
        cost=oracle.meter.cost(),
        claims=tuple(claims),
        error=None if isinstance(error, Stop) else error,
        failures={kind: oracle.space.arguments(point) for kind, point in oracle.failures.items()},
        unexplored=unexplored,
        unseen=unseen,
        contradiction=hulls.contradiction() if hulls else None,
        hulls=Witnesses((values[k], shape) for k, shape in (hulls.shapes if hulls else {}).items()),
        monomials=_monomials(search, oracle),
        found_after=Witnesses(zip(found, (tried.get(point, len(tried) + 1) for point in points))),
        oracle=oracle,
    )


def _run(
    search: Search, oracle: InducedOracle, goal: Goal, patience: float, rng: random.Random
) -> Ending:
    oracle.spot_check()
    known = quiet_since = 0
    for _ in search.steps(oracle, rng):
        if len(oracle.witnesses) > known:
            known, quiet_since = len(oracle.witnesses), oracle.blind_draws
            if goal.met(_found(oracle)):
                return Ending(StopReason.CONVERGED, "every wanted outcome was found")
            if known > MAX_OUTCOMES + (goal.count or 0):
                return Ending(
                    StopReason.GROWING,
                    f"there are over {known - 1:,} outcomes; make the function return a class of "
                    "result rather than a value, or say how many outcomes there are",
                )
        if oracle.blind_draws - quiet_since >= patience:
            reason = StopReason.CONVERGED if goal.count is None else StopReason.INCONCLUSIVE
            return Ending(
                reason, "no new outcome for a long time; more effort would search for longer"
            )
        oracle.meter.check_time()
    return Ending(StopReason.CONVERGED, "the search has nothing left to ask")


def _monomials(search: Search, oracle: InducedOracle) -> Witnesses:
    hulls, values = search.hulls, oracle.outcomes.values
    if hulls is None or hulls.refuted or not (hulls.is_current and oracle.space.is_hypercube):
        return Witnesses(())
    learned = learned_monomials(oracle.space, hulls.shapes)
    return Witnesses((values[k], monomial) for k, monomial in learned.items() if k != NO_LABEL)


def _is_integer(axis: Axis) -> bool:
    return not axis.real and axis.values is None


def _found(oracle: InducedOracle) -> list[Symbol]:
    return [oracle.outcomes.values[outcome] for outcome in oracle.witnesses if outcome != NO_LABEL]


def _claims(
    search: Search, oracle: InducedOracle, unexplored: float | None, unseen: float
) -> list[str]:
    if not unseen:
        return ["No other outcome has any mass, if the function is deterministic."]
    claims, hulls = search.claims(), search.hulls
    if hulls is not None and (contradiction := hulls.contradiction()):
        claims.append(contradiction)
    elif hulls is not None and unexplored is not None and unexplored < 1:
        confidence = "" if oracle.distribution.exact else ", with 95% confidence"
        left = f"at most {_round_up(unexplored)} of the" if unexplored else "no measurable"
        claims.append(
            f"If each outcome is one {hulls.noun}, {left} mass is unexplored{confidence}."
        )
    if unseen < 1:
        claims.append(
            f"Whatever its shape, an outcome with mass {_round_up(unseen)} or more would have been "
            f"found, with 95% confidence ({oracle.blind_draws:,} random draws)."
        )
    if oracle.failures:
        claims.append("Inputs on which the function failed may hide other outcomes.")
    return claims or ["Nothing is known about other outcomes."]


def _round_up(bound: float) -> str:
    text = f"{bound:.1e}"
    return f"{float(text) + (float(text) < bound) * float('0.1e' + text.partition('e')[2]):.2g}"
