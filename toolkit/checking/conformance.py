"""`check`: a run of the ordinary driver, in which the saved model is the only hypothesis.

Budgets, faults, noise and workers are therefore handled just as they are in learning.
"""

import random
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from typing import TypeAlias

from querist.automata.analysis import Always, Never, Property, Violation
from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Codes, Symbol, Word, identity, show
from querist.checking.outcome import Check, Verdict
from querist.checking.replay import inputs_for, observed
from querist.checking.suite import specification, systematic_tests, without_prefixes
from querist.checking.witness import Witness
from querist.learners.base import Learner
from querist.learners.driver import Driver
from querist.progress import live_progress
from querist.queries.budget import Budget, Meter, Stop, StopReason, check_effort
from querist.queries.equivalence import DefaultTester, Equivalence, Trial
from querist.queries.errors import NondeterminismError
from querist.queries.evidence import Evidence
from querist.queries.gateway import Gateway, open_gateway

Patterns: TypeAlias = str | Iterable[str]

_WALKS, _WALK_LENGTH = 300, 20


def check(
    model: Model,
    system: object = None,
    alphabet: Iterable[Symbol] | None = None,
    *,
    never: Patterns = (),
    always: Patterns = (),
    equivalence: Equivalence | None = None,
    effort: float = 1.0,
    max_queries: int | None = None,
    max_seconds: float | None = None,
    step_timeout: float | None = None,
    workers: int = 1,
    executor: Executor | str | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Check:
    """Test `system` against `model`, and check properties on the model.

    Args:
        system: Anything that `learn` takes. Without one, only the properties are checked.
        alphabet: The inputs to test with; by default all the model's. A function is called with
            strings if this is a string or, by default, if every input is one character.
        never: Patterns that no stretch of any run may match.
        always: Patterns that every run must match, or be the beginning of a match of.
        equivalence: The tester that follows the systematic tests, in place of the default one.

    The other options are those of `learn`. Each violation of a property is tried on the system.
    """
    machine = specification(model)
    rules: list[Property] = [*map(Never, _listed(never)), *map(Always, _listed(always))]
    verdicts = [
        Verdict(p, tuple(p.violations(model)), tuple(p.unseen_outputs(model))) for p in rules
    ]
    if system is None:
        if not rules:
            raise UsageError("there is nothing to check: give a system, or a property")
        return Check(model, tuple(verdicts))
    check_effort(effort)
    if equivalence is not None and not isinstance(equivalence, Equivalence):
        raise UsageError("equivalence must be an oracle, such as WpMethod(1)")
    inputs = inputs_for(system, machine, alphabet)
    machine = specification(machine.with_alphabet(inputs))
    if equivalence is not None and not machine.is_complete:
        raise UsageError("a partial model can only be checked with the default tests")
    if isinstance(system, Machine) and system.labels_edges != machine.labels_edges:
        raise UsageError(f"a {type(system).__name__} cannot follow a {type(model).__name__}")

    meter = Meter(Budget(max_queries, None, max_seconds))
    meter.states = len(machine)
    with (
        open_gateway(
            system,
            inputs,
            meter,
            outputs_on="transitions" if machine.labels_edges else "states",
            workers=workers,
            executor=executor,
            step_timeout=step_timeout,
        ) as gateway,
        live_progress(meter) if progress else nullcontext(),
    ):
        run = _Run(machine, gateway, verdicts, equivalence)
        try:
            result = Driver(run, gateway, run, effort=effort, seed=seed).run()
        except NondeterminismError as error:
            # Answers that were thrown out must not count as having shown no difference.
            result = replace(error.result, evidence=Evidence())
        witness = run.witness
        reason, message = result.stop_reason, result.message
        if reason is StopReason.REQUESTED:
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
        self._suite = systematic_tests(machine)
        if gateway.stepwise:
            self._suite = without_prefixes(self._suite)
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
        trial.begin("every transition and its target")
        self._pursue(self._suite)
        if hypothesis.is_complete:
            tester = self._tester or DefaultTester()
            return tester.find_counterexample(hypothesis, trial)
        trial.begin("random walks within the model")
        self._pursue(self._walk(trial.rng) for _ in trial.repeats(_WALKS))
        return None

    def _pursue(self, words: Iterable[Codes]) -> None:
        """End the run if one of `words` shows a difference, or one was found before a revision."""
        if self.witness.trace is not None or self.witness.offer(words):
            self.witness.shorten()
            raise Stop(StopReason.REQUESTED, "")

    def _tried(self, violation: Violation) -> Violation:
        gateway, trace = self._gateway, violation.trace
        if not all(symbol in gateway.alphabet for symbol in trace.word):
            return violation
        word = gateway.alphabet.encode(trace.word)
        live = observed(gateway, word, each_step=True)
        for length, (step, output) in enumerate(zip(trace.steps, live), 1):
            if identity(step.outputs[0]) != identity(output):
                self.witness.offer([word[:length]])
                return replace(violation, confirmed=False)
        return replace(violation, confirmed=True)

    def _walk(self, rng: random.Random) -> Codes:
        rows, state, word = self._machine.transitions, self._machine.initial, []
        for _ in range(rng.randint(1, _WALK_LENGTH + len(rows))):
            defined = [code for code, target in enumerate(rows[state]) if target >= 0]
            if not defined:
                break
            word.append(rng.choice(defined))
            state = rows[state][word[-1]]
        return tuple(word)


def _listed(patterns: Patterns) -> Iterable[str]:
    return patterns if isinstance(patterns, Iterable) and type(patterns) is not str else [patterns]
