"""Parsing regular expressions. The two notations share their operators and differ in atoms."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from querist.automata.errors import FormatError, LimitError

if TYPE_CHECKING:
    import lark

MAX_LENGTH = 100_000

_OPERATORS = r"""
choice: sequence ("|" sequence)*
repeat: item QUANTIFIER
QUANTIFIER.2: /([*+?]|\{([0-9]+|[0-9]*,[0-9]*)\})\??/
"""
_CHARACTERS = r"""
start: FLAGS* choice
sequence: (item | repeat | anchor)*
?item: atom | _OPEN choice ")" | FLAGGED choice ")" -> flagged
anchor: ANCHOR
atom: CHARACTER | CLASS | ESCAPE
_OPEN: /\((\?:|\?P<\w+>)?/
FLAGS.2: /\(\?[aisu]+\)/
FLAGGED.2: /\(\?([aisu]+(-[is]+)?|-[is]+):/
ANCHOR: /[$^]|\\[AZ]/
%ignore COMMENT
COMMENT.2: /\(\?#(?:[^\\)]|\\.)*+\)/s
CHARACTER: /[^\\\[()|*+?^$]/
CLASS: /\[\^?+\]?+(?:[^\\\]]|\\.)*+\]/s
ESCAPE: /\\(x..|u....|U........|N\{[^}]*\}|0[0-7]{0,2}|[0-7]{3}|[^AZzbB1-9])/s
"""
_NAMES = r"""
?start: choice
sequence: (item | repeat)*
?item: atom | _OPEN choice ")"
?atom: NAME -> atom | "[" NAME+ "]" -> one_of | "[^" NAME+ "]" -> none_of | "." -> none_of
_OPEN: "("
NAME: /(?!\.(?![^\s.()\[\]{}|*+?]))(?:[^\s"()\[\]{}|*+?]|"(?:[^"\\]|\\.)*+")++/
%ignore /\s+/
"""


@dataclass(eq=False)
class Atom:
    """One symbol that any of `texts` matches or, if `negated`, that none does."""

    texts: tuple[str, ...]
    negated: bool = False


class Anchor(Enum):
    START, LINE_END, END = "^", "$", r"\Z"


@dataclass(eq=False)
class Sequence:
    parts: list[Expression]


@dataclass(eq=False)
class Choice:
    parts: list[Expression]


@dataclass(eq=False)
class Repeat:
    part: Expression
    least: int
    most: int | None


Expression: TypeAlias = Atom | Anchor | Sequence | Choice | Repeat


def parse(pattern: str, *, names: bool) -> Expression:
    import lark

    if len(pattern) > MAX_LENGTH:
        raise LimitError(f"the pattern is longer than the limit of {MAX_LENGTH:,} characters")
    try:
        expression: Expression = _parser(names).parse(pattern)  # type: ignore[assignment]
    except lark.UnexpectedInput as error:
        if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
            raise FormatError(f"the pattern {pattern!r:.80} ends before a bracket closes") from None
        at = error.pos_in_stream or 0
        found = f"{pattern[at : at + 8]!r} at position {at + 1}"
        raise FormatError(f"the pattern {pattern!r:.80} cannot have {found}") from None
    return expression


def atoms(expression: Expression) -> list[Atom]:
    """From left to right."""
    found, pending = [], [expression]
    while pending:
        part = pending.pop()
        if isinstance(part, Atom):
            found.append(part)
        elif not isinstance(part, Anchor):
            pending += [part.part] if isinstance(part, Repeat) else reversed(part.parts)
    return found


class _Builder:
    """Lark calls these as it reduces each rule, so deep nesting needs no recursion."""

    choice, sequence = Choice, Sequence

    def start(self, children: list[Any]) -> Expression:
        *flags, expression = children
        letters = "".join(flag[2:-1] for flag in flags)
        return self.flagged((letters and f"(?{letters}:", expression))

    def flagged(self, children: tuple[str, Expression]) -> Expression:
        """These flags change only what single characters match, so they move into the atoms."""
        opening, expression = children
        for atom in atoms(expression) if opening else ():
            atom.texts = tuple(f"{opening}{text})" for text in atom.texts)
        return expression

    def anchor(self, tokens: list[str]) -> Anchor:
        return Anchor.START if tokens[0] == r"\A" else Anchor(str(tokens[0]))

    def atom(self, tokens: list[str]) -> Atom:
        return Atom(tuple(map(str, tokens)))

    one_of = atom

    def none_of(self, tokens: list[str]) -> Atom:
        return Atom(tuple(map(str, tokens)), negated=True)

    def repeat(self, children: tuple[Expression, str]) -> Repeat:
        part, quantifier = children  # A lazy quantifier matches the same whole words.
        bounds = {"*": "0,", "+": "1,", "?": "0,1"}.get(quantifier[0], quantifier.strip("{}?"))
        if len(bounds) > 20:
            raise LimitError(f"the pattern repeats too often: {quantifier:.40}")
        low, comma, high = bounds.partition(",")
        least, most = int(low or 0), int(high) if high else None if comma else int(low)
        if most is not None and most < least:
            raise FormatError(f"the bounds in {quantifier} are the wrong way round")
        return Repeat(part, least, most)


@cache
def _parser(names: bool) -> lark.Lark:
    import lark

    grammar = _OPERATORS + (_NAMES if names else _CHARACTERS)
    return lark.Lark(grammar, parser="lalr", lexer="basic", transformer=_Builder())
