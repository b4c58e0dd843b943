"""Noticing that a system has no finite model, or none within reach."""

from dataclasses import dataclass

from querist.automata.symbols import Alphabet, Codes, Word, show_word
from querist.queries.budget import Stop, StopReason

MAX_REPEATS = 50
MAX_STATES = 5000
_LONGEST_PUMP = 12


@dataclass(frozen=True)
class Pump:
    """After `prefix`, each of `repeats` repetitions of `word` led to a new state."""

    prefix: Word
    word: Word
    repeats: int

    def __str__(self) -> str:
        after = f" after {show_word(self.prefix)}" if self.prefix else ""
        return f"repeating {show_word(self.word)}{after} added a state each of {self.repeats} times"


class Growing(Stop):
    def __init__(self, pump: Pump) -> None:
        message = f"the system keeps growing states: {pump}; set max_states to go further"
        super().__init__(StopReason.GROWING, message)
        self.pump = pump


class GrowthWatch:
    """Ends a run whose states lie ever deeper along one repeated word, or are ever more."""

    def __init__(self, alphabet: Alphabet, patience: float = 1.0) -> None:
        self._alphabet = alphabet
        self._max_repeats = MAX_REPEATS * patience
        self._max_states = MAX_STATES * patience
        self._strongest = Pump((), (), 0)

    def admit(self, count: int, access: Codes) -> None:
        """Call before the state that `access` reaches becomes one of `count`."""
        # Access words grow at their ends, so every repetition has ended one of them.
        for period in range(1, min(_LONGEST_PUMP, len(access)) + 1):
            word, start = access[-period:], len(access) - period
            while start >= period and access[start - period : start] == word:
                start -= period
            repeats = min(count, (len(access) - start) // period)
            if repeats > self._strongest.repeats:
                decode = self._alphabet.decode
                self._strongest = Pump(decode(access[:start]), decode(word), repeats)
        if self._strongest.repeats >= self._max_repeats or count > self._max_states:
            raise Growing(self._strongest)
