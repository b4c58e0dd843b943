"""Words and answers as a textbook prints them."""

from collections.abc import Iterable, Sequence

from querist.automata.machines import Machine
from querist.automata.symbols import Alphabet, Codes, Symbol, show, show_distinctly


class Speller:
    def __init__(self, alphabet: Alphabet, values: Sequence[Symbol]) -> None:
        """`values` is a table of outputs, which may still grow."""
        self.inputs, self._values = show_distinctly(alphabet), values
        letters = all(isinstance(s, str) and len(s) == 1 and s.isalnum() for s in alphabet)
        self._space = "" if letters else " "

    def word(self, word: Codes) -> str:
        """Without spaces, if the inputs are characters."""
        return self._space.join(self.inputs[code] for code in word) or "ε"

    def answer(self, labels: Iterable[int]) -> str:
        """True and False are 1 and 0."""
        values = (self._values[label] for label in labels)
        return " ".join(show(int(value) if isinstance(value, bool) else value) for value in values)

    def state(self, access: Codes, number: int) -> str:
        """A state is called by its access word, unless that takes too much room."""
        return f"s{number}" if self._space else f"[{self.word(access)}]"

    def with_state_names(self, machine: Machine, access: Sequence[Codes]) -> Machine:
        names = tuple([self.state(word, number) for number, word in enumerate(access)])
        tables = machine.transitions, machine.labels, machine.values, machine.initial
        return machine.from_codes(machine.alphabet, *tables, names)
