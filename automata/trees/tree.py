"""Trees, and their spelling as words.

A tree is spelled in postfix: its children from left to right, then its own label with the number
of those children. Iterating over a `Tree` gives that word, so a tree serves wherever a word does:
as an example, a counterexample or a query.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from querist.automata.errors import FormatError, LimitError, UsageError
from querist.automata.symbols import Alphabet, Symbol, identity, show

MAX_ARITY = 1000

_TOKEN = re.compile(r"[^\s(),]*\(|[^\s(),]+|\)")


class Ranked(NamedTuple):
    """A label with a number of children. One label may have several arities."""

    label: Symbol
    arity: int

    def __repr__(self) -> str:
        label = "•" if self.label is None else show(self.label)
        return f"{label}/{self.arity}" if self.arity else label


Arities: TypeAlias = Mapping[Symbol, int] | Iterable[tuple[Symbol, int]]


def ranked(arities: Arities) -> Alphabet:
    """The alphabet of ``{label: arity}``, or of such pairs."""
    symbols = []
    for entry in arities.items() if isinstance(arities, Mapping) else arities:
        match entry:
            case [label, int(arity)] if arity >= 0:
                if arity > MAX_ARITY:
                    raise LimitError(f"an arity of {arity:,} is past the limit of {MAX_ARITY:,}")
                symbols.append(Ranked(label, int(arity)))
            case _:
                raise UsageError(f"expected a label and its number of children, not {entry!r:.60}")
    return Alphabet(symbols)


class Tree:
    """A labelled node and its children. No operation recurses, so a tree may be of any depth."""

    __slots__ = ("children", "label")
    __match_args__ = ("label", "children")

    def __init__(self, label: Symbol, *children: "Tree") -> None:
        self.label = label
        self.children = children

    @staticmethod
    def from_postfix(word: Iterable[tuple[Symbol, int]]) -> "Tree | None":
        """The tree that `word` spells, if it spells one."""
        stack: list[Tree] = []
        for label, arity in word:
            first = len(stack) - arity
            if first < 0:
                return None
            stack[first:] = [Tree(label, *stack[first:])]
        return stack[0] if len(stack) == 1 else None

    @staticmethod
    def parse(text: str) -> "Tree":
        """Read ``f(a, g(b))``. Commas are optional, and ``(a b)`` has the label None."""
        open_nodes: list[tuple[str | None, list[Tree]]] = [(None, [])]
        for token in _TOKEN.findall(text):
            if token.endswith("("):
                open_nodes.append((token[:-1] or None, []))
            elif token != ")":
                open_nodes[-1][1].append(Tree(token))
            elif len(open_nodes) > 1:
                label, children = open_nodes.pop()
                open_nodes[-1][1].append(Tree(label, *children))
            else:
                raise FormatError(f"a bracket closes that was not opened: {text!r:.60}")
        if len(open_nodes) > 1 or len(open_nodes[0][1]) != 1:
            raise FormatError(f"not one whole tree: {text!r:.60}")
        return open_nodes[0][1][0]

    def __iter__(self) -> Iterator[Ranked]:
        backwards, stack = [], [self]
        while stack:
            node = stack.pop()
            if not isinstance(node, Tree):
                raise UsageError(f"the children of a Tree are Trees, not {node!r:.60}")
            backwards.append(Ranked(node.label, len(node.children)))
            stack += node.children
        return reversed(backwards)

    def leaves(self) -> list[Symbol]:
        """The labels of the leaves from left to right, apart from unlabelled ones."""
        return [label for label, arity in self if not arity and label is not None]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and identity(tuple(self)) == identity(tuple(other))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        parts: list[str] = []
        stack: list[Tree | str] = [self]
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                parts.append(node)
            elif node.children or node.label is None:
                parts.append("(" if node.label is None else f"{show(node.label)}(")
                stack.append(")")
                for position, child in enumerate(reversed(node.children)):
                    stack += [" " if node.label is None else ", ", child][position == 0 :]
            else:
                parts.append(show(node.label))
        return "".join(parts)
