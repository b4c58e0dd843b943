"""Context-free grammars, as automata of their skeletons.

A *skeleton* is a derivation tree without its nonterminals: inner nodes have the label None, and
leaves are terminals. Grammars with the same skeletons are *structurally equivalent*, and unlike
equivalence of languages that is decidable.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self, TypeAlias

from querist.automata.errors import ModelError
from querist.automata.symbols import Alphabet, Symbol
from querist.automata.trees.automaton import TreeAutomaton
from querist.automata.trees.tree import ranked

Choice: TypeAlias = tuple[int, ...]
"""The states that may stand in one place of a rule."""

_NAME = re.compile(r"_?[A-Z][A-Z0-9_]*")
_ESCAPED = {"/": "\\/", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f"}


class Token(NamedTuple):
    """A terminal that is a regular expression. Any other terminal is its own text."""

    pattern: str
    name: str = ""
    ignored: bool = False
    """It may stand between any two terminals of a text, and is in no skeleton."""

    def __repr__(self) -> str:
        return self.name or f"/{self.pattern}/"


def skeleton_alphabet(terminals: Iterable[Symbol], arities: Iterable[int]) -> Alphabet:
    """`arities` lists the lengths that the right side of a rule may have."""
    return ranked([*((terminal, 0) for terminal in terminals), *((None, n) for n in arities)])


class Grammar(TreeAutomaton):
    """A context-free grammar, as an automaton over the shapes of its derivations.

    Its states are nonterminals, or sets of terminals that stand in the same places.
    """

    @classmethod
    def from_lark(cls, text: str, start: str = "start") -> Self:
        """The grammar that lark compiles `text` to, with helper rules for ``*`` and ``+``."""
        from querist.automata.trees.productions import determinized, productions

        found, spelled = productions(text, start)
        terminals = {name: t if isinstance(t, str) else Token(*t) for name, t in spelled.items()}
        ordered = sorted(set(terminals.values()), key=lambda t: (t,) if isinstance(t, str) else t)
        alphabet = skeleton_alphabet(ordered, sorted({len(body) for _, body in found}))
        return cls.from_codes(alphabet, *determinized(found, terminals, alphabet, start)).minimize()

    def to_lark(self) -> str:
        """A lark grammar with these skeletons."""
        return _LarkWriter(self.minimize()).text()

    def __str__(self) -> str:
        return self.to_lark() if self.contexts else repr(self)


class _LarkWriter:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._terminals: dict[int, list[str]] = defaultdict(list)
        self._bodies: dict[int, list[list[int]]] = defaultdict(list)
        for (code, *children), state in grammar.rules.items():
            label = grammar.alphabet[code].label
            if label is None:
                self._bodies[state].append(children)
            elif children:
                raise ModelError(f"a skeleton has no labels on inner nodes, such as {label!r}")
            else:
                self._terminals[state].append(_spelled(label))
        self._names = {state: f"n{n}" for n, state in enumerate(sorted(self._bodies), 1)}

    def text(self) -> str:
        grammar, names = self._grammar, self._names
        accepting = sorted(grammar.accepting)
        if not accepting:
            raise ModelError("the grammar derives nothing, which lark cannot express")
        if len(accepting) == 1 and accepting[0] not in self._terminals:
            names[accepting[0]] = "start"
        # A rule "start: n1 | n2" would add a node to every skeleton, so their bodies are copied.
        heads = {"start": accepting} | {name: [state] for state, name in names.items()}
        used = {child for rule in grammar.rules for child in rule[1:]}
        lines = []
        for name, states in heads.items():
            factored = _factored([body for state in states for body in self._bodies[state]])
            bodies = [" ".join(map(self._place, body)) for body in factored]
            if name == "start":
                bodies += [text for state in states for text in self._terminals[state]]
            if name == "start" or states[0] in used:
                lines.append(f"{name}: " + "\n    | ".join(bodies))
        tokens = [label for label, _ in grammar.alphabet if isinstance(label, Token)]
        named = {token.name: token for token in tokens if _NAME.fullmatch(token.name)}
        lines += [f"{name}: {_regex(token.pattern)}" for name, token in named.items()]
        lines += [f"%ignore {_spelled(token)}" for token in tokens if token.ignored]
        return "\n".join(lines) + "\n"

    def _place(self, states: Choice) -> str:
        options = [text for state in states for text in self._terminals[state]]
        options += [self._names[state] for state in states if state in self._names]
        return options[0] if len(options) == 1 else f"({' | '.join(options)})"


def _factored(bodies: list[list[int]]) -> list[tuple[Choice, ...]]:
    """Join bodies that differ in one place. Lark spells them out again, and adds no node."""
    joined: list[tuple[Choice, ...]] = [tuple((state,) for state in body) for body in bodies]
    for place in reversed(range(max(map(len, bodies), default=0))):
        groups: dict[tuple[tuple[Choice, ...], ...], Choice] = defaultdict(tuple)
        for body in joined:
            if len(body) > place:
                groups[body[:place], body[place + 1 :]] += body[place]
        joined = [body for body in joined if len(body) <= place]
        joined += [(*before, tuple(sorted(g)), *after) for (before, after), g in groups.items()]
    return joined


def _spelled(terminal: Symbol) -> str:
    if isinstance(terminal, Token):
        return terminal.name if _NAME.fullmatch(terminal.name) else _regex(terminal.pattern)
    if not isinstance(terminal, str) or not terminal:
        raise ModelError(f"a terminal of lark is a text or a Token, not {terminal!r:.60}")
    return '"' + "".join(map(_in_string, terminal)) + '"'


def _regex(pattern: str) -> str:
    characters = re.findall(r"\\?.", pattern, re.DOTALL)  # Each with any backslash before it.
    return "/" + "".join(_ESCAPED.get(c.removeprefix("\\"), c) for c in characters) + "/"


def _in_string(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else f"\\U{ord(character):08x}"
