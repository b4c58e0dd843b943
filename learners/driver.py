"""The one loop that runs every learner."""

import random
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from querist.automata.errors import QueristError, UsageError
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, REJECT, Codes, Word, show_word
from querist.learners.base import Learner
from querist.learners.counterexamples import shorten
from querist.learners.result import Result, Round
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.errors import (
    JournalError,
    NondeterminismError,
    StaleJournalError,
    SystemFault,
    TakeBack,
)
from querist.queries.evidence import Evidence
from querist.queries.gateway import Gateway
from querist.queries.growth import Growing
from querist.queries.tree import ROOT
from querist.queries.workers.player import Hung

_ABRUPT = StopReason.INTERRUPTED, StopReason.FAULT, StopReason.MAX_SECONDS


class _Revised(Exception):
    """Unwinds a learner or a tester that was built on an answer that has since changed."""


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
        self._gateway = gateway = learner.route(gateway)
        gateway.examples = examples
        self._equivalence = equivalence
        self._on_hypothesis = on_hypothesis
        self._seed = f"learning {seed}"
        self._rng = random.Random(f"shortening {seed}")
        self._trial = Trial(gateway, random.Random(f"testing {seed}"), effort, examples)
        self._rounds: list[Round] = []
        self._testing = False  # Whether `gateway.latest` is still the learner's hypothesis.
        self._started = False  # Whether the learner has started on the answers as they now are.
        self._earlier: deque[Codes] = deque()  # Counterexamples from before a revision.

    def run(self) -> Result:
        self._gateway.inquiry.on_revision = self._on_revision
        try:
            self._gateway.spot_check()
            while True:
                with suppress(_Revised):
                    self._learn()
                    break
            self._gateway.finish()
        except Stop as stop:
            if isinstance(stop, Growing):
                self._trial.establish(pump=stop.pump)
            return self._result(stop.reason, str(stop))
        except KeyboardInterrupt:
            return self._result(StopReason.INTERRUPTED, "interrupted")
        except Hung:  # The step returned just as its time ran out.
            late = SystemFault("a step of the system took longer than step_timeout")
            return self._result(StopReason.FAULT, str(late), late)
        except StaleJournalError:
            raise
        except (SystemFault, JournalError) as fault:
            return self._result(StopReason.FAULT, str(fault), fault)
        except NondeterminismError as error:
            error.result = self._result(StopReason.FAULT, str(error), error)
            self._gateway.finish()  # These answers would mislead a run on the mended system.
            raise
        finally:
            self._started = False
        return self._result(StopReason.CONVERGED, "testing found no difference")

    def _on_revision(self) -> None:
        if self._started:
            self._started = self._testing = False
            self._trial.evidence = Evidence()
            raise _Revised

    def _learn(self) -> None:
        """Learn from the start. After a revision, the answers in the tree make that cheap."""
        learner, trial, meter = self._learner, self._trial, self._gateway.meter
        self._earlier = deque(dict.fromkeys([*trial.counterexamples, *self._earlier]))
        trial.counterexamples.clear()
        self._started = True
        learner.start(self._gateway, random.Random(self._seed))
        oracle = self._equivalence or learner.default_equivalence()
        self._gateway.ask_all([(word, 0) for word in trial.examples if word])
        while True:
            hypothesis = self._gateway.latest = learner.hypothesis()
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
        while self._earlier:
            known = gateway.refute(hypothesis, self._earlier[0])
            self._earlier.popleft()
            if known is not None:
                trial.counterexamples.append(known)
                return known

        trial.round += 1
        gateway.meter.note("equivalence")
        offered = self._consult(oracle, hypothesis)
        if offered is None:
            return None if trial.evidence.exact else gateway.audit(hypothesis)
        gateway.meter.note_answer(len(offered))
        word = gateway.refute(hypothesis, gateway.alphabet.encode(offered))
        if word is None:
            gateway.confirm(gateway.alphabet.encode(offered))  # The stored answer may be noise.
            raise UsageError(
                f"the equivalence oracle offered {show_word(offered):.200} as a counterexample, "
                "but the system agrees with the hypothesis there: do they describe one system?"
            )
        trial.counterexamples.append(shorten(gateway, hypothesis, word, self._rng))
        return trial.counterexamples[-1]

    def _consult(self, oracle: Equivalence, hypothesis: Model) -> Word | None:
        """A person who is shown a hypothesis may see that their last answer was wrong."""
        while True:
            try:
                return oracle.find_counterexample(hypothesis, self._trial)
            except TakeBack:
                self._gateway.take_back()

    def _result(
        self, reason: StopReason, message: str, error: QueristError | None = None
    ) -> Result:
        gateway, tree = self._gateway, self._gateway.tree
        tree.mend()
        model = self._best_model(reason)
        gateway.drain(patient=reason not in _ABRUPT)
        cost = gateway.meter.cost()
        evidence = replace(self._trial.evidence, instability=gateway.instability)
        if self._testing:
            _, resets, symbols = self._rounds[-1]
            evidence = replace(
                evidence, resets=cost.resets - resets, symbols=cost.symbols - symbols
            )
        guessed = self._learner.asks == "membership" and not evidence.exact
        if guessed and isinstance(model, DFA) and REJECT in tree.label and ACCEPT not in tree.label:
            note = "No accepted word was seen; if the system accepts any, give one in examples."
            evidence = replace(evidence, notes=(*evidence.notes, note))
        if isinstance(model, Machine):
            model = model.minimize()
        return Result(model, reason, message, evidence, cost, tuple(self._rounds), tree, error)

    def _best_model(self, reason: StopReason) -> Model:
        gateway, latest = self._gateway, self._gateway.latest
        # Ctrl-C, unlike a budget, can land in the middle of a learner's bookkeeping.
        if latest is not None and (self._testing or reason is StopReason.INTERRUPTED):
            return latest
        if self._started and not gateway.inquiry.revised:
            try:
                current = self._learner.hypothesis()
            except Exception:
                if reason is not StopReason.INTERRUPTED:
                    raise
            else:
                catching_up = latest is not None and self._earlier and len(current) < len(latest)
                return latest if latest is not None and catching_up else current
        if latest is not None:
            return latest
        return gateway.machine([(0,) * len(gateway.alphabet)], [gateway.labels_at(ROOT)])
