"""The one loop that runs every learner."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.learners.base import BaseLearner
from querist.learners.ending import Ending, run_to_end
from querist.learners.registry import name_of
from querist.learners.result import Result, Round
from querist.learners.resuming import EarlierLegs
from querist.learners.testing import Observer, Testing, WordTesting
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.errors import NondeterminismError
from querist.queries.evidence import Evidence
from querist.queries.gateway import BaseGateway, Gateway, Revised
from querist.queries.growth import Growing

_IDLE_ROUNDS, _FRUITLESS_ROUNDS = 200, 5000
"""Rounds on one counterexample that add no state: with no query either, and with queries."""
_SAVING_SHARE = 0.02  # Of the time, for keeping hypotheses in the journal.


class Driver:
    """Alternates learning and testing, and turns whatever ends them into a `Result`."""

    def __init__(
        self,
        learner: BaseLearner[Any],
        gateway: BaseGateway,
        equivalence: Equivalence | None = None,
        *,
        effort: float = 1.0,
        seed: int = 0,
        on_hypothesis: Callable[[Any], object] | None = None,
        observers: Sequence[Observer] = (),
        must_vary: bool = False,
        earlier: Result[Any] | None = None,
    ) -> None:
        """With `must_vary`, one answer to everything is no model. `earlier` is being resumed."""
        self._learner, self._gateway, self._equivalence = learner, gateway, equivalence
        self._on_hypothesis, self._earlier = on_hypothesis, EarlierLegs(gateway, earlier)
        self._seed = f"learning {seed}"
        rng = random.Random(f"testing {seed}")
        self.trial = Trial(cast("Gateway", gateway), rng, effort, gateway.examples)
        self._testing = Testing(self.trial)
        if isinstance(gateway, Gateway):
            cutting = random.Random(f"shortening {seed}")
            self._testing = WordTesting(self.trial, learner, cutting, observers, must_vary)
        self._rounds: list[Round] = []
        self.standing_since: float | None = None
        """When, on the meter's clock, the hypothesis under test was made. None while learning."""
        self._started = False  # Whether the learner has started on the answers as they now are.
        self._next_save = 0.0

    def run(self) -> Result[Any]:
        ending = run_to_end(self._gateway.dispatcher, self._run)
        if isinstance(ending.error, Growing):
            self.trial.establish(pump=ending.error.pump)
        result = self._result(ending)
        if isinstance(ending.error, NondeterminismError):
            ending.error.result = result
            raise ending.error
        return result

    def _run(self) -> Ending:
        self._testing.prepare()
        while True:  # After a revision, the stored answers make it cheap to start again.
            with suppress(Revised), self._testing.restartable():
                self._learn()
                return Ending(StopReason.CONVERGED, "testing found no difference")
            self._started, self.standing_since = False, None
            self.trial.evidence = Evidence()

    def _learn(self) -> None:
        learner, gateway, meter = self._learner, self._gateway, self._gateway.meter
        self._started = True
        learner.start(gateway, random.Random(self._seed))
        oracle = self._equivalence or learner.default_equivalence()
        self._testing.begin()
        last, since = None, 0
        while True:
            hypothesis = self._propose()
            counterexample = self._testing.counterexample(hypothesis, oracle)
            if counterexample is None:
                return
            if isinstance(counterexample, tuple):
                if last != (last := (counterexample, len(hypothesis))):
                    since = len(self._rounds)
                self._require_progress(len(self._rounds) - since - 4 * len(counterexample))
            self.standing_since, self.trial.evidence = None, Evidence()
            self.trial.remaining = None
            learner.refine(counterexample)
            meter.check_time()

    def _propose(self) -> Model:
        gateway, meter = self._gateway, self._gateway.meter
        gateway.propose(hypothesis := self._learner.hypothesis())
        now = self.standing_since = meter.seconds
        self._rounds.append(Round(len(hypothesis), meter.resets, meter.symbols))
        if gateway.dispatcher.log is not None and now >= self._next_save:
            gateway.dispatcher.log.write_model(self._earlier.best(hypothesis))
            self._next_save = now + (meter.seconds - now) / _SAVING_SHARE
        tell = self._on_hypothesis
        if tell is not None and tell(hypothesis.simplest(meter.budget.max_states)):
            raise Stop(StopReason.REQUESTED, "on_hypothesis asked to stop")
        return hypothesis

    def _require_progress(self, stuck: int) -> None:
        idle = stuck > _IDLE_ROUNDS and self._rounds[-_IDLE_ROUNDS] == self._rounds[-1]
        if idle or stuck > _FRUITLESS_ROUNDS:
            raise UsageError(
                f"the learner {name_of(self._learner)} makes no progress: after {stuck:,} calls "
                "of refine with one counterexample, its hypothesis is still wrong there"
            )

    def _result(self, ending: Ending) -> Result[Any]:
        gateway, log = self._gateway, self._gateway.dispatcher.log
        gateway.drain(patient=not ending.abrupt)
        model, evidence = self._best_model(ending.reason), self.trial.evidence
        cost = gateway.meter.cost()
        if self.standing_since is not None:
            _, resets, symbols = self._rounds[-1]
            tested = {"resets": cost.resets - resets, "symbols": cost.symbols - symbols}
            evidence = replace(evidence, **tested)  # type: ignore[arg-type]
            ended = ending.reason in (StopReason.CONVERGED, StopReason.ONE_ANSWER)
            left = self.trial.remaining
            if (
                not ended
                and left
                and (share := tested["symbols"] / (tested["symbols"] + left)) > 0.005
            ):
                note = f"Testing of this model was about {share:.0%} done."
                evidence = replace(evidence, notes=(*evidence.notes, note))
        model = model.reduced()
        if ending.reason is not StopReason.CONVERGED:
            best = model if ending.reason is StopReason.REQUESTED else self._earlier.best(model)
            evidence = evidence if best is model else Evidence()
            model = best.as_unfinished(ending.message)
            if log is not None:
                log.write_model(model)
        if gateway.growth is not None and ending.reason is not StopReason.GROWING:
            counter = gateway.growth.notes(model, converged=ending.reason is StopReason.CONVERGED)
            evidence = replace(evidence, notes=(*evidence.notes, *counter))
        return Result(
            stop_reason=ending.reason,
            message=ending.message,
            cost=cost,
            error=None if isinstance(ending.error, Stop) else ending.error,
            model=model.simplest(gateway.meter.budget.max_states),
            product=model if isinstance(model, MealyProduct) else None,
            evidence=gateway.remarks(evidence),
            rounds=tuple(self._rounds),
            observations=gateway.observations,
            learner=name_of(self._learner.acting),
            whole_cost=self._earlier.cost + cost,
        )

    def _best_model(self, reason: StopReason) -> Model:
        latest = self._gateway.latest
        # Ctrl-C, unlike a budget, can land in the middle of a learner's bookkeeping.
        if latest is not None and (
            self.standing_since is not None or reason is StopReason.INTERRUPTED
        ):
            return latest
        if self._started and not self._testing.revised:
            try:
                current = self._learner.hypothesis()
            except Exception:
                if reason is not StopReason.INTERRUPTED:
                    raise
            else:
                behind = latest is not None and len(current) < len(latest)
                return latest if latest and behind and self._testing.catching_up else current
        return self._gateway.blank_model() if latest is None else latest
