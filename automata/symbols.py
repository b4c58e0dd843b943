"""Symbols and words.

Any hashable value is a symbol and keeps its type, so ``1``, ``True`` and ``"1"`` are three
symbols although Python calls the first two equal. Algorithms never compare symbols: they work on
*codes*, the positions of symbols in an `Alphabet` or an `Outputs` table.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Set
from enum import Enum
from typing import Any, Self, TypeAlias

from querist.automata.errors import ModelError, UsageError

Symbol: TypeAlias = Any
Word: TypeAlias = tuple[Symbol, ...]
Codes: TypeAlias = tuple[int, ...]
"""A word, spelled in positions of an alphabet."""


class Unknown(Enum):
    """The output of a step that a run ended before asking about."""

    UNKNOWN = "?"

    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN = Unknown.UNKNOWN

NO_LABEL, REJECT, ACCEPT = range(3)
"""The codes of `UNKNOWN`, `False` and `True`, which open every table of outputs."""


def identity(symbol: Symbol) -> Hashable:
    """A key that is equal for two symbols only if their types and values are."""
    kind: Any = type(symbol)
    if kind is str or kind is int:
        return symbol  # type: ignore[no-any-return]
    if isinstance(symbol, tuple):
        return kind, *map(identity, symbol)
    if isinstance(symbol, frozenset):
        return kind, frozenset(map(identity, symbol))
    if isinstance(symbol, float) and symbol != symbol:
        return kind, "nan"
    return kind, symbol


def show(symbol: Symbol) -> str:
    """A symbol as people read it: plain text bare, anything else as Python writes it."""
    if isinstance(symbol, Enum):
        return "?" if symbol is UNKNOWN else symbol.name
    if type(symbol) is str and symbol and symbol.isprintable() and symbol == symbol.strip():
        return symbol
    return repr(symbol)


def show_distinctly(symbols: Iterable[Symbol]) -> list[str]:
    """`show` for distinct symbols, so that no two look alike: ``200`` beside ``'200'``."""
    listed = list(symbols)
    texts = list(map(show, listed))
    uses = Counter(texts)
    distinct: dict[str, None] = {}
    for symbol, text in zip(listed, texts):
        text = text if uses[text] == 1 else repr(symbol)
        while text in distinct:
            text += f" #{len(distinct)}"
        distinct[text] = None
    return list(distinct)


def show_word(word: Iterable[Symbol]) -> str:
    """A word on one line. The empty word is ``ε``, and a word of text is in quotes."""
    if isinstance(word, str):
        return repr(word)
    return " ".join(map(show, word)) or "ε"


class Alphabet(tuple[Symbol, ...]):
    """The distinct inputs of a model or system, in a fixed order."""

    _codes: dict[Hashable, int]
    _all_text: bool

    def __new__(cls, symbols: Iterable[Symbol] = ()) -> Self:
        if isinstance(symbols, cls):
            return symbols
        if isinstance(symbols, set | frozenset):  # Their order would change from run to run.
            symbols = sorted(symbols, key=repr)
        try:
            distinct = {identity(symbol): symbol for symbol in symbols}
        except TypeError as error:
            raise UsageError(f"an alphabet is a collection of hashable values: {error}") from None
        self = super().__new__(cls, distinct.values())
        self._codes = {key: code for code, key in enumerate(distinct)}
        self._all_text = all(type(symbol) is str for symbol in self)
        return self

    def __contains__(self, symbol: object) -> bool:
        try:
            return identity(symbol) in self._codes
        except TypeError:  # Unhashable.
            return False

    def code(self, symbol: Symbol) -> int:
        """The position of `symbol`."""
        try:
            return self._codes[identity(symbol)]
        except (KeyError, TypeError):
            listed = ", ".join(map(repr, self[:12])) + (", ..." if len(self) > 12 else "")
            raise ModelError(f"{symbol!r} is not in the alphabet ({listed})") from None

    def encode(self, word: Iterable[Symbol]) -> Codes:
        if self._all_text and isinstance(word, str | tuple | list):
            try:
                return tuple(map(self._codes.__getitem__, word))
            except (KeyError, TypeError):
                pass  # The general way names the foreign symbol.
        return tuple(map(self.code, word))

    def decode(self, codes: Iterable[int]) -> Word:
        return tuple([self[code] for code in codes])

    def identities(self) -> Set[Hashable]:
        """The `identity` of each symbol, in order."""
        return self._codes.keys()


class Outputs:
    """A growing table of output values, each stored once."""

    def __init__(self, values: Iterable[Symbol] = ()) -> None:
        self.values: list[Symbol] = []
        self._codes: dict[Hashable, int] = {}
        for value in (UNKNOWN, False, True, *values):
            self.code(value)

    def code(self, value: Symbol) -> int:
        """The position of `value`, which is added if it is new."""
        key = value if type(value) is str else identity(value)
        try:
            return self._codes[key]
        except KeyError:
            self.values.append(value)
            return self._codes.setdefault(key, len(self._codes))
        except TypeError:
            raise UsageError(
                f"outputs must be hashable, but one is a {type(value).__name__}: {value!r:.60}; "
                "give a tuple or a string instead"
            ) from None
