"""Output words packed into strings, one character for each symbol.

Transducers spend their time joining outputs and finding common prefixes, which strings do fastest.
Packing also keeps ``1`` and ``True`` apart, as tuples would not.
"""

from collections.abc import Iterable
from typing import TypeAlias

from querist.automata.errors import ModelError
from querist.automata.symbols import Outputs, Symbol, Word

Output: TypeAlias = str | Word


class Packing:
    """Packs any words, or with `text` only words of characters, which stand for themselves."""

    def __init__(self, text: bool) -> None:
        self.text = text
        self._table = Outputs()

    def pack(self, word: Iterable[Symbol]) -> str:
        if self.text:
            return word if isinstance(word, str) else "".join(word)
        try:
            return "".join(map(chr, map(self._table.code, word)))
        except TypeError:
            raise ModelError(f"a transducer's output is a word, not {word!r:.60}") from None

    def unpack(self, packed: str) -> Output:
        values = self._table.values
        return packed if self.text else tuple([values[ord(letter)] for letter in packed])


def shared_length(left: str, right: str) -> int:
    """The length of the longest common prefix."""
    if right.startswith(left):
        return len(left)
    return next((i for i, (a, b) in enumerate(zip(left, right)) if a != b), len(right))


def cancel(left: str, right: str) -> tuple[str, str]:
    """What remains of two words without their longest common prefix."""
    shared = shared_length(left, right)
    return left[shared:], right[shared:]
