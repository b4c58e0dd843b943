"""The tokens of DOT text: identifiers, punctuation and lists of attributes."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NoReturn, TypeAlias

from querist.automata.errors import FormatError

END = "\0"
"""The last token of every text."""

_WORD = r"[^\x00-\-/:-@\[-^`{-\x7f]++"  # Letters, digits, dots, _ and all that is not ASCII.
_COMMENT = r"/\*.*?\*/|//[^\n]*+|#[^\n]*+"
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|<(?:[^<>]++|<[^<>]*+>)*+>'
# A list of attributes is one token, as most files repeat a few lists many times. A quote, bracket
# or comment that is never closed takes the rest of the text, `END` included.
_TOKEN = re.compile(
    rf"\s*+(?:(?:{_COMMENT})\s*+)*+"
    rf"({_WORD}|-[->]|-{_WORD}|\[(?:[^\]\"</#]++|{_STRING}|{_COMMENT}|/(?!\*))*+\];?|{_STRING}"
    r"|(?:[\"<\[]|/\*).*|.)",
    re.DOTALL | re.ASCII,
)
_SIMPLE_PAIR = re.compile(r'\b([a-z_]++)=(")?((?(2)[^"\\]*+|[A-Za-z]\w*+))(?(2)"),? *')
_NUMBER = re.compile(r"-?(?:\.[0-9]+|[0-9]+\.?[0-9]*)")
KEYWORDS = ("digraph", "edge", "graph", "node", "strict", "subgraph")
_ESCAPES = {'\\"': '"', "\\\n": ""}

Attributes: TypeAlias = dict[str, str]


class Html(str):
    """A value that was written between ``<`` and ``>``."""


class Tokens:
    """A position in the tokens of a text."""

    def __init__(self, text: str, outer: "Tokens | None" = None) -> None:
        """With `outer`, the text is the inside of its current token."""
        self._text, self._outer = f"{text}\n{END}", outer
        self.items: list[str] = _TOKEN.findall(self._text)
        self.at = 0
        if self.items[-1] != END:
            self.at = len(self.items) - 1
            self.fail(f"a {self.peek()[0].replace('/', 'comment')} is never closed")

    def peek(self) -> str:
        return self.items[self.at]

    def skip(self, *choices: str) -> bool:
        """Pass over the next token if it is one of `choices`, in any letter case."""
        found = self.items[self.at].lower() in choices
        self.at += found
        return found

    def expect(self, token: str) -> None:
        if self.items[self.at] != token:
            self._unexpected()
        self.at += 1

    def identifier(self) -> str:
        token = self.items[self.at]
        if token[0] == '"':
            return self._quoted()
        if token[0] == "<":
            self.at += 1
            return Html(token[1:-1])
        is_name = token.isidentifier() or (not token.isascii() and token[0] != "[")
        if not (is_name or _NUMBER.fullmatch(token)) or token.lower() in KEYWORDS:
            self._unexpected()
        self.at += 1
        return token

    def _quoted(self) -> str:
        text = self.items[self.at][1:-1]
        self.at += 1
        while self.items[self.at] == "+" and self.items[self.at + 1][0] == '"':
            text += self.items[self.at + 1][1:-1]
            self.at += 2
        if "\\" not in text:
            return text
        return re.sub(r"(?s)\\.", lambda match: _ESCAPES.get(match[0], match[0]), text)

    def attributes(self) -> Attributes:
        """The content of any lists in square brackets."""
        found: Attributes = {}
        while (token := self.items[self.at])[0] == "[":
            parts = _SIMPLE_PAIR.split(text := token[1 : token.rindex("]")])
            simple = not any(parts[::4])  # Nothing lies between the pairs.
            found.update(zip(parts[1::4], parts[3::4]) if simple else self._pairs(text))
            self.at += 1
        return found

    def _pairs(self, text: str) -> Iterator[tuple[str, str]]:
        inner = Tokens(text, self)
        while inner.peek() != END:
            name = inner.identifier()
            inner.expect("=")
            yield name, inner.identifier()
            inner.skip(",", ";")

    def fail(self, cause: str) -> NoReturn:
        raise FormatError(f"not valid DOT: line {self._line()}: {cause}")

    def _unexpected(self) -> NoReturn:
        if self.peek() == END:
            self.fail("an attribute has no value" if self._outer else "a { is never closed")
        advice = "; put a value that is not a name or a number in quotes" if self._outer else ""
        self.fail(f"unexpected {self.peek()!r:.40}{advice}")

    def _line(self) -> int:
        token = next(islice(_TOKEN.finditer(self._text), self.at, None))
        before = self._text.count("\n", 0, token.start(1)) - (token[1] == END)
        return before + (self._outer._line() if self._outer else 1)
