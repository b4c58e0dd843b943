"""Levenshtein distance, with a column of the usual table in two integers (Myers, 1999)."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeAlias

from querist.automata.symbols import Alphabet, Codes, Symbol

Column: TypeAlias = tuple[int, int]
"""Bit i of the first says that cell i + 1 is one more than cell i; of the second, one less."""


def edit_distance(left: Iterable[Symbol], right: Iterable[Symbol]) -> int:
    """The fewest insertions, deletions and substitutions that turn one word into the other."""
    ours, theirs = tuple(left), tuple(right)
    symbols = Alphabet(ours + theirs)
    return Alignment(symbols.encode(ours), symbols.encode(theirs)).distance


class Alignment:
    def __init__(self, word: Codes, goal: Codes) -> None:
        self._word, self._goal = word, goal
        places: dict[int, int] = defaultdict(int)
        for position, code in enumerate(goal):
            places[code] |= 1 << position
        full = (1 << len(goal)) - 1
        up, down = full, 0
        self._columns: list[Column] = [(up, down)]
        for code in word:
            same = places[code] | down
            diagonal = (((same & up) + up) ^ up) | same
            gains, losses = (down | ~(diagonal | up)) << 1 | 1, (diagonal & up) << 1
            up, down = (losses | ~(diagonal | gains)) & full, diagonal & gains & full
            self._columns.append((up, down))
        self.distance = self._cell(len(word), len(goal))

    def _cell(self, read: int, reached: int) -> int:
        """The distance between the first `read` inputs and the first `reached` of the goal."""
        up, down = self._columns[read]
        below = (1 << reached) - 1
        return read + (up & below).bit_count() - (down & below).bit_count()

    def approach(self, remaining: int) -> Codes:
        """A word on a shortest way from the word to the goal, `remaining` edits from the goal."""
        word, goal = self._word, self._goal
        read, reached, left = len(word), len(goal), self.distance
        while left > remaining:
            changed = read and reached and word[read - 1] != goal[reached - 1]
            if read and reached and self._cell(read - 1, reached - 1) + changed == left:
                read, reached = read - 1, reached - 1
            elif read and self._cell(read - 1, reached) < left:
                read -= 1
            else:
                reached -= 1
            left = self._cell(read, reached)
        return word[:read] + goal[reached:]
