"""The atoms of patterns and formulas, each of which says something about one step.

An atom is ``input``, ``input/output`` or ``/output``. A name that starts with ``~`` stands for all
names that contain the rest. A step's *letter* is the set of atoms that it matches, as a bit mask.
Letters are defined for any output, so a live system's replies have them as a model's steps do.
"""

import re
from collections.abc import Hashable, Iterable

from querist.automata.errors import UsageError
from querist.automata.regex import unquote
from querist.automata.symbols import Alphabet, Symbol, identity, show, show_distinctly

_ATOM = re.compile(r'((?:[^"/]|"(?:[^"\\]|\\.)*")*)(?:/(.*))?', re.DOTALL)


class Atoms:
    def __init__(self, texts: Iterable[str], alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.bit = {text: 1 << index for index, text in enumerate(dict.fromkeys(texts))}
        self._by_input = [0] * len(alphabet)
        self._by_output: dict[Hashable, int] = {}
        self._any_output = 0
        self._output_names: dict[str, int] = {}
        for text, bit in self.bit.items():
            input_, output = self._split(text)
            for code in self._inputs(input_):
                self._by_input[code] |= bit
            if output:
                self._output_names[output] = self._output_names.get(output, 0) | bit
            else:
                self._any_output |= bit

    def letter(self, code: int, output: Symbol) -> int:
        """The atoms that match the step with this input and output."""
        key = identity(output)
        if key not in self._by_output:
            named = (bits for name, bits in self._output_names.items() if _names(name, output))
            self._by_output[key] = self._any_output | sum(named)
        return self._by_input[code] & self._by_output[key]

    def possible_letters(self, code: int) -> list[int]:
        """The letters of this input with each output that is named, and with any other."""
        named = [self.letter(code, _text(name)) for name in self._output_names]
        return list(dict.fromkeys([*named, self._by_input[code] & self._any_output]))

    def unseen_outputs(self, outputs: list[Symbol]) -> list[str]:
        """The names that fit none of `outputs`. One that differs only in case is an error."""
        unseen = [n for n in self._output_names if not any(_names(n, each) for each in outputs)]
        known = {show(output).casefold(): show(output) for output in outputs}
        for text in map(_text, unseen):
            if (meant := known.get(text.casefold())) is not None:
                raise UsageError(f"the model has no output {text}; did you mean {meant}?")
        return list(dict.fromkeys(map(_text, unseen)))

    def _split(self, atom: str) -> tuple[str, str]:
        """An input's own slash, as in ``"GET /x"`` or ``a/b``, does not start an output."""
        parts = _ATOM.fullmatch(atom)
        if parts is None or unquote(atom) in map(show, self.alphabet):
            return atom, ""
        return parts[1], parts[2] or ""

    def _inputs(self, name: str) -> list[int]:
        codes = [c for c, symbol in enumerate(self.alphabet) if not name or _names(name, symbol)]
        if not codes:
            known = ", ".join(show_distinctly(self.alphabet))
            raise UsageError(f"the model has no input {unquote(name)}; it has {known:.300}")
        return codes


def _text(name: str) -> str:
    return unquote(name.removeprefix("~"))


def _names(name: str, symbol: Symbol) -> bool:
    """``200`` names the number and the string alike, and ``'200'`` only the string."""
    text, spellings = _text(name), (show(symbol), symbol if isinstance(symbol, str) else "")
    if name.startswith("~"):
        return any(text in spelling for spelling in spellings)
    return text in (spellings[0], repr(symbol)) or (isinstance(symbol, str) and text == symbol)
