"""The one loop that runs every learner."""

import random
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from querist.automata.errors import QueristError, UsageError
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, Codes, show_word
from querist.learners.base import Learner
from querist.learners.counterexamples import shorten
from querist.learners.result import Result, Round
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.errors import NondeterminismError, SystemFault
from querist.queries.evidence import Evidence
from querist.queries.gateway import Gateway
from querist.queries.growth import Growing


class Driver:
    """Alternates learning and testing, and turns whatever ends them into a `Result`."""

    def __init__(
        self,
        learner: Learner,
        gateway: Gateway,
        equivalence: Equivalence | None = None,
        *,
        examples: tuple[Codes, ...] = (),
        effort: float = 1.0,
        seed: int = 0,
        on_hypothesis: Callable[[Any], object] | None = None,
    ) -> None:
        self._learner = learner
        self._gateway = gateway
        self._equivalence = equivalence
        self._on_hypothesis = on_hypothesis
        self._rng = random.Random(f"learning {seed}")
        self._trial = Trial(gateway, random.Random(f"testing {seed}"), effort, examples)
        self._rounds: list[Round] = []
        self._latest: Model | None = None
        self._testing = False  # Whether `_latest` is still the learner's hypothesis.

    def run(self) -> Result:
        try:
            self._learn()
        except Stop as stop:
            if isinstance(stop, Growing):
                self._trial.establish(pump=stop.pump)
            return self._result(stop.reason, str(stop))
        except KeyboardInterrupt:
            return self._result(StopReason.INTERRUPTED, "interrupted")
        except SystemFault as fault:
            return self._result(StopReason.FAULT, str(fault), fault)
        except NondeterminismError as error:
            error.result = self._result(StopReason.FAULT, str(error), error)
            raise
        return self._result(StopReason.CONVERGED, "testing found no difference")

    def _learn(self) -> None:
        learner, trial, meter = self._learner, self._trial, self._gateway.meter
        learner.start(self._gateway, self._rng)
        oracle = self._equivalence or learner.default_equivalence()
        self._gateway.ask_all([(word, 0) for word in trial.examples if word])
        while True:
            hypothesis = self._latest = learner.hypothesis()
            self._testing = True
            self._rounds.append(Round(len(hypothesis), meter.resets, meter.symbols))
            if self._on_hypothesis is not None and self._on_hypothesis(hypothesis):
                raise Stop(StopReason.REQUESTED, "on_hypothesis asked to stop")
            meter.check_time()
            counterexample = self._counterexample(hypothesis, oracle)
            if counterexample is None:
                return
            self._testing, trial.evidence = False, Evidence()
            learner.refine(counterexample)

    def _counterexample(self, hypothesis: Model, oracle: Equivalence) -> Codes | None:
        gateway, trial = self._gateway, self._trial
        known = gateway.test(hypothesis, [*trial.counterexamples[-1:], *trial.examples])
        if known is not None:
            return shorten(gateway, hypothesis, known, self._rng)

        trial.round += 1
        gateway.meter.note("equivalence")
        offered = oracle.find_counterexample(hypothesis, trial)
        if offered is None:
            return None
        gateway.meter.note_answer(len(offered))
        word = gateway.refute(hypothesis, gateway.alphabet.encode(offered))
        if word is None:
            raise UsageError(
                f"the equivalence oracle offered {show_word(offered):.200} as a counterexample, "
                "but the system agrees with the hypothesis there: do they describe one system?"
            )
        trial.counterexamples.append(shorten(gateway, hypothesis, word, self._rng))
        return trial.counterexamples[-1]

    def _result(
        self, reason: StopReason, message: str, error: QueristError | None = None
    ) -> Result:
        model, evidence = self._best_model(reason), self._trial.evidence
        cost, tree = self._gateway.meter.cost(), self._gateway.tree
        if self._testing:
            _, resets, symbols = self._rounds[-1]
            evidence = replace(
                evidence, resets=cost.resets - resets, symbols=cost.symbols - symbols
            )
        if isinstance(model, DFA) and not evidence.exact and ACCEPT not in tree.label:
            note = "No accepted word was seen; if the system accepts any, give one in examples."
            evidence = replace(evidence, notes=(*evidence.notes, note))
        if isinstance(model, Machine):
            model = model.minimize()
        return Result(model, reason, message, evidence, cost, tuple(self._rounds), tree, error)

    def _best_model(self, reason: StopReason) -> Model:
        # Ctrl-C, unlike a budget, can land in the middle of a learner's bookkeeping.
        if self._latest is not None and (self._testing or reason is StopReason.INTERRUPTED):
            return self._latest
        return self._learner.hypothesis()
