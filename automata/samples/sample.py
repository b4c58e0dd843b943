"""A sample: words, how often each occurred, and what is known about it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Self

from querist.automata.errors import FormatError, LimitError, UsageError
from querist.automata.symbols import (
    UNKNOWN,
    Alphabet,
    Codes,
    Symbol,
    Word,
    identity,
    show,
    show_word,
)

MAX_WORD_LENGTH = 1_000_000
MAX_SYMBOLS = 20_000_000
"""In all words together. The prefix tree may take 300 bytes for each."""

_SEQUENCE = (tuple, list)


class Records(NamedTuple):
    """What a reader found, column by column."""

    words: Sequence[Sequence[Symbol]]
    places: Sequence[int]
    """The line of each word."""
    answers: Sequence[Symbol] | None = None
    counts: Sequence[int] | None = None
    declared: Sequence[Symbol] = ()
    """Symbols that belong to the alphabet even if no word has them."""


@dataclass(frozen=True, repr=False)
class Sample:
    alphabet: Alphabet
    """Sorted, unless it was given, so that the order of the words changes nothing."""
    counts: Mapping[Codes, int]
    """How often each word occurs."""
    answers: Mapping[Codes, Symbol]
    """The label, or the tuple of outputs, of each word that has one."""

    @classmethod
    def of_words(
        cls, words: Iterable[Iterable[Symbol]], alphabet: Iterable[Symbol] | None = None
    ) -> Self:
        listed = _listed(words)
        return cls.of_records(Records(listed, range(1, len(listed) + 1)), alphabet)

    @classmethod
    def of_pairs(
        cls, pairs: Iterable[Sequence[Any]], alphabet: Iterable[Symbol] | None = None
    ) -> Self:
        """From ``(word, answer)`` pairs. Answers that are all 0 or 1 count as Booleans."""
        rows = list(pairs)
        for number, row in enumerate(rows, 1):
            if not isinstance(row, _SEQUENCE) or len(row) != 2:
                raise UsageError(f"item {number} is not a pair (word, answer): {row!r:.60}")
        answers = [tuple(answer) if isinstance(answer, list) else answer for _, answer in rows]
        try:
            if set(answers) <= {0, 1}:
                answers = list(map(bool, answers))
        except TypeError as error:
            raise UsageError(f"answers must be hashable values: {error}") from None
        records = Records(_listed(word for word, _ in rows), range(1, len(rows) + 1), answers)
        return cls.of_records(records, alphabet, "item")

    @classmethod
    def of_records(
        cls, records: Records, alphabet: Iterable[Symbol] | None = None, unit: str = "line"
    ) -> Self:
        _check_size(records, unit)
        inputs, words = _encoded(records, alphabet)
        counts = Counter(words)
        for word, count in zip(words, records.counts or ()):
            counts[word] += count - 1
        answers: dict[Codes, Symbol] = {}
        for word, answer, place in zip(words, records.answers or (), records.places):
            if answer is UNKNOWN:
                continue
            known = answers.setdefault(word, answer)
            if known is not answer and identity(known) != identity(answer):
                rows = zip(words, records.answers or (), records.places)
                first = next(at for w, a, at in rows if w == word and a is not UNKNOWN)
                raise FormatError(
                    f"the word {show_word(inputs.decode(word)):.80} is {_described(known)} on "
                    f"{unit} {first} but {_described(answer)} on {unit} {place}"
                )
        return cls(inputs, counts, answers)

    def __len__(self) -> int:
        """The number of words, with repetitions."""
        return sum(self.counts.values())

    def __iter__(self) -> Iterator[tuple[Word, Symbol]]:
        """Each distinct word with its answer, which is `UNKNOWN` if it has none."""
        for word in self.counts:
            yield self.alphabet.decode(word), self.answers.get(word, UNKNOWN)

    @property
    def is_boolean(self) -> bool:
        return all(type(answer) is bool for answer in self.answers.values())

    @property
    def has_outputs(self) -> bool:
        """Whether the answers are words of outputs, and not labels."""
        return bool(self.answers) and all(type(a) is tuple for a in self.answers.values())

    @property
    def has_traces(self) -> bool:
        """Whether the answers have one output for each input."""
        return self.has_outputs and all(len(w) == len(a) for w, a in self.answers.items())

    def __repr__(self) -> str:
        return f"<Sample: {len(self):,} words, {len(self.alphabet):,} symbols>"


def _listed(words: Iterable[Iterable[Symbol]]) -> list[Sequence[Symbol]]:
    try:
        return [word if isinstance(word, str) else tuple(word) for word in words]
    except TypeError as error:
        raise UsageError(f"a word is a string or a sequence of symbols: {error}") from None


def _check_size(records: Records, unit: str) -> None:
    lengths = list(map(len, records.words))
    if not lengths:
        raise FormatError("the sample has no words")
    if max(lengths) > MAX_WORD_LENGTH:
        place = records.places[lengths.index(max(lengths))]
        raise LimitError(f"{unit} {place}: a word may have at most {MAX_WORD_LENGTH:,} symbols")
    if sum(lengths) > MAX_SYMBOLS:
        raise LimitError(f"a sample may have at most {MAX_SYMBOLS:,} symbols in all")


def _encoded(records: Records, alphabet: Iterable[Symbol] | None) -> tuple[Alphabet, list[Codes]]:
    def symbols() -> Iterator[Symbol]:
        return chain(records.declared, chain.from_iterable(records.words))

    if alphabet is not None or not set(map(type, symbols())) <= {str, int}:
        inputs = Alphabet(sorted(Alphabet(symbols()), key=_order) if alphabet is None else alphabet)
        return inputs, list(map(inputs.encode, records.words))
    # Strings and integers are their own identities, which saves a call for each symbol.
    inputs = Alphabet(sorted(set(symbols()), key=_order))
    code = {symbol: position for position, symbol in enumerate(inputs)}.__getitem__
    return inputs, [tuple(map(code, word)) for word in records.words]


def _order(symbol: Symbol) -> tuple[int, str, str]:
    """By length first, so that 2 comes before 10."""
    return len(str(symbol)), str(symbol), type(symbol).__name__


def _described(answer: Symbol) -> str:
    if type(answer) is bool:
        return "accepted" if answer else "rejected"
    if type(answer) is tuple:
        return f"translated to {show_word(answer):.80}"
    return f"labelled {show(answer):.80}"
