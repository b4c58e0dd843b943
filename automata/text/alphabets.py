"""`TEXT`, over which systems are asked, and `CharacterClasses`, over which models are built."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Set
from typing import Any, Self

from querist.automata.errors import ModelError, UsageError
from querist.automata.symbols import Alphabet, Codes, Symbol
from querist.automata.text.ranges import CodeSet, partition
from querist.automata.text.unicode import EVERYTHING, PRINTABLE_ASCII, SURROGATES

_PLAINEST_FIRST = [
    *(CodeSet((ord(first), ord(last) + 1)) for first, last in ("az", "19", "00", "AZ", "!~")),
    PRINTABLE_ASCII,
    CodeSet((ord("\t"), ord("\n") + 1)),
    EVERYTHING - SURROGATES,
    EVERYTHING,
]


class _Characters(Alphabet):
    """An alphabet whose words are strings of any characters."""

    spells_text = True

    def __contains__(self, symbol: object) -> bool:
        return isinstance(symbol, str) and len(symbol) == 1

    def code(self, symbol: Symbol) -> int:
        return self.encode([symbol])[0]

    def encode(self, word: Iterable[Symbol]) -> Codes:
        try:
            return tuple(map(ord, word))
        except TypeError:
            raise ModelError(f"a word of text is a str, not {word!r:.60}") from None


class Text(_Characters):
    """Every character, with its code point as its code. It is never listed."""

    def __new__(cls) -> Self:
        return tuple.__new__(cls)

    def __len__(self) -> int:
        return len(EVERYTHING)

    __getitem__ = staticmethod(chr)  # type: ignore[assignment]

    def __iter__(self) -> Iterator[Symbol]:
        raise UsageError(
            "TEXT has too many characters to go through: it needs a function of a whole string, "
            "and the learner 'auto', 'nested' or 'classes' with its own tester"
        )

    def decode(self, codes: Iterable[int]) -> Any:
        return "".join(map(chr, codes))

    def identities(self) -> Set[Hashable]:
        return {self}

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __hash__(self) -> int:
        return id(self)

    def __reduce__(self) -> str:
        return "TEXT"

    def __repr__(self) -> str:
        return "TEXT"


TEXT = Text()
"""The alphabet of a function or command that takes any string."""


class CharacterClasses(_Characters):
    """All characters, divided into classes. The symbols are one character from each class.

    Every character has a code, which is the position of its class.
    """

    sets: tuple[CodeSet, ...]
    _starts: list[int]
    _classes: list[int]

    def __new__(cls, sets: Iterable[CodeSet]) -> Self:
        listed = tuple(sets)
        whole = sum(map(len, listed)) == len(EVERYTHING) and CodeSet.union(listed) == EVERYTHING
        if not (whole and all(listed)):
            raise ModelError("every character must be in exactly one class, and no class be empty")
        self = tuple.__new__(cls, [chr(plainest(each)) for each in listed])
        ranges = sorted((r.start, code) for code, each in enumerate(listed) for r in each.ranges)
        self.sets = listed
        self._starts, self._classes = [start for start, _ in ranges], [0] + [c for _, c in ranges]
        return self

    @classmethod
    def dividing(cls, sets: Iterable[CodeSet]) -> Self:
        """The fewest classes of which each of `sets` is a union."""
        return cls(partition(EVERYTHING, sets))

    def encode(self, word: Iterable[Symbol]) -> Codes:
        starts, classes = self._starts, self._classes
        return tuple([classes[bisect_right(starts, point)] for point in super().encode(word)])

    def decode(self, codes: Iterable[int]) -> Any:
        return "".join([self[code] for code in codes])

    def identities(self) -> Set[Hashable]:
        return dict.fromkeys(self.sets).keys()

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.sets,)


def plainest(characters: CodeSet) -> int:
    """The member that is easiest to read: a letter if there is one, then a digit, and so on."""
    firsts = (
        characters[rank]
        for plain in _PLAINEST_FIRST
        for span in plain.ranges
        if (rank := characters.rank(span.start)) < characters.rank(span.stop)
    )
    return next(firsts)


def is_characters(alphabet: Alphabet) -> bool:
    """Whether every symbol is one character, so that words can be strings."""
    return isinstance(alphabet, _Characters) or all(
        type(symbol) is str and len(symbol) == 1 for symbol in alphabet
    )


def characters_of(alphabet: Alphabet, codes: Iterable[int]) -> CodeSet:
    """The characters that have these codes, in an alphabet of characters or of their classes."""
    if isinstance(alphabet, CharacterClasses):
        return CodeSet.union(alphabet.sets[code] for code in codes)
    return CodeSet.of(ord(alphabet[code]) for code in codes)


def merged(classes: CharacterClasses, groups: Iterable[Iterable[int]]) -> CharacterClasses:
    """One class for each group of codes, in the order of their first characters."""
    sets = (characters_of(classes, group) for group in groups)
    return CharacterClasses(sorted(sets, key=lambda each: each[0]))
