"""The only route to an oracle: it pays the meter first, and records how long each answer is."""

import random
from collections.abc import Sequence, Sized
from typing import Any

from querist.automata.errors import QueristError, UsageError
from querist.automata.machines import DFA
from querist.automata.symbols import Symbol, Word
from querist.queries.budget import Meter
from querist.queries.errors import SystemFault
from querist.queries.oracles.protocols import Example, Language

KINDS = {
    "example": "sampling",
    "positive": "positive sampling",
    "negative": "negative sampling",
    "example_from": "specific sampling",
    "text": "text presentation",
    "informed": "informed presentation",
    "member": "membership",
    "is_equivalent": "weak equivalence",
    "counterexample": "strong equivalence",
    "excess": "subset",
    "missing": "superset",
    "completion": "suffix correction",
    "nearest": "edit correction",
    "translate": "translation",
    "probability": "probability",
}
"""What `Cost.by_kind` calls the query that each method asks."""


class Metered:
    """Asks whichever queries `oracle` answers. Each may raise `Stop` or `SystemFault`."""

    def __init__(
        self, oracle: object, meter: Meter | None = None, rng: random.Random | None = None
    ) -> None:
        self._oracle = oracle
        self.meter = meter or Meter()
        self._rng = rng or random.Random(0)

    def example(self) -> Example:
        return self._example("example", self._rng)

    def positive(self) -> Word:
        return tuple(self._word("positive", self._rng))

    def negative(self) -> Word:
        return tuple(self._word("negative", self._rng))

    def example_from(self, language: Language) -> Example:
        return self._example("example_from", language, self._rng)

    def text(self, index: int) -> Word:
        return tuple(self._word("text", index))

    def informed(self, index: int) -> Example:
        return self._example("informed", index)

    def member(self, word: Word) -> bool:
        return bool(self._ask("member", word, symbols=len(word)))

    def is_equivalent(self, hypothesis: DFA) -> bool:
        return bool(self._ask("is_equivalent", hypothesis))

    def counterexample(self, hypothesis: DFA) -> Word | None:
        return _optional(self._word("counterexample", hypothesis))

    def excess(self, hypothesis: DFA) -> Word | None:
        return _optional(self._word("excess", hypothesis))

    def missing(self, hypothesis: DFA) -> Word | None:
        return _optional(self._word("missing", hypothesis))

    def completion(self, word: Word) -> Word | None:
        return _optional(self._word("completion", word, symbols=len(word)))

    def nearest(self, word: Word) -> Word | None:
        return _optional(self._word("nearest", word, symbols=len(word)))

    def translate(self, word: Word) -> Sequence[Symbol] | None:
        answer: Sequence[Symbol] | None = self._word("translate", word, symbols=len(word))
        return answer

    def probability(self, word: Word) -> float:
        return float(self._ask("probability", word, symbols=len(word)))

    def _example(self, method: str, *arguments: object) -> Example:
        word, label = self._ask(method, *arguments)
        self.meter.note_answer(len(word))
        return Example(tuple(word), label)

    def _word(self, method: str, *arguments: object, symbols: int = 0) -> Any:
        word = self._ask(method, *arguments, symbols=symbols)
        if isinstance(word, Sized):
            self.meter.note_answer(len(word))
        return word

    def _ask(self, method: str, *arguments: object, symbols: int = 0) -> Any:
        kind, answer = KINDS[method], getattr(self._oracle, method, None)
        if not callable(answer):
            name = type(self._oracle).__name__
            raise UsageError(f"a {name} answers no {kind} queries: it has no {method}()")
        self.meter.charge(symbols, kind)
        try:
            return answer(*arguments)
        except QueristError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__} on a {kind} query: {error}"
            raise SystemFault(f"the oracle raised {cause}") from error


def _optional(word: Sequence[Symbol] | None) -> Word | None:
    return None if word is None else tuple(word)
