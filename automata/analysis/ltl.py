"""Linear temporal logic over steps: its syntax, and the monitor of a formula.

The monitor is the tableau of the negated formula (Couvreur, 1999), built only as far as a search
goes. A state is a set of subformulas that the rest of the run must satisfy. Each *until* is a goal,
which a move leaves unmet if it puts the until off to the next step. A step's letter is known when
it is read, so propositions are simply evaluated, and of two moves the more demanding is dropped.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from typing import TYPE_CHECKING, Any, TypeAlias

from querist.automata.analysis.atoms import Atoms
from querist.automata.analysis.monitors import Monitor, Move
from querist.automata.errors import FormatError, LimitError
from querist.automata.symbols import Alphabet

if TYPE_CHECKING:
    import lark

MAX_LENGTH = 10_000
MAX_OPERATORS = 100
MAX_WORK = 1_000_000
"""For the moves that are formed and compared: a short formula can have a huge automaton."""

Node: TypeAlias = "lark.Tree[Any]"

_GRAMMAR = r"""
?start: iff
?iff: implies | implies ("<->" | "<=>") iff
?implies: or | or ("->" | "=>") implies
?or: and | or ("|" | "||") and
?and: binary | and ("&" | "&&") binary
?binary: unary | unary BINARY binary
?unary: primary | UNARY unary -> prefixed
?primary: "(" iff ")" | CONSTANT -> constant
    | NAME -> one_of | "[" NAME+ "]" -> one_of | "[^" NAME+ "]" -> none_of | "." -> none_of
