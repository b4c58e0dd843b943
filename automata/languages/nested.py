"""Visibly pushdown automata: the models of languages with brackets."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

from querist.automata.drawing import Diagram
from querist.automata.errors import ModelError
from querist.automata.languages.grammar import write_grammar
from querist.automata.languages.picture import picture
from querist.automata.machines import DFA
from querist.automata.model import Model, common_alphabet, keeps_unfinished
from querist.automata.pushdown import Call, Move, Pushdown, Return
from querist.automata.pushdown.comparison import shortest_difference, shortest_outside
from querist.automata.pushdown.generation import generate
from querist.automata.pushdown.paths import Paths
from querist.automata.pushdown.reduction import reduced, trimmed
from querist.automata.symbols import Alphabet, Symbol, Word
from querist.automata.text.alphabets import CharacterClasses, merged


class NestedAutomaton(Model):
    """A deterministic automaton that pushes at an opening bracket and pops at a closing one.

    It accepts a word that ends in an accepting state with nothing on the stack. A symbol may be a
    bracket in one state and not in another, as ``[`` is not inside a string.
    """

    kind = "nested"
    table: Pushdown

    def __init__(self, alphabet: Iterable[Symbol], table: Pushdown) -> None:
        self._freeze(alphabet=Alphabet(alphabet), table=table)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Symbol, Hashable]] = (),
        *,
        calls: Iterable[tuple[Hashable, Symbol, Hashable, Hashable]] = (),
        returns: Iterable[tuple[Hashable, Symbol, Hashable, Hashable]] = (),
        initial: Hashable,
        accepting: Iterable[Hashable],
        states: Iterable[Hashable] = (),
        alphabet: Iterable[Symbol] | None = None,
    ) -> Self:
        """Build from ``(source, input, target)`` triples between states of any name.

        `calls` and `returns` are ``(source, input, stack symbol, target)``.
        """
        plain, pushing, popping = list(edges), list(calls), list(returns)
        every: list[tuple[Any, ...]] = [*plain, *pushing, *popping]
        inputs = Alphabet([edge[1] for edge in every] if alphabet is None else alphabet)
        final = list(accepting)
        named = [*states, initial, *(edge[end] for edge in every for end in (0, -1)), *final]
        number = {name: index for index, name in enumerate(dict.fromkeys(named))}
        held = dict.fromkeys(edge[2] for edge in (*pushing, *popping))
        stack = {symbol: index for index, symbol in enumerate(held)}
        rows: list[dict[int, Move]] = [{} for _ in number]

        def put(source: Hashable, symbol: Symbol, move: Move) -> None:
            known = rows[number[source]].setdefault(inputs.code(symbol), move)
            if type(known) is type(move) is Return:
                known = Return({k: known.targets.setdefault(k, t) for k, t in move.targets.items()})
            if known != move:
                raise ModelError(f"state {source!r} has two transitions on {symbol!r}")

        for source, symbol, target in plain:
            put(source, symbol, number[target])
        for source, symbol, pushed, target in pushing:
            put(source, symbol, Call(number[target], stack[pushed]))
        for source, symbol, popped, target in popping:
            put(source, symbol, Return({stack[popped]: number[target]}))
        return cls(inputs, Pushdown(rows, frozenset(number[s] for s in final), number[initial]))

    def __len__(self) -> int:
        return len(self.table.rows)

    def accepts(self, word: Iterable[Symbol]) -> bool:
        return self.table.accepts(self.alphabet.encode(word))

    def answer(self, word: Iterable[Symbol]) -> bool:
        return self.accepts(word)

    @property
    def brackets(self) -> list[tuple[Symbol, Symbol]]:
        """The pairs of an opening and a closing symbol that accepted words have."""
        pairs = {(edge.code, edge.closing) for edge in Paths(self.table).edges if edge.inner}
        return [(self.alphabet[first], self.alphabet[last]) for first, last in sorted(pairs)]

    def generate(
        self, count: int | None = None, seed: int = 0, *, rejected: bool = False
    ) -> list[Any]:
        """Distinct accepted words, of which the first cover every rule; see `DFA.generate`."""
        return generate(self.alphabet, self.table, count, seed, rejected)

    @keeps_unfinished
    def minimize(self) -> Self:
        """The same language without useless states, and with those merged that move alike."""
        table, inputs = reduced(self.table), self.alphabet
        if isinstance(inputs, CharacterClasses):
            classes = merged(inputs, table.alike_codes(len(inputs)))
            return type(self)(classes, table.recoded(inputs.encode(classes)))
        return type(self)(inputs, table)

    def to_lark(self) -> str:
        """A grammar of exactly this language, for Lark's default parser."""
        return write_grammar(self.alphabet, self.table)

    def shortest_outside(self, other: Model) -> Word | None:
        """A shortest word that this model accepts and `other` rejects; None if there is none."""
        inputs, ours, theirs = aligned(self, other)
        codes = shortest_outside(ours, theirs)
        return None if codes is None else inputs.decode(codes)

    def shortest_difference(self, other: Model) -> Word | None:
        """`other` is a nested automaton or a DFA."""
        inputs, ours, theirs = aligned(self, other)
        codes = shortest_difference(ours, theirs)
        return None if codes is None else inputs.decode(codes)

    @keeps_unfinished
    def diagram(self, *, show_all: bool = False) -> Diagram:
        return picture(self.alphabet, self.table, show_all)

    def _summary(self) -> str:
        text = isinstance(self.alphabet, CharacterClasses)
        inputs = "classes of characters" if text else "inputs"
        return f"{len(self)} states, {len(self.alphabet)} {inputs}"


def table_of(model: Model) -> Pushdown:
    if not isinstance(model, DFA | NestedAutomaton):
        raise ModelError(f"this needs a DFA or a nested automaton, not a {type(model).__name__}")
    return model.table


def aligned(
    first: Model, second: Model, inputs: Alphabet | None = None
) -> tuple[Alphabet, Pushdown, Pushdown]:
    """The trimmed tables of two acceptors over one alphabet: by default, the one that both have."""
    ours, theirs = first.alphabet, second.alphabet
    tables = table_of(first), table_of(second)
    if inputs is None:
        if isinstance(ours, CharacterClasses) and isinstance(theirs, CharacterClasses):
            inputs = CharacterClasses.dividing([*ours.sets, *theirs.sets])
        elif isinstance(ours, CharacterClasses) or isinstance(theirs, CharacterClasses):
            raise ModelError("the alphabets differ: only one model is over TEXT")
        else:
            inputs = common_alphabet(first, second)
    left, right = (t.recoded(a.encode(inputs)) for t, a in zip(tables, (ours, theirs)))
    return inputs, trimmed(left), trimmed(right)
