"""Noticing that a system has no finite model, or none within reach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn

from querist.automata.machines import Machine, Mealy
from querist.automata.machines.separation import access_codes
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Alphabet, Codes, Word, show_word
from querist.queries.budget import Stop, StopReason

MAX_REPEATS = 70
MAX_STATES = 5000
"""At effort 1, a run ends as growing at so many repetitions of one word, or past so many states."""
_COUNTER = 8
"""So many repetitions that each led to a new state are worth a note in the evidence."""
_LONGEST_PUMP = 12
"""The longest word whose repetition is noticed."""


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
    def __init__(self, pump: Pump, cause: str) -> None:
        message = f"the system keeps growing states: {cause}; set max_states to go further"
        super().__init__(StopReason.GROWING, message)
        self.pump = pump


class Repetition(NamedTuple):
    times: int
    stretch: Codes


def final_repetition(word: Codes) -> Repetition:
    """The short stretch that is repeated most often at the end of a word."""
    best = Repetition(min(1, len(word)), word[-1:])
    for period in range(1, _LONGEST_PUMP + 1):
        if period * (best.times + 1) > len(word):
            break
        stretch, start = word[-period:], len(word) - period
        while start >= period and word[start - period : start] == stretch:
            start -= period
        if (times := (len(word) - start) // period) > best.times:
            best = Repetition(times, stretch)
    return best


class GrowthWatch:
    """Ends a run whose states lie ever deeper along one repeated word, or are ever more."""

    def __init__(
        self, alphabet: Alphabet, patience: float = 1.0, examples: tuple[Codes, ...] = ()
    ) -> None:
        """`patience` scales both limits. States as deep as an example goes are no surprise."""
        self._alphabet = alphabet
        self.max_repeats = max(MAX_REPEATS * patience, 10 + max(map(len, examples), default=0))
        self.max_states = MAX_STATES * patience
        self._strongest = Pump((), (), 0)
        self._reviewed = 0

    def admit(self, count: int, access: Codes) -> None:
        """Call before the state that `access` reaches becomes one of `count`."""
        # Access words grow at their ends, so every repetition has ended one of them.
        repetition = final_repetition(access)
        if (repeats := min(count, repetition.times)) > self._strongest.repeats:
            self._strongest = replace(self._pump(access, repetition), repeats=repeats)
        pump = self._strongest
        if pump.repeats >= self.max_repeats:
            raise Growing(pump, str(pump))
        if count > self.max_states:
            raise Growing(pump, f"it has more than {count - 1:,}, and {pump}")

    def _pump(self, access: Codes, repetition: Repetition) -> Pump:
        (times, stretch), decode = repetition, self._alphabet.decode
        return Pump(decode(access[: len(access) - times * len(stretch)]), decode(stretch), times)

    def notes(self, model: Model, *, converged: bool) -> tuple[str, ...]:
        """Name the longest counter, which explains a large model or a run that does not end."""
        pump = self._strongest
        if converged and pump.repeats >= _COUNTER:  # A learner's own words may wander.
            machines = model.widened if isinstance(model, MealyProduct) else [model]
            words = (w for m in machines if isinstance(m, Mealy) for w in access_codes(m).values())
            longest = max(words, key=lambda word: final_repetition(word).times, default=())
            pump = self._pump(longest, final_repetition(longest))
        if pump.repeats < _COUNTER:
            return ()
        return (f"The system counts{'' if converged else ', perhaps without end'}: {pump}.",)

    def refuse(self, parts: Sequence[Codes]) -> NoReturn:
        """End the run, since the system compares the counts of every second one of `parts`."""
        words = list(map(self._alphabet.decode, parts))
        shown = (f"({show_word(w)})^n" if i % 2 else show_word(w) for i, w in enumerate(words) if w)
        cause = f"it compares the counts in {' '.join(shown)}, even for n = {int(self.max_repeats)}"
        raise Growing(Pump(words[0], words[1], int(self.max_repeats)), cause)

    def review(self, hypothesis: Machine) -> None:
        """Look along the shortest words too: a learner's own may wander, and hide a repetition."""
        if len(hypothesis) >= max(self.max_repeats, 1.05 * self._reviewed):
            self._reviewed = len(hypothesis)
            for access in access_codes(hypothesis).values():
                if len(access) >= self.max_repeats:
                    self.admit(len(hypothesis), access)
