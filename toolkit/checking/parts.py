"""`check` for a product: each part on its own inputs, and then the parts interleaved."""

import random
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace

from querist.automata.analysis import Trace
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Codes, Word
from querist.checking.conformance import check_machine
from querist.checking.outcome import DIFFERS, Check
from querist.checking.replay import inputs_for, observed
from querist.checking.settings import CheckSettings
from querist.checking.suite import repetition_tests, systematic_tests
from querist.learners.base import Learner
from querist.learners.driver import Driver
from querist.learners.parts import IndependenceTests
from querist.progress import live_progress
from querist.queries.budget import Budget, Meter, Stop, StopReason
from querist.queries.equivalence import Trial
from querist.queries.errors import NondeterminismError
from querist.queries.gateway import Gateway, open_gateway

_REPEATS = 2
"""A difference is reported only if it shows this many more times."""


def check_product(model: MealyProduct, system: object, settings: CheckSettings) -> Check:
    if settings.properties or settings.equivalence is not None:  # These need a table.
        return check_machine(model.flatten(), system, settings)
    inputs = inputs_for(system, model, settings.alphabet)
    product = model.with_alphabet(inputs)
    meter = Meter(Budget(settings.max_queries, None, settings.max_seconds))
    meter.states = len(product)
    with (
        open_gateway(
            system,
            inputs,
            meter,
            outputs_on="transitions",
            workers=settings.workers,
            executor=settings.executor,
            step_timeout=settings.step_timeout,
        ) as gateway,
        live_progress(meter) if settings.progress else nullcontext(),
    ):
        run = _Run(product, gateway)
        try:
            result = Driver(run, gateway, run, effort=settings.effort, seed=settings.seed).run()
        except NondeterminismError as error:
            result = error.result
    if run.mismatch is not None:
        return Check(model, (), StopReason.DIFFERENT, DIFFERS, run.mismatch, cost=result.cost)
    evidence = result.evidence if result.converged else replace(result.evidence, methods=())
    return Check(model, (), result.stop_reason, result.message, None, False, evidence, result.cost)


class _Run(Learner):
    """A learner that never changes its hypothesis, and the oracle that tests it."""

    def __init__(self, product: MealyProduct, gateway: Gateway) -> None:
        self._product, self._gateway = product, gateway
        for output in product.values:  # The tree is new, so its labels become the product's.
            gateway.tree.outputs.code(output)
        self.mismatch: Trace | None = None

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self.mismatch = None

    def hypothesis(self) -> MealyProduct:
        return self._product

    def refine(self, counterexample: Codes) -> None:
        word: Codes | None = counterexample
        product, gateway = self._product, self._gateway
        while word is not None:
            if self.mismatch is None:  # Late replies, given to the wrong inputs, are no difference.
                gateway.sample(word, listen=True)
            for _ in range(_REPEATS):
                gateway.confirm(word)
            symbols, live = product.alphabet.decode(word), observed(gateway, word, each_step=True)
            self.mismatch = Trace.of(symbols, {"model": product.run(symbols), "system": live})
            word = gateway.test(product, self._cuts(word))
        raise Stop(StopReason.DIFFERENT, DIFFERS)

    def _cuts(self, word: Codes) -> Iterator[Codes]:
        """The word without one part's inputs, and then without one stretch."""
        owners = [self._product.holders[code] for code in word]
        for dropped in dict.fromkeys(owners):
            yield tuple([code for code, owner in zip(word, owners) if owner != dropped])
        for length in (16, 4, 2, 1):
            yield from (word[:at] + word[at + length :] for at in range(len(word) - length))

    def find_counterexample(self, product: MealyProduct, trial: Trial) -> Word | None:
        found = next((word for word in self._search(trial) if word is not None), None)
        return None if found is None else product.alphabet.decode(found)

    def _search(self, trial: Trial) -> Iterator[Codes | None]:
        product, gateway = self._product, self._gateway
        trial.begin("every transition of each part and its target, repeated inputs")
        for part in product.parts:
            own: Iterable[Codes] = systematic_tests(part, stepwise=True)
            own = [*own, *repetition_tests(part, trial.effort)]
            yield gateway.test(
                product, (product.alphabet.encode(part.alphabet.decode(w)) for w in own)
            )
        if len(product.parts) > 1:
            tests = IndependenceTests(product, trial.dice(), trial.effort)
            yield from tests.run(gateway, trial, trial.effort)
