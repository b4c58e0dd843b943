"""Balls of strings from edit corrections (Becerra-Bonache, de la Higuera, Janodet, Tantini, 2008).

A word far longer than any in the ball, and with every short word as a subsequence, is corrected to
one of the ball's longest words: the centre with `radius` symbols inserted. A word of that length is
in the ball just if the centre is a subsequence of it, and that tells which symbols to take out.
Neither step depends on which of the nearest words the teacher picks.
"""

import random
from collections.abc import Iterator

from querist.automata.balls import Ball, edit_distance
from querist.automata.model import Model
from querist.automata.symbols import Codes, Symbol, Word, show_word
from querist.learners.base import Learner
from querist.learners.corrections.answers import read_correction
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Equivalence, Tester, Trial
from querist.queries.equivalence.base import random_word
from querist.queries.errors import SystemFault
from querist.queries.gateway import Gateway
from querist.queries.oracles import Teacher
from querist.queries.oracles.languages import language_of

MAX_LENGTH = 2000
"""Of the longest word in a ball: the centre's length plus the radius."""


class BallLearner(Learner):
    """The system returns any word of the ball at the least edit distance from the given one."""

    asks = "edit correction"
    shape = "words"
    answers_are_words = True

    def teacher(self, target: Model) -> object:
        return (target if isinstance(target, Ball) else Teacher(language_of(target))).nearest

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self._centre: Codes = ()
        self._radius = 0
        self._centre = self._longest_word()
        if len(gateway.alphabet) == 1:
            self._take_middle()
        else:
            self._extract_centre()
        gateway.meter.admit_states(len(self._ball()))

    def refine(self, counterexample: Codes) -> None:
        word = show_word(self._gateway.alphabet.decode(counterexample))
        raise SystemFault(f"the language is not a ball: none fits the corrections and {word:.200}")

    def hypothesis(self) -> Ball:
        ball, limit = self._ball(), self._gateway.meter.budget.max_states
        return ball if limit is None or len(ball) <= limit else Ball(ball.alphabet, (), 0)

    def _ball(self) -> Ball:
        alphabet = self._gateway.alphabet
        return Ball(alphabet, alphabet.decode(self._centre), self._radius)

    def default_equivalence(self) -> Equivalence:
        return _NearTheBorder()

    def _longest_word(self) -> Codes:
        every_input, repeats = tuple(range(len(self._gateway.alphabet))), 8
        while True:
            word = self._correct(every_input * repeats)
            # The triangle inequality then leaves the centre no longer than `repeats`.
            if 2 * len(word) < repeats:
                return word
            if len(word) > MAX_LENGTH:
                message = f"the language has words longer than the limit of {MAX_LENGTH:,} symbols"
                raise Stop(StopReason.GROWING, message)
            repeats = max(2 * repeats, 2 * len(word) + 1)

    def _extract_centre(self) -> None:
        """Drop each symbol in turn, if the centre is a subsequence of what remains.

        Padding in front restores the length. It can only help a centre that starts with its symbol,
        so of two paddings one is sure to be useless.
        """
        paddings = [0, 1]
        for position in reversed(range(len(self._centre))):
            shorter = self._centre[:position] + self._centre[position + 1 :]
            for code in paddings:
                word = (code,) * (self._radius + 1) + shorter
                if self._correct(word) != word:
                    break
            else:
                self._centre, self._radius = shorter, self._radius + 1

    def _take_middle(self) -> None:
        """Over one symbol, a ball is a range of lengths."""
        least, most = len(self._correct(())), len(self._centre)
        self._radius = (most - least) // 2 if least else most
        self._centre = self._centre[self._radius :]

    def _correct(self, word: Codes) -> Codes:
        tree = self._gateway.tree
        label = tree.label[self._gateway.ask(word)]
        corrected = read_correction(tree.alphabet, word, tree.outputs.values[label])
        if corrected is None:
            raise SystemFault("the language is not a ball: it is empty")
        return corrected

    def agrees(self, ball: Ball, word: Word, answer: Symbol) -> bool:
        codes = ball.alphabet.encode(word)
        corrected = read_correction(ball.alphabet, codes, answer)
        return (
            corrected is not None
            and ball.accepts(ball.alphabet.decode(corrected))
            and ball.distance(word) == edit_distance(codes, corrected)
        )


class _NearTheBorder(Tester):
    method = "edits of the centre"

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        assert isinstance(hypothesis, Ball)
        rng, inputs = trial.rng, len(hypothesis.alphabet)
        centre = hypothesis.alphabet.encode(hypothesis.centre)
        for test in trial.repeats(200):
            word = list(centre if test % 4 else random_word(rng, inputs, 0, len(centre) + 1))
            for _ in range(rng.randint(0, 2 * hypothesis.radius + 2) if inputs else 0):
                position = rng.randint(0, len(word))
                removed, added = rng.choice([(0, 1), (1, 0), (1, 1)])
                word[position : position + removed] = [rng.randrange(inputs)] * added
            yield tuple(word)
