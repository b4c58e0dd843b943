"""One run of `learn`: from a system and settings to a dispatcher, a gateway and the driver."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Symbol
from querist.automata.text import TEXT, CharacterClasses
from querist.learners.base import BaseLearner, Learner
from querist.learners.driver import Driver
from querist.learners.hints import with_hints
from querist.learners.registry import name_of
from querist.learners.result import Result
from querist.learners.settings import Settings
from querist.progress import learning_status, live_status
from querist.queries.budget import Meter, StopReason
from querist.queries.dispatch import open_dispatcher
from querist.queries.equivalence import Equivalence, ExactEquivalence
from querist.queries.errors import LateReply, NondeterminismError
from querist.queries.gateway import AnswersEveryStep, GatewaySetup
from querist.queries.gateway.opening import takes_text
from querist.queries.growth import GrowthWatch
from querist.queries.systems.keywords import keywords_of
from querist.queries.systems.source import Source


def run(
    system: object, alphabet: Iterable[Symbol] | None, learner: BaseLearner[Any], settings: Settings
) -> Result[Any]:
    alphabet = Source.of(system).setting("alphabet") if alphabet is None else alphabet
    if alphabet is None:
        raise UsageError("no alphabet was given, and the system has no `alphabet` of its own")
    alphabet = TEXT if isinstance(alphabet, CharacterClasses) else alphabet
    alphabet = alphabet if isinstance(alphabet, str) else Alphabet(alphabet)
    if not settings.properties:
        return _Run(system, alphabet, learner, settings).result()

    from querist.checking.observer import PropertyObserver

    if not (isinstance(learner, Learner) and learner.asks == "membership"):
        raise UsageError(f"{name_of(learner)} takes no properties; learn, and then check")
    checker = PropertyObserver(settings.properties, Alphabet(alphabet), settings.stop_at_violation)
    observers = [*settings.observers, checker.observe]
    settings = replace(settings, observers=observers, listeners=[*settings.listeners, checker.hear])
    try:
        return checker.concluded(_Run(system, alphabet, learner, settings).result())
    except NondeterminismError as error:
        error.result = checker.concluded(error.result)
        raise


class _Run:
    def __init__(
        self,
        system: object,
        alphabet: str | Alphabet,
        learner: BaseLearner[Any],
        settings: Settings,
    ) -> None:
        self._learner, self._settings = learner, settings
        self._meter = Meter(settings.budget, learner.asks)
        self._source = Source.of(learner.teacher(system) if isinstance(system, Model) else system)
        self._oracle = settings.equivalence
        if (
            self._oracle is None
            and isinstance(system, Equivalence)
            and not isinstance(system, type)
        ):
            self._oracle = system
        exact = isinstance(self._oracle, ExactEquivalence)
        if not (isinstance(learner, Learner) or exact or self._oracle is None):
            raise UsageError(f"{name_of(learner)} takes its own tester, or an exact teacher")
        self._tested = learner.asks == "membership" and not (exact or self._oracle is system)

        inputs, resume, hints = Alphabet(alphabet), settings.resume, settings.hints
        examples = tuple(map(inputs.encode, settings.examples))
        fallible = self._tested and not isinstance(system, Model)
        text = takes_text(self._source, alphabet)
        wanted = learner.reads_keywords or self._oracle is not None
        if wanted and text and fallible and not hasattr(system, "spawn"):  # A connector's is ours.
            hints = hints._replace(keywords=(*hints.keywords, *keywords_of(system)))
        growth = GrowthWatch(inputs, max(1.0, settings.effort), examples)
        self._setup = GatewaySetup(
            inputs,
            settings.labels_edges(self._source),
            text,
            examples,
            hints,
            growth if settings.max_states is None and not exact else None,
            known=resume and resume.observations,
            earlier=None if resume is None else resume.model,
            doubted=resume is not None and _ended_in_diagnosis(resume),
            fallible=fallible,
            divisible=self._oracle is None and not settings.observers,
        )

    def result(self) -> Result[Any]:
        try:
            return self._drive()
        except AnswersEveryStep:
            resume = self._settings.resume
            stepwise = resume is not None and getattr(resume.model, "labels_edges", False)
            known = self._setup.known if stepwise else None
            self._setup = replace(self._setup, labels_edges=True, known=known)
            self._settings = replace(self._settings, outputs_on="transitions")
            self._source = replace(self._source, shape="traces")
            return self._drive()

    def _drive(self) -> Result[Any]:
        settings = self._settings
        self._check_shape()
        with open_dispatcher(self._source, self._meter, settings) as dispatcher:
            gateway = self._learner.open(dispatcher, self._setup)
            driver = Driver(
                self._learner,
                gateway,
                self._oracle,
                effort=settings.effort,
                seed=settings.seed,
                on_hypothesis=settings.on_hypothesis,
                observers=settings.observers,
                must_vary=self._tested,
                earlier=settings.resume,
            )
            try:
                with live_status(learning_status(driver)) if settings.progress else nullcontext():
                    return with_hints(driver.run(), settings.hints)
            except AnswersEveryStep:
                gateway.drain(patient=True)
                if dispatcher.log is not None:
                    dispatcher.log.restore()
                raise

    def _check_shape(self) -> None:
        learner, name = self._learner, name_of(self._learner)
        if learner.shape == "words" and (self._source.stepwise or self._setup.labels_edges):
            raise UsageError(
                f"{name} asks {learner.asks} queries, which need a function of a whole word, "
                "not a system that answers step by step"
            )
        if learner.shape == "steps" and self._source.shape != "steps":
            raise UsageError(f"{name} needs a system that has reset() and step(symbol)")


def _ended_in_diagnosis(result: Result[Any]) -> bool:
    one_answer = result.stop_reason is StopReason.ONE_ANSWER
    return one_answer or isinstance(result.error, NondeterminismError | LateReply)
