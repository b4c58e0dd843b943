"""A presentation that begins with words in an order of the user's choice."""

from collections.abc import Callable, Iterable

from querist.automata.errors import LimitError, UsageError
from querist.automata.machines import DFA
from querist.automata.symbols import Alphabet, Symbol, Word
from querist.queries.oracles.enumeration import Enumeration, check_position

MAX_SKIPPED = 100_000


class ChosenWords:
    """The words of a list or a generator by position. Each is taken once, when it is needed."""

    def __init__(self, words: Iterable[Iterable[Symbol]], alphabet: Alphabet) -> None:
        if isinstance(words, str) or not isinstance(words, Iterable):
            raise UsageError(f"order is a list or a generator of words, not {words!r:.60}")
        self._source, self._alphabet = iter(words), alphabet
        self._taken: list[Word] = []

    def get(self, index: int) -> Word | None:
        while len(self._taken) <= index:
            if (word := next(self._source, None)) is None:
                return None
            self._taken.append(tuple(word))
        return self._alphabet.decode(self._alphabet.encode(self._taken[index]))


class Presentation:
    """The chosen words that are in `language`, and then all its words, so that none is left out."""

    def __init__(self, language: DFA, chosen: Callable[[int], Word | None]) -> None:
        self._language, self._chosen, self._all = language, chosen, Enumeration(language)
        self._first: list[Word] = []
        self._read = 0

    def __getitem__(self, index: int) -> Word:
        check_position(index)
        skipped = 0
        while len(self._first) <= index and (word := self._chosen(self._read)) is not None:
            self._read += 1
            if self._language.accepts(word):
                self._first.append(word)
                skipped = 0
            elif (skipped := skipped + 1) > MAX_SKIPPED:
                raise LimitError(f"the order has {MAX_SKIPPED:,} words in a row outside the target")
        first = self._first
        return first[index] if index < len(first) else self._all[index - len(first)]
