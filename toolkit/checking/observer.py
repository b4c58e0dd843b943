"""Checking properties while learning (black-box checking: Peled, Vardi and Yannakakis, 1999).

Each hypothesis's shortest violation is tried on the system. Either the system confirms it, long
before the model is finished, or it is a counterexample that cost one query.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from querist.automata.analysis import Property, Verdict, Violation
from querist.automata.analysis.product import Product
from querist.automata.analysis.properties import complete_machine
from querist.automata.analysis.traces import outputs_of
from querist.automata.analysis.verdicts import violations_text
from querist.automata.errors import LimitError, UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Codes, Symbol, identity
from querist.checking.intermittent import ViolationWatch, storable
from querist.checking.replay import answers_every_step, replayed
from querist.learners.result import Result
from querist.queries.budget import Stop, StopReason
from querist.queries.errors import LateReply
from querist.queries.gateway import AnswersEveryStep, Gateway

_log = logging.getLogger("querist")

M = TypeVar("M", bound=Model)


class PropertyObserver:
    """Give `observe` to the driver as an observer, and `hear` to the dispatcher as a listener."""

    def __init__(self, properties: Iterable[Property], alphabet: Alphabet, stop: bool) -> None:
        """With `stop`, the first violation by the system ends the run."""
        self._watches = [ViolationWatch(rule, alphabet) for rule in properties]
        self._stop = stop
        self._latest: Machine | None = None
        self._found: dict[Property, Violation] = {}
        self._refused: dict[Property, str] = {}
        self._corrections = 0

    def hear(self, word: Iterable[Symbol], outputs: Sequence[Symbol]) -> None:
        for watch in self._watches:
            if watch.rule not in self._found and storable(outputs):
                watch.hear(tuple(word), outputs, self._latest)

    def observe(self, hypothesis: Model, gateway: Gateway) -> Codes | None:
        if self._latest is None and answers_every_step(gateway):
            raise AnswersEveryStep
        if self._latest is None and gateway.dispatcher.shape == "traces":
            self._forget()  # Before the run began again, whole lists were taken for outputs.
        self._latest = machine = complete_machine(hypothesis)
        if self._corrections != gateway.corrections:
            self._corrections = gateway.corrections
            self._forget()
        for watch in self._watches:
            rule, found = watch.rule, self._found.get(watch.rule)
            if found is not None and found.trace.loop and not _reproduces(machine, found):
                del self._found[
                    rule
                ]  # The system leaves the loop after more turns than were tried.
            settled = rule in self._found or rule in self._refused
            if not settled and (deviating := self._search(watch, machine, gateway)) is not None:
                return gateway.refute(hypothesis, deviating)
        return None

    def _forget(self) -> None:
        """What was heard is void if replies have been given to the wrong inputs."""
        self._found.clear()
        for watch in self._watches:
            watch.forget()

    def _search(self, watch: ViolationWatch, machine: Machine, gateway: Gateway) -> Codes | None:
        """Report a violation by the system, or give the word on which it did not follow one."""
        try:
            runs = Product(machine, watch.monitor).violations(1)
        except LimitError as error:  # The model is still worth learning.
            self._refused[watch.rule] = str(error)
            return None
        for run in runs:
            violation, deviating = replayed(gateway, Violation.of(machine, run))
            if deviating is not None:
                return deviating
            if run.loop:
                self._report(watch.rule, replace(violation, state=None))
                return None
            watch.hear(violation.trace.word, outputs_of(machine, violation.trace.word), machine)
        watch.measure(gateway, machine)
        if watch.violation is not None:
            self._report(watch.rule, watch.violation)
        return None

    def _report(self, rule: Property, violation: Violation) -> None:
        self._found[rule] = violation
        if self._stop:
            raise Stop(StopReason.DIFFERENT, f"the system violates {rule}")
        _log.warning("%s", *violations_text([Verdict(rule, (violation,))]))

    def concluded(self, result: Result[M]) -> Result[M]:
        """The result with a verdict on each property. This asks nothing and raises nothing."""
        if isinstance(result.error, LateReply):
            self._forget()
        verdicts = (self._verdict(watch, result.model, result.converged) for watch in self._watches)
        return replace(result, verdicts=tuple(verdicts))

    def _verdict(self, watch: ViolationWatch, model: Model, converged: bool) -> Verdict:
        rule = watch.rule
        if (found := self._found.get(rule) or watch.violation) is not None:
            return Verdict(rule, (found,))
        if rule in self._refused or not converged:
            return Verdict(rule, (), undecided=self._refused.get(rule, "learning did not finish"))
        try:
            return Verdict.on_model(rule, model)
        except (LimitError, UsageError) as error:  # Such as an output in the wrong case.
            return Verdict(rule, (), undecided=str(error).removeprefix(f"{rule}: "))


def _reproduces(machine: Machine, lasso: Violation) -> bool:
    """After as many turns as it has states, a machine only repeats itself."""
    steps = lasso.trace.steps + lasso.trace.steps[-lasso.trace.loop :] * len(machine)
    outputs = outputs_of(machine, tuple(step.inputs[0] for step in steps))
    return all(identity(a) == identity(step.outputs[0]) for a, step in zip(outputs, steps))
