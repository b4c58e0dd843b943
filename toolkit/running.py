"""One run of `learn`: from a system and settings to a dispatcher, a gateway and the driver."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Symbol
from querist.checking.observer import PropertyObserver
from querist.learners.base import BaseLearner
from querist.learners.driver import Driver
from querist.learners.registry import name_of
from querist.learners.result import Result
from querist.learners.settings import Settings
from querist.progress import learning_status, live_status
from querist.queries.budget import Meter, StopReason
from querist.queries.dispatch import open_dispatcher
from querist.queries.equivalence import Equivalence, ExactEquivalence
from querist.queries.errors import LateReply, NondeterminismError
from querist.queries.gateway import AnswersEveryStep, Gateway, GatewaySetup
from querist.queries.gateway.opening import takes_text
from querist.queries.growth import GrowthWatch
from querist.queries.systems.source import Source


def run(
    system: object, alphabet: Iterable[Symbol] | None, learner: BaseLearner[Any], settings: Settings
) -> Result[Any]:
    known = isinstance(system, Model)
    source = Source.of(learner.teacher(system) if isinstance(system, Model) else system)
    alphabet = Source.of(system).setting("alphabet") if alphabet is None else alphabet
    if alphabet is None:
        raise UsageError("no alphabet was given, and the system has no `alphabet` of its own")
    oracle = settings.equivalence
    if oracle is None and isinstance(system, Equivalence) and not isinstance(system, type):
        oracle = system
    exact, inputs, resume = (
        isinstance(oracle, ExactEquivalence),
        Alphabet(alphabet),
        settings.resume,
    )
    tested = learner.asks == "membership" and not (exact or oracle is system)
    examples = tuple(map(inputs.encode, settings.examples))
    unbounded = settings.max_states is None and not exact
    setup = GatewaySetup(
        inputs,
        settings.labels_edges(source),
        takes_text(source, alphabet),
        examples,
        settings.hints,
        GrowthWatch(inputs, max(1.0, settings.effort), examples) if unbounded else None,
        known=resume and resume.observations,
        doubted=resume is not None and _ended_in_diagnosis(resume),
        fallible=tested and not known,
    )
    meter = Meter(settings.budget, learner.asks)
    checker = PropertyObserver(settings.properties, inputs, settings.stop_at_violation)
    if settings.properties:
        observers = [*settings.observers, checker.observe]
        settings = replace(settings, observers=observers, on_reply=checker.hear)

    def drive(source: Source, setup: GatewaySetup) -> Result[Any]:
        _check_shape(learner, source, setup)
        with open_dispatcher(source, meter, settings) as dispatcher:
            gateway = learner.open(dispatcher, setup)
            if not (isinstance(gateway, Gateway) or exact or oracle is None):
                raise UsageError(f"{name_of(learner)} takes its own tester, or an exact teacher")
            if settings.properties and not (
                isinstance(gateway, Gateway) and learner.asks == "membership"
            ):
                raise UsageError(f"{name_of(learner)} takes no properties; learn, and then check")
            driver = Driver(
                learner,
                gateway,
                oracle,
                effort=settings.effort,
                seed=settings.seed,
                on_hypothesis=settings.on_hypothesis,
                observers=settings.observers,
                must_vary=tested,
                earlier=resume,
            )
            shown = settings.progress
            try:
                with live_status(learning_status(driver)) if shown else nullcontext():
                    return checker.concluded(driver.run())
            except NondeterminismError as error:
                error.result = checker.concluded(error.result)
                raise
            except AnswersEveryStep:
                gateway.drain(patient=True)
                if dispatcher.log is not None:
                    dispatcher.log.restore()
                raise

    try:
        return drive(source, setup)
    except AnswersEveryStep:
        stepwise = resume is not None and getattr(resume.model, "labels_edges", False)
        setup = replace(setup, labels_edges=True, known=setup.known if stepwise else None)
        settings = replace(settings, outputs_on="transitions")
        return drive(replace(source, shape="traces"), setup)


def _check_shape(learner: BaseLearner[Any], source: Source, setup: GatewaySetup) -> None:
    if learner.shape == "words" and (source.stepwise or setup.labels_edges):
        raise UsageError(
            f"{name_of(learner)} asks {learner.asks} queries, which need a function of a whole "
            "word, not a system that answers step by step"
        )
    if learner.shape == "steps" and source.shape != "steps":
        raise UsageError(f"{name_of(learner)} needs a system that has reset() and step(symbol)")


def _ended_in_diagnosis(result: Result[Any]) -> bool:
    one_answer = result.stop_reason is StopReason.ONE_ANSWER
    return one_answer or isinstance(result.error, NondeterminismError | LateReply)
