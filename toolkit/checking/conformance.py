"""`check`: a run of the ordinary driver, in which the saved model is the only hypothesis.

Budgets, faults, noise and workers are therefore handled just as they are in learning.
"""

import random
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace

from querist.automata.analysis import Violation
from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.symbols import Alphabet, Codes, Word, show
from querist.checking.outcome import Check, Verdict
from querist.checking.replay import inputs_for, replayed
from querist.checking.settings import CheckSettings
from querist.checking.suite import (
    repetition_tests,
    specification,
    systematic_tests,
)
from querist.checking.witness import Witness
from querist.learners.base import Learner
from querist.learners.driver import Driver
from querist.progress import live_progress
from querist.queries.budget import Budget, Meter, Stop, StopReason
from querist.queries.equivalence import DefaultTester, Equivalence, Trial
from querist.queries.errors import NondeterminismError
from querist.queries.evidence import Evidence
from querist.queries.gateway import Gateway, open_gateway

_WALKS, _WALK_LENGTH = 100, 20
_RANDOM_SHARE = 0.04
"""The part of the default tester's effort that effort 1 buys here."""


def check_machine(model: Machine, system: object, settings: CheckSettings) -> Check:
    machine = specification(model)
    verdicts = [Verdict.on_model(rule, model) for rule in settings.properties]
    if system is None:
        return Check(model, tuple(verdicts))
    alphabet, equivalence, seed = settings.alphabet, settings.equivalence, settings.seed
    inputs = inputs_for(system, machine, alphabet)
    machine = specification(machine.with_alphabet(inputs))
    if equivalence is not None and not machine.is_complete:
        raise UsageError("a partial model can only be checked with the default tests")
    if isinstance(system, Machine) and system.labels_edges != machine.labels_edges:
        raise UsageError(f"a {type(system).__name__} cannot follow a {type(model).__name__}")

    meter = Meter(Budget(settings.max_queries, None, settings.max_seconds))
    meter.states = len(machine)
    with (
        open_gateway(
            system,
            inputs,
            meter,
            outputs_on="transitions" if machine.labels_edges else "states",
            workers=settings.workers,
            executor=settings.executor,
            step_timeout=settings.step_timeout,
        ) as gateway,
        live_progress(meter) if settings.progress else nullcontext(),
    ):
        run = _Run(machine, gateway, verdicts, equivalence)
        try:
            result = Driver(run, gateway, run, effort=settings.effort, seed=seed).run()
        except NondeterminismError as error:
            # Answers that were thrown out must not count as having shown no difference.
            result = replace(error.result, evidence=Evidence())
        witness = run.witness
        reason, message = result.stop_reason, result.message
        if reason is StopReason.DIFFERENT:
            reason, message = StopReason.CONVERGED, "differs from the model"
            if not witness.shortest:
                witness.shorten_by_learning(seed)
        elif witness.trace is not None:
            message = f"differs from the model; the search for a shorter trace ended: {message}"
        cost = meter.cost()

    tested = Alphabet(inputs)
    offered = Alphabet([*model.alphabet, *(getattr(system, "alphabet", None) or ())])
    evidence = result.evidence
    if untested := [show(symbol) for symbol in offered if symbol not in tested]:
        note = f"These inputs were not tested: {', '.join(untested)}."
        evidence = replace(evidence, notes=(*evidence.notes, note))
    found = witness.trace, witness.shortest
    return Check(model, tuple(run.verdicts), reason, message, *found, evidence, cost)


class _Run(Learner):
    """A learner that never changes its mind, and the oracle that tests it."""

    def __init__(
        self,
        machine: Machine,
        gateway: Gateway,
        verdicts: list[Verdict],
        tester: Equivalence | None,
    ) -> None:
        outputs = gateway.tree.outputs
        recode = list(map(outputs.code, machine.values))
        labels = [tuple([recode[label] for label in row]) for row in machine.labels]
        self._machine = machine.from_codes(
            gateway.alphabet, machine.transitions, labels, outputs.values, machine.initial
        )
        self._gateway, self._tester, self.verdicts = gateway, tester, verdicts
        self._suite = systematic_tests(machine, gateway.stepwise)
        self.witness = Witness(self._machine, gateway, self._suite)

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        pass

    def hypothesis(self) -> Machine:
        return self._machine

    def refine(self, counterexample: Codes) -> None:
        self._pursue([counterexample])

    def find_counterexample(self, hypothesis: Machine, trial: Trial) -> Word | None:
        for index, verdict in enumerate(self.verdicts):
            violations = tuple(map(self._tried, verdict.violations))
            self.verdicts[index] = replace(verdict, violations=violations)
        self._pursue(self._suite)
        trial.begin("every transition and its target")
        if self._tester is not None:
            return self._tester.find_counterexample(hypothesis, trial)
        self._pursue(repetition_tests(hypothesis, trial.effort))
        if hypothesis.is_complete:
            trial.passed_up_to(0)
            lighter = replace(trial, effort=trial.effort * _RANDOM_SHARE)
            found = DefaultTester().find_counterexample(hypothesis, lighter)
            trial.evidence = lighter.evidence
            return found
        self._pursue(self._walk(trial.rng) for _ in trial.repeats(_WALKS))
        trial.begin("random walks within the model")
        return None

    def _pursue(self, words: Iterable[Codes]) -> None:
        """End the run if one of `words` shows a difference, or one was found before a revision."""
        if self.witness.trace is not None or self.witness.offer(words):
            self.witness.shorten()
            raise Stop(StopReason.DIFFERENT, "differs from the model")

    def _tried(self, violation: Violation) -> Violation:
        gateway, trace = self._gateway, violation.trace
        if not all(symbol in gateway.alphabet for symbol in trace.word):
            return violation
        violation, deviating = replayed(gateway, violation)
        if deviating is not None:
            self.witness.offer([deviating])
        return violation

    def _walk(self, rng: random.Random) -> Codes:
        rows, state, word = self._machine.transitions, self._machine.initial, []
        for _ in range(rng.randint(1, _WALK_LENGTH + len(rows))):
            defined = [code for code, target in enumerate(rows[state]) if target >= 0]
            if not defined:
                break
            word.append(rng.choice(defined))
            state = rows[state][word[-1]]
        return tuple(word)
