"""Testing on the words that a budgeted learner cares most about."""

from collections.abc import Iterator
from dataclasses import dataclass

from querist.automata.machines.typical_words import depth_of, fresh_words
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.queries.equivalence.base import (
    Outcomes,
    Tester,
    Trial,
    machine_under_test,
    require_count,
)


@dataclass(frozen=True)
class TypicalWords(Tester):
    """Each input by itself, then new random words a little longer than the hypothesis is deep."""

    tests: int = 200

    method = "short random words"

    def __post_init__(self) -> None:
        require_count("tests", self.tests, 1)

    def search(self, hypothesis: Model, trial: Trial) -> Outcomes:
        # One at a time: workers would run ahead, and spend a tight budget on words not needed.
        for code in range(len(trial.gateway.alphabet)):
            yield trial.gateway.refute(hypothesis, (code,))
        yield from super().search(hypothesis, trial)

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        machine = machine_under_test(hypothesis, self.method)
        inputs, tree, drawn = len(machine.alphabet), trial.gateway.tree, set[Codes]()
        # `effort` is left to the tester that follows, which an endless series would never reach.
        words = fresh_words(
            trial.dice(), inputs, depth_of(machine), lambda word: word in drawn or tree.known(word)
        )
        for _, word in zip(range(self.tests), words):
            drawn.add(word)
            yield word
