"""`check`: a run of the ordinary driver, in which the saved model is the only hypothesis.

Budgets, faults, noise and workers are therefore handled just as they are in learning.
"""

import random
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from querist.automata.analysis import Violation
from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Codes, Word
from querist.checking.follow_up import Watches
from querist.checking.outcome import DIFFERS, Check, Verdict
from querist.checking.replay import (
    answers_every_step,
    giving_traces,
    inputs_for,
    replayed,
    untested_inputs,
)
from querist.checking.settings import CheckSettings
from querist.checking.suite import Tested, repetition_tests, specification, systematic_tests
from querist.checking.witness import Witness
from querist.learners.base import Learner
from querist.learners.driver import Driver
from querist.learners.parts import IndependenceTests
from querist.learners.result import Result
from querist.queries.budget import Meter, Stop, StopReason
from querist.queries.equivalence import Trial
from querist.queries.equivalence.default.generators import Generators
from querist.queries.errors import NondeterminismError
from querist.queries.evidence import Evidence
from querist.queries.gateway import AnswersEveryStep, Gateway, open_gateway

_STEP_TESTS, _WORD_TESTS = (30, 0.33), (130, 1.5)
"""Random tests at effort 1, by steps and of a function: a constant, and so many a transition."""
_WALK_LENGTH = 20


def check_machine(model: Tested, system: object, settings: CheckSettings) -> Check:
    if isinstance(model, MealyProduct) and (settings.properties or settings.equivalence):
        model = model.flatten()  # These need a table.
    machine = _specified(model)
    verdicts = [Verdict.on_model(rule, model) for rule in settings.properties]
    if system is None:
        return Check(model, tuple(verdicts))
    inputs = inputs_for(system, machine, settings.alphabet)
    machine = _specified(machine.with_alphabet(inputs))
    if settings.equivalence and isinstance(machine, Machine) and not machine.is_complete:
        raise UsageError("a partial model can only be checked with the default tests")
    if isinstance(system, Tested) and system.labels_edges != machine.labels_edges:
        raise UsageError(f"a {type(system).__name__} cannot follow a {type(model).__name__}")
    if hasattr(system, "expect_steps"):
        parts = machine.parts if isinstance(machine, MealyProduct) else [machine]
        steps = {
            (x, m.values[n]) for m in parts for row in m.labels for x, n in zip(m.alphabet, row)
        }
        system.expect_steps(steps)
    outputs_on = "transitions" if machine.labels_edges else "states"

    def test(system: object, meter: Meter) -> Check:
        watches = Watches(model, machine, settings)
        options = {**settings.dispatch, "outputs_on": outputs_on, "listeners": [watches.hear]}
        with open_gateway(system, inputs, meter, **options) as gateway:
            run = _Run(machine, gateway, verdicts, settings)
            outcome, last = run.outcome(model)
            return replace(watches.conclude(outcome, last, gateway, run.suite), cost=meter.cost())

    with settings.metered(machine) as meter:
        try:
            outcome = test(system, meter)
        except AnswersEveryStep:
            if not machine.labels_edges:
                raise UsageError(
                    "the system gives an output for each input, as a Mealy machine does"
                ) from None
            outcome = test(giving_traces(system), meter)
    return outcome.with_notes(*untested_inputs(model, system, machine.alphabet))


def _specified(model: Tested) -> Tested:
    return model if isinstance(model, MealyProduct) else specification(model)