UNARY.2: "!" | "[]" | "<>" | /[XFG](?=[XFG]*([\s(!\["~]|$))/
BINARY.2: /[UWR](?=[\s(!\["~]|$)/
CONSTANT.2: /(true|false)(?=[\s)|&]|<?[-=]>|$)/
NAME: /(?!\.(?![^\s)|&]))(?:(?!<?[-=]>)[^\s"()\[\]{}|*+?&]|"(?:[^"\\]|\\.)*+")++/
%ignore /\s+/
"""
_SPELLINGS = {"[]": "G", "<>": "F"}
_LEAVES = ("one_of", "none_of", "constant")


class Formula:
    def __init__(self, text: str) -> None:
        import lark

        if len(text) > MAX_LENGTH:
            raise LimitError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters")
        try:
            self._tree: Node = _parser().parse(text)
        except lark.UnexpectedInput as error:
            if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
                cause = "ends too soon"
            else:
                at = error.pos_in_stream or 0
                cause = f"cannot have {text[at : at + 12]!r} at position {at + 1}"
            raise FormatError(
                f"the formula {text!r:.80} {cause}; the operators are ! & | -> <-> X F G U W R, "
                "and a name that holds one, or a space, goes in double quotes"
            ) from None
        nodes = list(self._tree.iter_subtrees())
        if sum(node.data not in _LEAVES for node in nodes) > MAX_OPERATORS:
            raise LimitError(f"the formula has more than the limit of {MAX_OPERATORS} operators")
        self._text = text
        self._names = [str(n) for node in nodes if node.data in _LEAVES[:2] for n in node.children]

    def monitor(self, alphabet: Alphabet) -> Monitor:
        return _Tableau(self._tree, Atoms(self._names, alphabet))

    def premises(self, alphabet: Alphabet) -> Iterator[tuple[str, Monitor]]:
        """Each premise, with the monitor of the formula in which its conclusion is false.

        If that stronger formula holds too, the conclusion was never put to the test.
        """
        atoms = Atoms(self._names, alphabet)
        for implication in _asserted_implications(self._tree, True):
            premise, conclusion = implication.children
            text = self._text[premise.meta.start_pos : premise.meta.end_pos]
            yield text, _Tableau(self._tree, atoms, falsified=conclusion)


@cache
def _parser() -> lark.Lark:
    import lark

    return lark.Lark(_GRAMMAR, parser="lalr", propagate_positions=True)


def _asserted_implications(node: Node, positive: bool) -> Iterator[Node]:
    """Those that the formula demands, and does not merely assume or deny."""
    if node.data == "implies" and positive:
        yield node
    if node.data not in (*_LEAVES, "iff"):
        for index, child in enumerate(node.children):
            if not isinstance(child, str):
                negated = node.children[0] == "!" or (node.data == "implies" and index == 0)
                yield from _asserted_implications(child, positive != negated)


class _Tableau(Monitor):
    """Subformulas are numbered and in negation normal form, and a set of them is a bit mask.

    The empty set, which asks for nothing more, is `VIOLATED`.
    """

    infinite = True

    def __init__(self, tree: Node, atoms: Atoms, falsified: Node | None = None) -> None:
        self.atoms, self._falsified = atoms, falsified
        self._formulas: list[tuple[str, int, int]] = []
        self._numbers: dict[tuple[int, bool], int] = {}
        self._expansions: dict[tuple[int, int], list[Move]] = {}
        self._moves: dict[tuple[int, int], list[Move]] = {}
        self._work = 0
        self._false, self._true = self._number("any of", 0), self._number("none of", 0)
        self.initial = 1 << self._normal(tree, False)

    def moves(self, state: int, letter: int) -> Sequence[Move]:
        if (state, letter) not in self._moves:
            members = (number for number in range(state.bit_length()) if state >> number & 1)
            each = (self._expand(number, letter) for number in members)
            self._moves[state, letter] = reduce(self._both, each, [(0, 0)])
        return self._moves[state, letter]

    def _number(self, operator: str, left: int, right: int = 0) -> int:
        if (operator, left, right) not in self._formulas:
            self._formulas.append((operator, left, right))
        return self._formulas.index((operator, left, right))

    def _normal(self, node: Node, positive: bool) -> int:
        """The number of the subformula or, if not `positive`, of its negation."""
        key = id(node), positive
        if key not in self._numbers:
            self._numbers[key] = self._translate(node, positive)
        return self._numbers[key]

    def _translate(self, node: Node, positive: bool) -> int:
        number, normal, kind = self._number, self._normal, node.data
        true, false = (self._true, self._false) if positive else (self._false, self._true)
        and_, or_, until, release = "&|UR" if positive else "|&RU"
        if node is self._falsified:
            return false
        if kind == "constant":
            return true if node.children == ["true"] else false
        if kind in _LEAVES:
            names = sum({self.atoms.bit[str(name)] for name in node.children})
            return number("any of" if positive == (kind == "one_of") else "none of", names)
        first: Any = node.children[0]
        last = node.children[-1]
        if kind == "prefixed":
            match _SPELLINGS.get(first, first):
                case "!":
                    return normal(last, not positive)
                case "X":
                    return number("X", normal(last, positive))
                case "F":
                    return number(until, true, normal(last, positive))
                case _:
                    return number(release, false, normal(last, positive))
        left, right = normal(first, positive), normal(last, positive)
        match node.children[1] if kind == "binary" else kind:
            case "and":
                return number(and_, left, right)
            case "or":
                return number(or_, left, right)
            case "implies":
                return number(or_, normal(first, not positive), right)
            case "iff":
                neither = number(and_, normal(first, not positive), normal(last, not positive))
                return number(or_, number(and_, left, right), neither)
            case "U":
                return number(until, left, right)
            case "W":
                return number(release, right, number(or_, left, right))
            case _:
                return number(release, left, right)

    def _expand(self, formula: int, letter: int) -> list[Move]:
        """The ways to satisfy a subformula from a step with this letter on."""
        if (formula, letter) not in self._expansions:
            operator, left, right = self._formulas[formula]
            moves: list[Move]
            if operator in ("any of", "none of"):
                moves = [(0, 0)] if bool(letter & left) == (operator == "any of") else []
            elif operator == "X":
                moves = [(1 << left, 0)]
            else:
                first, second = self._expand(left, letter), self._expand(right, letter)
                itself = 1 << formula
                if operator == "&":
                    moves = self._both(first, second)
                elif operator == "|":
                    moves = self._least(first + second)
                elif operator == "U":
                    moves = self._least(second + self._both(first, [(itself, itself)]))
                else:
                    moves = self._both(second, [*first, (itself, 0)])
            self._expansions[formula, letter] = moves
        return self._expansions[formula, letter]

    def _both(self, first: list[Move], second: list[Move]) -> list[Move]:
        self._spend(1 + len(first) * len(second))
        return self._least((a | b, p | q) for a, p in first for b, q in second)

    def _least(self, moves: Iterable[Move]) -> list[Move]:
        """The moves that demand no more than any other does. Sorted, a subset comes first."""
        kept: list[Move] = []
        for state, unmet in sorted(moves):
            self._spend(len(kept))
            if all(other & ~state or left & ~unmet for other, left in kept):
                kept.append((state, unmet))
        return kept

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise LimitError(
                f"the formula's automaton grows past the limit of {MAX_WORK:,} steps of "
                "construction; split it into several properties"
            )
