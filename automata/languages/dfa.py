"""A DFA that takes any string."""

from collections.abc import Iterable
from typing import Any, Self

from querist.automata.drawing import Diagram
from querist.automata.errors import ModelError
from querist.automata.languages.grammar import write_grammar
from querist.automata.languages.picture import picture
from querist.automata.machines import DFA, Machine
from querist.automata.model import keeps_unfinished
from querist.automata.pushdown import Pushdown
from querist.automata.symbols import Alphabet, Symbol
from querist.automata.text.alphabets import CharacterClasses, merged


class TextDFA(DFA):
    """A DFA whose inputs are classes of characters. Its words are strings."""

    kind = "text"
    alphabet: CharacterClasses

    @classmethod
    def from_codes(cls, alphabet: Alphabet, *tables: Any, **named: Any) -> Any:
        """Over an alphabet of plain symbols, this gives a plain DFA."""
        if not isinstance(alphabet, CharacterClasses):
            return DFA.from_codes(alphabet, *tables, **named)
        return super().from_codes(alphabet, *tables, **named)

    @keeps_unfinished
    def minimize(self) -> Self:
        """The fewest states, and the fewest classes."""
        small = super().minimize()
        alike = small.table.alike_codes(len(self.alphabet))
        return small.with_alphabet(merged(self.alphabet, alike))

    @keeps_unfinished
    def diagram(
        self, *, show_all: bool = False, highlight: Iterable[tuple[int, Symbol]] = ()
    ) -> Diagram:
        marked = {(state, self.alphabet.code(symbol)) for state, symbol in highlight}
        return picture(self.alphabet, self.table, show_all, marked)

    def to_lark(self) -> str:
        """A grammar of exactly this language, for Lark's default parser."""
        return write_grammar(self.alphabet, self.table)

    def _aligned(self, other: Machine) -> tuple[Machine, Machine]:
        if not isinstance(other.alphabet, CharacterClasses):
            raise ModelError(
                f"cannot compare or combine a DFA over TEXT with a {type(other).__name__} over "
                "other inputs; with_alphabet() narrows it to those"
            )
        classes = CharacterClasses.dividing([*self.alphabet.sets, *other.alphabet.sets])
        return self._comparable(classes), other._comparable(classes)

    def _summary(self) -> str:
        return f"{len(self)} states, {len(self.alphabet)} classes of characters"


def dfa_of(alphabet: Alphabet, table: Pushdown) -> DFA:
    """The complete DFA of a table that has no brackets."""
    rows = [list(map(row.get, range(len(alphabet)))) for row in table.rows]
    kind = TextDFA if isinstance(alphabet, CharacterClasses) else DFA
    return kind(alphabet, rows, table.accepting, table.initial).complete()
