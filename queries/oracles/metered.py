"""An oracle's queries, asked through a dispatcher: counted, limited in time, and journalled."""

import random
from collections.abc import Sequence, Sized
from typing import Any

from querist.automata.errors import QueristError, UsageError
from querist.automata.machines import DFA
from querist.automata.symbols import UNKNOWN, Symbol, Word
from querist.queries.budget import Meter
from querist.queries.dispatch import Dispatcher
from querist.queries.errors import SystemFault
from querist.queries.oracles.protocols import Example, Language
from querist.queries.outputs import frozen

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
        self,
        oracle: object,
        meter: Meter | Dispatcher | None = None,
        rng: random.Random | None = None,
    ) -> None:
        """Within a run, give the gateway's dispatcher as the `meter`."""
        self._oracle = oracle
        self._dispatcher = meter if isinstance(meter, Dispatcher) else Dispatcher(meter or Meter())
        self.meter = self._dispatcher.meter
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
        log, question = self._dispatcher.log, None
        # A query that submits a whole model is what proves a result, so it is always asked live.
        if log is not None and all(isinstance(a, int | tuple | random.Random) for a in arguments):
            # A draw is known by a seed of its own, so that a resumed run makes the same draws.
            seeds: list[Any] = [
                self._rng.getrandbits(62) if a is self._rng else a for a in arguments
            ]
            arguments = tuple(
                random.Random(s) if a is self._rng else a for a, s in zip(arguments, seeds)
            )
            question = method, *seeds
            if (stored := log.oracle_answer(question)) is not UNKNOWN:
                return stored
        try:
            given = self._dispatcher.consult(answer, *arguments, kind=kind, symbols=symbols)
        except SystemFault as fault:
            error = fault.__cause__
            if isinstance(error, QueristError):
                raise error from error.__cause__
            what = f"raised {type(error).__name__}" if isinstance(error, Exception) else "hung"
            raise SystemFault(f"the oracle {what} on a {kind} query: {error}") from error
        if log is not None and question is not None:
            labelled = method in ("example", "example_from", "informed")
            log.write_oracle_answer(
                question, tuple(map(frozen, given)) if labelled else frozen(given)
            )
        return given


def _optional(word: Sequence[Symbol] | None) -> Word | None:
    return None if word is None else tuple(word)
