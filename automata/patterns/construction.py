"""Thompson's construction, then the subset construction, each with a limit on its growth."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from querist.automata.errors import LimitError
from querist.automata.graphs import Numbering, closure
from querist.automata.patterns.syntax import Anchor, Atom, Choice, Expression, Repeat, Sequence
from querist.automata.symbols import Alphabet

MAX_STATES = 100_000
"""For the nondeterministic automaton, and for the DFA before it is minimised."""
MAX_WORK = 10_000_000
"""For the sizes of all subsets and rows together, since a few states can also be costly."""

_START, _END = 0, 1
_ANYTHING, _NEWLINE, _NOTHING = range(3)
"""What may still be read. As in `re`, ``$`` also holds before a final newline."""


class Compiled(NamedTuple):
    """A complete DFA that starts in state 0. Symbols that no atom tells apart share a column."""

    alphabet: Alphabet
    columns: list[int]
    rows: list[list[int]]
    accepting: list[int]


class _Thompson:
    def __init__(self, expression: Expression) -> None:
        self.silent: list[list[int]] = [[], []]
        self.reading: list[list[tuple[Atom, int]]] = [[], []]
        self.anchored: dict[int, list[tuple[Anchor, int]]] = defaultdict(list)
        # A task adds no edge into its start or out of its end, so tasks can share those states.
        self._tasks: list[tuple[Expression, int, int]] = [(expression, _START, _END)]
        for part, start, end in self._tasks:
            match part:
                case Atom():
                    self.reading[start].append((part, end))
                case Anchor():
                    self.anchored[start].append((part, end))
                case Choice():
                    self._tasks += [(option, start, end) for option in part.parts]
                case Sequence():
                    stops = [start, *self._new(len(part.parts))]
                    self._chain(part.parts, stops)
                    self.silent[stops[-1]].append(end)
                case Repeat():
                    self._repeat(part, start, end)
            if len(self._tasks) > 10 * MAX_STATES:
                raise _too_large()

    def _repeat(self, repeat: Repeat, start: int, end: int) -> None:
        copies = max(repeat.least, 1) if repeat.most is None else repeat.most
        stops = self._new(copies + 1)
        self.silent[start].append(stops[0])
        self._chain([repeat.part] * copies, stops)
        for stop in stops[repeat.least :]:
            self.silent[stop].append(end)
        if repeat.most is None:
            self.silent[stops[-1]].append(stops[-2])

    def _chain(self, parts: list[Expression], stops: Iterable[int]) -> None:
        self._tasks += [(part, *ends) for part, ends in zip(parts, pairwise(stops))]

    def _new(self, count: int) -> range:
        first = len(self.silent)
        if first + count > MAX_STATES:
            raise _too_large()
        self.silent += [[] for _ in range(count)]
        self.reading += [[] for _ in range(count)]
        return range(first, first + count)

    def closures(self, entered: frozenset[int], at_start: bool) -> list[list[int]]:
        """The states that need no reading, by what their anchors still let be read.

        In `entered`, ``~state`` is a state after which nothing may be read.
        """
        starts = [[s for s in entered if s >= 0], [], [~s for s in entered if s < 0]]
        found: list[list[int]] = []
        for rest, pending in enumerate(starts):
            members: list[int] = []
            while pending:
                reached = closure(set(pending).difference(members), self.silent, members)
                members += reached
                pending = []
                for anchor, target in (a for s in reached for a in self.anchored.get(s, ())):
                    needs = {Anchor.LINE_END: _NEWLINE, Anchor.END: _NOTHING}.get(anchor, rest)
                    if at_start or anchor is not Anchor.START:
                        (pending if needs <= rest else starts[needs]).append(target)
            found.append(members)
        return found


def build(
    expression: Expression, alphabet: Alphabet, matched: Mapping[Atom, frozenset[int]]
) -> Compiled:
    """`matched` has the codes of the symbols that each atom matches."""
    nfa = _Thompson(expression)
    newline = frozenset([alphabet.code("\n")] if nfa.anchored and "\n" in alphabet else [])
    distinct = list({newline, *matched.values()})
    classes: dict[tuple[bool, ...], int] = {}
    class_of = [
        classes.setdefault(tuple([code in codes for codes in distinct]), len(classes))
        for code in range(len(alphabet))
    ]
    columns = {codes: {class_of[code] for code in codes} for codes in distinct}

    subsets = Numbering([frozenset([_START])])
    rows, accepting, work = [], [], 0
    for state, subset in enumerate(subsets):
        members, before_newline, _ = closures = nfa.closures(subset, at_start=not state)
        if any(_END in each for each in closures):
            accepting.append(state)
        moves: dict[int, set[int]] = defaultdict(set)
        for member in members:
            for atom, target in nfa.reading[member]:
                for column in columns[matched[atom]]:
                    moves[column].add(target)
                work += 1 + len(columns[matched[atom]])
        for atom, target in (edge for member in before_newline for edge in nfa.reading[member]):
            for column in columns[matched[atom]] & columns[newline]:
                moves[column].add(~target)
        rows.append([subsets.number(frozenset(moves.get(c, ()))) for c in range(len(classes))])
        work += sum(map(len, closures)) + len(alphabet)
        if len(subsets) > MAX_STATES or work > MAX_WORK:
            raise _too_large()
    return Compiled(alphabet, class_of, rows, accepting)


def _too_large() -> LimitError:
    return LimitError(
        f"the pattern's automaton grows past the limit of {MAX_STATES:,} states "
        f"or {MAX_WORK:,} steps of construction"
    )
