"""The end of a check: pursue what the system did only now and then, and a vote may have hidden."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from querist.automata.symbols import Codes, Symbol
from querist.checking.intermittent import DifferenceWatch, ViolationWatch, frequency_of, storable
from querist.checking.outcome import DIFFERS, Check
from querist.checking.settings import CheckSettings
from querist.checking.suite import Tested
from querist.learners.ending import Ending, run_to_end
from querist.learners.result import Result
from querist.queries.budget import Stop, StopReason
from querist.queries.errors import LateReply, NondeterminismError
from querist.queries.gateway import Gateway


class Watches:
    def __init__(self, model: Tested, tested: Tested, settings: CheckSettings) -> None:
        """`tested` is the part of `model` that the system is asked about."""
        self._model: Any = model  # A machine, if there are properties.
        self._effort, self._rng = settings.effort, random.Random(f"repeating {settings.seed}")
        self._revisits = settings.equivalence is None
        self._violations = [ViolationWatch(rule, model.alphabet) for rule in settings.properties]
        self._differences = DifferenceWatch(tested)

    def hear(self, word: Iterable[Symbol], outputs: Sequence[Symbol]) -> None:
        if storable(outputs):
            self._differences.hear(word := tuple(word), outputs)
            for watch in self._violations:
                watch.hear(word, outputs, self._model)

    def conclude(
        self, outcome: Check, last: Result[Any], gateway: Gateway, controls: list[Codes]
    ) -> Check:
        """Ask more unless Ctrl-C or a fault ended the `last` run; a spent budget refuses itself."""

        def work() -> Ending:
            nonlocal outcome
            corrections = 0
            while True:
                if corrections != (corrections := gateway.corrections):
                    self._forget()
                pursued = self._pursued(outcome, gateway, controls)
                if corrections == gateway.corrections:
                    outcome = pursued
                    return Ending(StopReason.CONVERGED, "")

        ending = Ending(last.stop_reason, last.message, last.error)
        if not ending.abrupt or isinstance(last.error, NondeterminismError):
            ending = run_to_end(gateway.dispatcher, work)
        elif gateway.corrections:
            self._forget()
        if isinstance(ending.error, LateReply):
            self._forget()
        if outcome.stop_reason is StopReason.CONVERGED and ending.reason is not outcome.stop_reason:
            outcome = replace(outcome, stop_reason=ending.reason, message=ending.message)
        if outcome.stop_reason is StopReason.CONVERGED:
            outcome = outcome.with_notes(self._differences.sensitivity())
        return self._with_sightings(outcome)

    def _forget(self) -> None:
        """What was heard is void if replies have been given to the wrong inputs."""
        self._differences.forget()
        for watch in self._violations:
            watch.forget()

    def _pursued(self, outcome: Check, gateway: Gateway, controls: list[Codes]) -> Check:
        unconfirmed = [w for w, v in zip(self._violations, outcome.verdicts) if not v.confirmed()]
        asked: Counter[Codes] = Counter()
        for watch in unconfirmed:
            watch.provoke(gateway, self._model, self._effort, asked)
        for watch in unconfirmed:
            watch.measure(gateway, self._model)
        if outcome.mismatch is not None:
            return replace(outcome, frequency=frequency_of(outcome.mismatch, gateway))
        if any(watch.violation for watch in unconfirmed):
            return outcome
        if outcome.stop_reason is StopReason.CONVERGED and self._revisits:
            with suppress(Stop):  # The tests have ended, so a spent budget leaves them passed.
                self._differences.revisit(gateway, self._effort, self._rng)
        trace, frequency = self._differences.repeatable(gateway, controls) or (None, None)
        # What happens every time after a diagnosis is the fault that it names, such as the reset.
        if trace is None or (frequency is None and outcome.stop_reason is StopReason.FAULT):
            return outcome
        return replace(_differing(outcome), mismatch=trace, frequency=frequency)

    def _with_sightings(self, outcome: Check) -> Check:
        """Add the violations that the system showed and that replaying the model's did not."""
        verdicts = list(outcome.verdicts)
        for index, (watch, verdict) in enumerate(zip(self._violations, outcome.verdicts)):
            if watch.violation is not None and not verdict.confirmed():
                violations = (watch.violation, *verdict.violations)
                verdicts[index] = replace(verdict, violations=violations, idle_premises=())
                outcome = _differing(outcome)
        return replace(outcome, verdicts=tuple(verdicts))


def _differing(outcome: Check) -> Check:
    if outcome.stop_reason is StopReason.DIFFERENT:
        return outcome
    message = DIFFERS + f"; {outcome.message}" * (outcome.stop_reason is StopReason.FAULT)
    return replace(outcome, stop_reason=StopReason.DIFFERENT, message=message)
