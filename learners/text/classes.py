"""The alphabet, divided into classes that are split only where the system tells symbols apart.

The alphabet is first cut into *groups* of symbols that are likely to be treated alike. A few
*samples* stand for each group. If two samples of one group are answered differently, the border
between them is found by bisection, and its two sides become samples too.
"""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable
from itertools import pairwise

from querist.automata.symbols import Alphabet, Codes
from querist.automata.text import TEXT, CodeSet, is_characters
from querist.automata.text.alphabets import plainest
from querist.automata.text.unicode import groups as unicode_groups
from querist.learners.text.constants import LISTED_ALPHABET, SCRIPTS, SMALL_ALPHABET
from querist.learners.text.membership import Membership


def groups_of(alphabet: Alphabet) -> list[CodeSet]:
    if alphabet is TEXT:
        return unicode_groups()
    size = len(alphabet)
    step = 1 if size <= LISTED_ALPHABET else size // 200
    return [CodeSet((start, min(start + step, size))) for start in range(0, size, step)]


class Classes:
    def __init__(self, alphabet: Alphabet, member: Membership, seen: Iterable[int]) -> None:
        """The symbols in `seen` are samples from the start."""
        self.alphabet, self._member = alphabet, member
        groups = groups_of(alphabet)
        small = len(alphabet) <= SMALL_ALPHABET
        self._pieces = [[group] for group in groups] if small else [groups]
        """For each class, its part of each group."""
        self.sets = list(map(CodeSet.union, self._pieces))
        self.representatives = list(map(self._plainest, self.sets))
        more = TEXT.encode(SCRIPTS) if alphabet is TEXT else [group[-1] for group in groups]
        self.samples = sorted({*(group[0] for group in groups), *more, *seen})
        self._known: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.sets)

    def of(self, code: int) -> int:
        if code not in self._known:
            holding = (index for index, each in enumerate(self.sets) if code in each)
            self._known[code] = next(holding, 0)
        return self._known[code]

    def encode(self, word: Codes) -> Codes:
        try:
            return tuple(map(self._known.__getitem__, word))
        except KeyError:
            return tuple(map(self.of, word))

    def spell(self, classes: Iterable[int]) -> Codes:
        return tuple(map(self.representatives.__getitem__, classes))

    def isolate(self, code: int) -> None:
        """Give a symbol a class of its own. Only for use before there are states."""
        old = self.of(code)
        if len(self.sets[old]) > 1:
            self._move(old, CodeSet.of([code]))
            self.representatives[old] = self._plainest(self.sets[old])

    def split(self, odd: int, before: Codes, after: Codes) -> tuple[int, int]:
        """Move `odd` and its like out of their class, and give the old class and the new.

        Between `before` and `after`, `odd` is not answered as its representative is.
        """
        old, member = self.of(odd), self._member
        usual = member((*before, self.representatives[old], *after))

        def differs(code: int) -> bool:
            return member((*before, code, *after)) != usual

        self._sample(odd)
        self._sample(self.representatives[old])
        pieces = self._pieces[old]
        all(member.fetched((*before, c, *after) for c in self.samples if self.of(c) == old))
        parts = [self._differing(piece, differs) for piece in pieces]
        # A range of code points, such as a script, cuts across the groups.
        spans = [part for part, piece in zip(parts, pieces) if part and part != piece]
        for span in spans:
            for piece in pieces:
                if (first := piece.rank(span[0])) < piece.rank(span[-1]):
                    self._sample(piece[first])
        if spans:
            parts = [self._differing(piece, differs) for piece in pieces]
        return old, self._move(old, CodeSet.union(parts))

    def _differing(self, piece: CodeSet, differs: Callable[[int], bool]) -> CodeSet:
        """The members of `piece` that differ, judged by the samples on either side of each."""
        low, high = (bisect_left(self.samples, code) for code in (piece[0], piece[-1] + 1))
        ranks = {piece.rank(code) for code in self.samples[low:high] if code in piece} | {0}
        if not any(differs(piece[rank]) for rank in ranks):
            return CodeSet()
        bounds = [0] if differs(piece[0]) else []
        for left, right in pairwise(sorted({*ranks, len(piece) - 1})):
            if (answer := differs(piece[right])) != differs(piece[left]):
                right = bisect_left(
                    range(right),
                    True,
                    left + 1,
                    key=lambda r: differs(piece[r]) == answer,
                )
                self._sample(piece[right - 1])
                self._sample(piece[right])
                bounds.append(piece[right])
        return piece & CodeSet((*bounds, piece[-1] + 1) if len(bounds) % 2 else tuple(bounds))

    def _move(self, old: int, moved: CodeSet) -> int:
        touched = [piece for piece in self._pieces[old] if not self._apart(piece, moved)]
        kept = (piece - moved if piece in touched else piece for piece in self._pieces[old])
        self._pieces[old] = [piece for piece in kept if piece]
        self._pieces.append([piece if piece <= moved else piece & moved for piece in touched])
        self.representatives.append(self._plainest(moved))
        self.sets[old : old + 1], self._known = [self.sets[old] - moved], {}
        self.sets.append(moved)
        return len(self) - 1

    @staticmethod
    def _apart(piece: CodeSet, other: CodeSet) -> bool:
        return all(other.rank(span.start) == other.rank(span.stop) for span in piece.ranges)

    def _sample(self, code: int) -> None:
        if code not in self.samples:
            insort(self.samples, code)

    def _plainest(self, members: CodeSet) -> int:
        """The representative: it stands for its class in every word that reaches a state."""
        alphabet = self.alphabet
        if alphabet is TEXT:
            return plainest(members)
        if len(alphabet) <= LISTED_ALPHABET and is_characters(alphabet):
            return alphabet.code(chr(plainest(CodeSet.of(ord(alphabet[c]) for c in members))))
        return members[0]
