"""ALERGIA: a deterministic PFA from words that were drawn from it."""

import math
import random
from collections import Counter
from dataclasses import dataclass
from itertools import chain

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.probabilistic import PFA
from querist.automata.samples import Sample
from querist.automata.symbols import ACCEPT, Codes, Symbol, Word
from querist.learners.merging.base import SampleLearner
from querist.learners.merging.frequencies import AlergiaMerger
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.gateway import Gateway
from querist.queries.oracles import Metered

_FIRST_WORDS = 2000
_HELD_OUT = 2000
_GROWTH = 4


class Alergia(SampleLearner):
    """Within `learn` it asks positive sampling queries until more words stop helping."""

    asks = "probability"  # Only to confirm an exact teacher's counterexample.

    def __init__(
        self,
        oracle: object = None,
        *,
        alpha: float = 0.005,
        smoothing: float | None = None,
        tolerance: float = 0.01,
        max_words: int = 150_000,
    ) -> None:
        """
        Args:
            oracle: Has ``positive(rng)``. By default a known PFA's `Teacher`, or else the
                system, which is then a function from a `random.Random` to a word.
            alpha: The level of the tests that keep states apart. Larger gives more states.
            smoothing: The count that the unseen events of each state share. By default 0.5 if
                some event was seen fewer than 20 times, and otherwise 0.
            tolerance: The gain in perplexity that justifies a larger sample.
            max_words: The largest sample. Under an exact teacher, every run ends here.
        """
        super().__init__(oracle)
        if not 0 < alpha < 1:
            raise UsageError(f"alpha must lie between 0 and 1, not {alpha}")
        if smoothing is not None and not 0 <= smoothing <= 1e12:
            raise UsageError(f"smoothing must be a count of 0 or more, not {smoothing}")
        self._alpha, self._smoothing = alpha, smoothing
        self._tolerance, self._max_words = tolerance, max_words

    def infer(self, sample: Sample) -> PFA:
        """Of labelled words, only the accepted ones count."""
        if not sample.is_boolean:
            raise UsageError("alergia learns from words alone, or from the accepted ones")
        answers = sample.answers
        counts = {w: n for w, n in sample.counts.items() if not answers or answers.get(w)}
        if not counts:
            raise UsageError("alergia learns from the accepted words, and the sample has none")
        merger = AlergiaMerger(sample.alphabet, counts, self._alpha, self._smoothing)
        merger.run()
        return merger.model()

    def _draw(self) -> None:
        if self._model is None:
            self._counts: Counter[Codes] = Counter()
            self._used = 0  # The words behind the current hypothesis.
            self._refuted: Model | None = None
        if self._used >= self._max_words:
            message = f"an estimate from {self._used:,} words still differs; raise max_words"
            raise Stop(StopReason.INCONCLUSIVE, message)
        self._enlarge()
        self._used = self._counts.total()

    def _enlarge(self) -> None:
        wanted = min(self._max_words, max(_FIRST_WORDS, _GROWTH * self._used))
        for _ in range(wanted - self._counts.total()):
            self._counts[self._gateway.alphabet.encode(self._positive())] += 1

    def _positive(self) -> Word:
        if self._source is None:
            self._source = Metered(
                _SystemAsOracle(self._gateway), self._gateway.dispatcher, self._rng
            )
        return self._source.positive()

    def _merger(self) -> AlergiaMerger:
        return AlergiaMerger(self._gateway.alphabet, self._counts, self._alpha, self._smoothing)

    def agrees(self, hypothesis: Model, word: Word, answer: Symbol) -> bool:
        """The answer True says only that the word was drawn."""
        return (
            hypothesis is not self._refuted if answer is True else hypothesis.agrees(word, answer)
        )

    def default_equivalence(self) -> Equivalence:
        return _LargerSample(self)

    def challenge(self, hypothesis: PFA, trial: Trial) -> Word | None:
        """A fresh word that a larger sample predicts better, if it does so on the whole."""
        if trial.effort == math.inf:
            raise UsageError(
                "alergia compares perplexities on a fixed number of words; lower effort"
            )
        self._enlarge()
        merger = self._merger()
        merger.run(lambda states, word: trial.gateway.meter.check_time())
        rival = merger.model()
        trial.begin(f"perplexity against a model of {self._counts.total():,} words")
        words = [self._positive() for _ in trial.repeats(_HELD_OUT)]
        logs = [
            (word, hypothesis.log_probability(word), rival.log_probability(word)) for word in words
        ]
        gains = [(word, new - old) for word, old, new in logs if new > -math.inf]
        steps = len(words) + len(list(chain.from_iterable(words)))
        if sum(gain for _, gain in gains) <= steps * math.log1p(self._tolerance):
            claim = f"A larger sample gained at most {self._tolerance:.1%} in perplexity."
            trial.establish(notes=(f"The probabilities are estimates. {claim}",))
            return None
        self._refuted = hypothesis
        word, tree = min((word for word, gain in gains if gain > 0), key=len), trial.gateway.tree
        tree.label[tree.reach(tree.alphabet.encode(word))] = ACCEPT
        return word


class _SystemAsOracle:
    """The system itself as the oracle."""

    def __init__(self, gateway: Gateway) -> None:
        if (draw := gateway.dispatcher.function) is None:
            raise UsageError("alergia needs a PFA or, with one worker, a function that draws words")
        self._draw = draw

    def positive(self, rng: random.Random) -> Word:
        try:
            return tuple(self._draw(rng))
        except TypeError as cause:
            wanted = "alergia needs a function that takes a random.Random and draws a word"
            raise UsageError(f"{wanted}: {cause}") from cause


@dataclass(frozen=True)
class _LargerSample:
    learner: Alergia

    def find_counterexample(self, hypothesis: PFA, trial: Trial) -> Word | None:
        return self.learner.challenge(hypothesis, trial)
