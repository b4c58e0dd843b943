"""A sample: words, how often each occurred, and what is known about it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple, Self

from querist.automata.errors import FormatError, LimitError, UsageError
from querist.automata.samples.traces import Trace
from querist.automata.symbols import (
    UNKNOWN,
    Alphabet,
    Codes,
    Outputs,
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
    """Words to learn from, with how often each occurred and any answers."""

    alphabet: Alphabet
    """Sorted, unless it was given, so that the order of the words changes nothing."""
    counts: Mapping[Codes, int]
    """How often each word occurs."""
    answers: Mapping[Codes, Symbol]
    """The label, or the tuple of outputs, of each word that has one."""
    disputed: Mapping[Codes, Sequence[tuple[Symbol, int]]] = field(default_factory=dict)
    """The words that have several answers, with the count of each, the most frequent first."""

    @classmethod
    def of_words(
        cls, words: Iterable[Iterable[Symbol]], alphabet: Iterable[Symbol] | None = None
    ) -> Self:
        listed = _listed(words)
        return cls.of_records(Records(listed, range(1, len(listed) + 1)), alphabet)

    @classmethod
    def of_pairs(
        cls,
        pairs: Iterable[Sequence[Any]],
        alphabet: Iterable[Symbol] | None = None,
        *,
        noisy: bool = False,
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
        return cls.of_records(records, alphabet, "item", noisy=noisy)

    @classmethod
    def of_traces(cls, traces: Sequence[Trace], alphabet: Iterable[Symbol] | None = None) -> Self:
        """From recorded sessions. Without any output, they are words alone."""
        with_outputs = any(trace.has_outputs for trace in traces)
        answers = [trace.outputs for trace in traces] if with_outputs else None
        records = Records([trace.inputs for trace in traces], range(1, len(traces) + 1), answers)
        return cls.of_records(records, alphabet, "session", noisy=True)

    @classmethod
    def of_records(
        cls,
        records: Records,
        alphabet: Iterable[Symbol] | None = None,
        unit: str = "line",
        *,
        noisy: bool = False,
    ) -> Self:
        """Unless the sample is `noisy`, a word with two answers is an error."""
        _check_size(records, unit)
        inputs, words = _encoded(records, alphabet)
        counts = Counter(words)
        for word, count in zip(words, records.counts or ()):
            counts[word] += count - 1
        answers: dict[Codes, Symbol] = {}
        disputed: set[Codes] = set()
        for word, answer, place in zip(words, records.answers or (), records.places):
            if answer is UNKNOWN:
                continue
            known = answers.setdefault(word, answer)
            if known is not answer and identity(known) != identity(answer):
                if noisy:
                    disputed.add(word)
                    continue
                rows = zip(words, records.answers or (), records.places)
                first = next(at for w, a, at in rows if w == word and a is not UNKNOWN)
                raise FormatError(
                    f"the word {show_word(inputs.decode(word)):.80} is {_described(known)} on "
                    f"{unit} {first} but {_described(answer)} on {unit} {place}; "
                    "the learner tolerant allows for wrong labels"
                )
        tallies = _tallies(words, records, disputed)
        return cls(
            inputs, counts, answers | {w: tally[0][0] for w, tally in tallies.items()}, tallies
        )

    def __len__(self) -> int:
        """The number of words, with repetitions."""
        return sum(self.counts.values())

    def __iter__(self) -> Iterator[tuple[Word, Symbol]]:
        """Each distinct word with its answer, which is `UNKNOWN` if it has none."""
        for word in self.counts:
            yield self.alphabet.decode(word), self.answers.get(word, UNKNOWN)

    def with_single_outputs_as_labels(self) -> Self:
        """If every word has one output however long it is, that is its label and no translation."""
        if not self.has_outputs or self.has_traces:
            return self
        if any(len(answer) != 1 for _, answer, _ in self.observations()):
            return self
        disputed = {w: [(a[0], n) for a, n in tally] for w, tally in self.disputed.items()}
        return replace(self, answers={w: a[0] for w, a in self.answers.items()}, disputed=disputed)

    def observations(self) -> Iterator[tuple[Codes, Symbol, int]]:
        """Each word with each answer that it was given, and how often."""
        for word, answer in self.answers.items():
            for given, count in self.disputed.get(word) or [(answer, self.counts[word])]:
                yield word, given, count

    @property
    def is_boolean(self) -> bool:
        return all(type(answer) is bool for answer in self.answers.values())

    @cached_property
    def has_outputs(self) -> bool:
        """Whether the answers are words of outputs, and not labels."""
        return bool(self.answers) and all(type(a) is tuple for a in self.answers.values())

    @cached_property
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


def _tallies(
    words: list[Codes], records: Records, disputed: set[Codes]
) -> dict[Codes, list[tuple[Symbol, int]]]:
    table, tallies = Outputs(), {word: Counter[int]() for word in sorted(disputed)}
    for word, answer, count in zip(words, records.answers or (), records.counts or repeat(1)):
        if disputed and word in disputed and answer is not UNKNOWN:
            tallies[word][table.code(answer)] += count
    return {
        word: [(table.values[code], count) for code, count in tally.most_common()]
        for word, tally in tallies.items()
    }


def _order(symbol: Symbol) -> tuple[int, str, str]:
    """By length first, so that 2 comes before 10."""
    return len(str(symbol)), str(symbol), type(symbol).__name__


def _described(answer: Symbol) -> str:
    if type(answer) is bool:
        return "accepted" if answer else "rejected"
    if type(answer) is tuple:
        return f"translated to {show_word(answer):.80}"
    return f"labelled {show(answer):.80}"