class _Run(Learner):
    """A learner that never changes its hypothesis, and the oracle that tests it."""

    def __init__(
        self, machine: Tested, gateway: Gateway, verdicts: list[Verdict], settings: CheckSettings
    ) -> None:
        if isinstance(machine, Machine):
            machine = gateway.recoded(machine)
        else:
            for output in machine.values:  # The tree is new, so its labels become the product's.
                gateway.tree.outputs.code(output)
        self._machine, self._gateway = machine, gateway
        self._verdicts, self._settings = verdicts, settings
        self.suite = systematic_tests(machine, gateway.stepwise)
        self._witness = Witness(self._machine, gateway, self.suite)
        self._completed: tuple[str, ...] = ()

    def outcome(self, model: Tested) -> tuple[Check, Result[Any]]:
        """Run the tests. Also give the result of the last run of a driver."""
        settings, witness = self._settings, self._witness
        driver = Driver(self, self._gateway, self, effort=settings.effort, seed=settings.seed)
        try:
            result = driver.run()
        except NondeterminismError as error:
            # Answers that were thrown out must not count as having shown no difference.
            result, self._completed = replace(error.result, evidence=Evidence()), ()
        reason, message, evidence = result.stop_reason, result.message, result.evidence
        if reason is StopReason.DIFFERENT and not witness.shortest:
            result = witness.shorten_by_learning(settings.seed) or result
        elif reason is not StopReason.DIFFERENT and witness.trace is not None:
            reason = StopReason.DIFFERENT
            message = f"{DIFFERS}; the search for a shorter trace ended: {message}"
        if reason is not StopReason.CONVERGED:
            evidence = replace(evidence, methods=self._completed)
        found = witness.trace, witness.shortest
        return Check(model, tuple(self._verdicts), reason, message, *found, evidence), result

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._completed = ()
        if gateway.labels_edges and answers_every_step(gateway):
            raise AnswersEveryStep

    def hypothesis(self) -> Tested:
        return self._machine

    def refine(self, counterexample: Codes) -> None:
        self._pursue([counterexample])

    def find_counterexample(self, hypothesis: Tested, trial: Trial) -> Word | None:
        for index, verdict in enumerate(self._verdicts):
            violations = tuple(map(self._tried, verdict.violations))
            self._verdicts[index] = replace(verdict, violations=violations)
        whose = " of each part" * isinstance(hypothesis, MealyProduct)
        self._pass(trial, f"every transition{whose} and its target", self.suite)
        if isinstance(hypothesis, Machine) and hypothesis.is_complete:
            trial.passed_up_to(0)
        if self._settings.equivalence is not None:
            return self._settings.equivalence.find_counterexample(hypothesis, trial)
        if repetitions := repetition_tests(hypothesis, trial.effort):
            self._pass(trial, "repeated inputs", repetitions)
        if isinstance(hypothesis, Machine):
            self._test_at_random(hypothesis, trial)
        elif len(hypothesis.parts) > 1:
            tests = IndependenceTests(hypothesis, trial.dice(), trial.effort)
            self._pursue(filter(None, tests.run(self._gateway, trial, trial.effort)))
        return None

    def _test_at_random(self, machine: Machine, trial: Trial) -> None:
        least, each = _STEP_TESTS if self._gateway.stepwise else _WORD_TESTS
        count = trial.repeats(least + each * len(machine) * len(machine.alphabet))
        if not machine.is_complete:
            walks = (_walk(machine, trial.rng) for _ in count)
            self._pass(trial, "random walks within the model", walks)
        elif machine.alphabet:
            tests = Generators(machine, trial).tests()
            self._pass(trial, "directed random tests", (next(tests) for _ in count))

    def _pass(self, trial: Trial, method: str, words: Iterable[Codes]) -> None:
        self._pursue(words)
        trial.begin(method)
        self._completed = trial.evidence.methods

    def _pursue(self, words: Iterable[Codes]) -> None:
        """End the run if one of `words` shows a difference, or one was found before a revision."""
        if self._witness.trace is not None or self._witness.offer(words):
            self._witness.shorten()
            raise Stop(StopReason.DIFFERENT, DIFFERS)

    def _tried(self, violation: Violation) -> Violation:
        if not all(symbol in self._gateway.alphabet for symbol in violation.trace.word):
            return violation
        violation, deviating = replayed(self._gateway, violation)
        if deviating is not None:
            self._witness.offer([deviating])
        return violation


def _walk(machine: Machine, rng: random.Random) -> Codes:
    rows, state, word = machine.transitions, machine.initial, []
    for _ in range(rng.randint(1, _WALK_LENGTH + len(rows))):
        defined = [code for code, target in enumerate(rows[state]) if target >= 0]
        if not defined:
            break
        word.append(rng.choice(defined))
        state = rows[state][word[-1]]
    return tuple(word)
