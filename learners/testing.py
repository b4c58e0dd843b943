"""How the driver gets a counterexample out of a tester."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, TypeAlias

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, Codes, Word, show, show_word
from querist.learners.base import BaseLearner
from querist.learners.counterexamples import shorten
from querist.learners.hints import guide_for
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.errors import TakeBack
from querist.queries.gateway import Gateway

Observer: TypeAlias = Callable[[Any, Gateway], Codes | None]
"""Is shown each hypothesis first. It may ask, give a counterexample, or raise `Stop`."""


class Testing:
    """Passes on whatever the tester finds, for a store that cannot look a word up."""

    catching_up = False
    """Whether the learner has started afresh, and not yet seen all its old counterexamples."""
    revised = False
    """Whether the learner rests on answers that have since changed."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def prepare(self) -> None:
        """Called once, before the learner starts."""

    def restartable(self) -> AbstractContextManager[None]:
        """Within this, `Revised` says that the learner has to start again."""
        return nullcontext()

    def begin(self) -> None:
        """Called each time that the learner has started."""

    def counterexample(self, hypothesis: Model, oracle: Equivalence) -> Any:
        """None if the hypothesis has passed."""
        self._trial.round += 1
        self._trial.gateway.meter.note("equivalence")
        return oracle.find_counterexample(hypothesis, self._trial)


class WordTesting(Testing):
    """Tries known words first, checks the tester's word on the system, and audits the end."""

    def __init__(
        self,
        trial: Trial,
        learner: BaseLearner[Any],
        rng: random.Random,
        observers: Sequence[Observer],
        must_vary: bool,
    ) -> None:
        super().__init__(trial)
        self._gateway, self._learner, self._rng = trial.gateway, learner, rng
        self._observers, self._must_vary = observers, must_vary
        self._earlier: deque[Codes] = deque()  # Counterexamples from before a revision.

    @property
    def catching_up(self) -> bool:  # type: ignore[override]
        return bool(self._earlier)

    @property
    def revised(self) -> bool:  # type: ignore[override]
        return self._gateway.fetcher.revised

    def prepare(self) -> None:
        self._gateway.auditor.at_start()

    def restartable(self) -> AbstractContextManager[None]:
        found = self._trial.counterexamples
        self._earlier = deque(dict.fromkeys([*found, *self._earlier]))
        found.clear()
        return self._gateway.fetcher.restartable()

    def begin(self) -> None:
        self._gateway.ask_all([(word, 0) for word in self._trial.examples if word])

    def counterexample(self, hypothesis: Model, oracle: Equivalence) -> Codes | None:
        gateway, trial = self._gateway, self._trial
        known = gateway.test(hypothesis, [*trial.counterexamples[-1:], *trial.examples])
        if known is not None:
            return self._shortened(hypothesis, known)
        while known is None and self._earlier:
            known = gateway.refute(hypothesis, self._earlier[0])
            self._earlier.popleft()
        for observer in self._observers:
            known = observer(hypothesis, gateway) if known is None else known
        guide = guide_for(gateway)
        known = guide.counterexample(hypothesis, gateway) if known is None else known
        if known is None and (offered := self._offered(hypothesis, oracle)) is not None:
            known = self._shortened(hypothesis, self._checked(hypothesis, offered))
        elif known is None and not trial.evidence.exact:
            known = guide.last_counterexample(hypothesis, gateway)
            known = gateway.audit(hypothesis) if known is None else known
            if known is None and self._must_vary:
                self._require_two_answers()
        if known is not None:
            trial.counterexamples.append(known)
        return known

    def _shortened(self, hypothesis: Model, word: Codes) -> Codes:
        if getattr(self._learner.acting, "shortens_counterexamples", False):
            return word
        return shorten(self._gateway, hypothesis, word, self._rng)

    def _offered(self, hypothesis: Model, oracle: Equivalence) -> Word | None:
        """A person who is shown a hypothesis may see that their last answer was wrong."""
        while True:
            with suppress(TakeBack):
                word: Word | None = super().counterexample(hypothesis, oracle)
                return word
            self._gateway.fetcher.take_back()

    def _checked(self, hypothesis: Model, offered: Word) -> Codes:
        gateway, codes = self._gateway, self._gateway.alphabet.encode(offered)
        gateway.meter.note_answer(len(offered))
        word = gateway.refute(hypothesis, codes)
        if word is None:
            gateway.confirm(codes)  # The stored answer may be noise.
            raise UsageError(
                f"the equivalence oracle offered {show_word(offered):.200} as a counterexample, "
                "but the system agrees with the hypothesis there: do they describe one system?"
            )
        return word

    def _require_two_answers(self) -> None:
        gateway, tree = self._gateway, self._gateway.tree
        labels = set(filter(None, tree.label))
        if len(labels) != 1 or not len(gateway.alphabet):
            return
        [label] = labels
        if label <= ACCEPT:
            other = "rejects" if label == ACCEPT else "accepts"
            cause = f"if it {other} any word, give one in examples"
        elif gateway.stepwise:
            cause = "it may be down or refuse these inputs, or its reset may not bring it back"
        else:
            cause = "it may be down or failing; else give a word with another answer in examples"
        cause = getattr(gateway.dispatcher.function, "trouble", None) or cause
        gateway.dispatcher.doubt_journal()
        answer = show(tree.outputs.values[label])
        raise Stop(StopReason.ONE_ANSWER, f"the system's only answer was {answer:.120}; {cause}")
