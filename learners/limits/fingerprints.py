"""Angluin's (1990) approximate fingerprints, as a teacher to play against.

A word has some blocks, each of two halves of `width` binary digits. A language of the class picks
one position for each block, and accepts if the halves of every block agree there. So there are
width^blocks languages, whose DFAs have about 3 · width · blocks states.

Words with equal halves are in every language, and a hypothesis that rejects one learns nothing.
But a small DFA cannot remember a half. If it accepts all those words, it also accepts one whose
halves differ in many positions, which few languages hold: an *approximate fingerprint*. So
equivalence queries about DFAs of polynomial size cannot learn DFAs in polynomial time.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from operator import or_

from querist.automata.errors import LimitError, UsageError
from querist.automata.machines import DFA
from querist.automata.model import common_alphabet
from querist.automata.symbols import Alphabet, Codes, Word
from querist.queries.oracles.languages import language_of

MAX_WIDTH, MAX_LANGUAGES, MAX_STEPS = 6, 4096, 2_000_000

_DIGITS = Alphabet("01")


def matching_halves(width: int, blocks: int | None = None) -> list[DFA]:
    """The class. By default there are as many blocks as a half has digits."""
    return [_language(width, positions) for positions in _choices(width, blocks)]


class FingerprintAdversary:
    """Answers strong equivalence queries with a word that rules out the fewest languages.

    Every answer is true of each language that is left. One adversary plays one game.
    """

    alphabet = _DIGITS

    def __init__(self, width: int, blocks: int | None = None) -> None:
        self._width, self._choices = width, _choices(width, blocks)
        self._blocks = len(self._choices[0])
        # A set of languages is an integer with a bit for each.
        self._left = (1 << len(self._choices)) - 1
        self._picking = [[0] * width for _ in range(self._blocks)]
        for language, positions in enumerate(self._choices):
            for block, position in enumerate(positions):
                self._picking[block][position] |= 1 << language
        self.ruled_out: list[int] = []
        """How many languages each query ruled out, while more than one was left."""

    @property
    def queries(self) -> int:
        """How many were asked while more than one language was left."""
        return len(self.ruled_out)

    @property
    def remaining(self) -> list[DFA]:
        """The languages that could still be the target."""
        left = (choice for index, choice in enumerate(self._choices) if self._left >> index & 1)
        return [_language(self._width, positions) for positions in left]

    def counterexample(self, hypothesis: DFA) -> Word | None:
        length = 2 * self._width * self._blocks
        right_length = DFA(
            _DIGITS, [[min(n + 1, length + 1)] * 2 for n in range(length + 2)], [length]
        )
        common_alphabet(language_of(hypothesis), right_length)
        dfa = language_of(hypothesis).with_alphabet(_DIGITS).complete().minimize()
        if self._left.bit_count() == 1:
            return self.remaining[0].shortest_difference(dfa)
        word, agreeing = dfa.shortest_outside(right_length), 0
        if word is None:
            agreeing, codes = min(self._candidates(dfa), key=lambda pair: pair[0].bit_count())
            word = _DIGITS.decode(codes)
        self._left &= ~agreeing
        self.ruled_out.append(agreeing.bit_count())
        return word

    def _candidates(self, dfa: DFA) -> Iterator[tuple[int, Codes]]:
        """Words of the right length, each with the languages that agree with `dfa` on it."""
        for accepted in (False, True):
            reached: dict[tuple[int, int], Codes] = {(dfa.initial, self._left): ()}
            steps = 0
            for picking in self._picking:
                exits = {
                    state: self._exits(dfa, state, accepted) for state in {s for s, _ in reached}
                }
                steps += 4**self._width * len(exits) + sum(len(exits[s]) for s, _ in reached)
                if steps > MAX_STEPS:
                    raise LimitError(f"the adversary passes the limit of {MAX_STEPS:,} steps")
                holding = [
                    reduce(or_, [each for i, each in enumerate(picking) if equal >> i & 1], 0)
                    for equal in range(2**self._width)
                ]
                reached = {
                    (target, languages & holding[equal]): word + block
                    for (state, languages), word in reached.items()
                    for target, equal, block in exits[state]
                }
            for (state, languages), word in reached.items():
                if dfa.is_accepting(state) == accepted:
                    yield languages if accepted else self._left & ~languages, word

    def _exits(self, dfa: DFA, state: int, fewest: bool) -> list[tuple[int, int, Codes]]:
        """Blocks, each with where it leads and the positions in which its halves are equal.

        Of those that lead to one state, only the least sets of positions matter, or the greatest.
        """
        blocks: dict[int, dict[int, Codes]] = {}
        halves = list(product((0, 1), repeat=self._width))
        for first, second in product(halves, halves):
            equal = sum([(a == b) << i for i, (a, b) in enumerate(zip(first, second))])
            blocks.setdefault(dfa.follow(first + second, state), {})[equal] = first + second
        return [
            (target, equal, block)
            for target, found in blocks.items()
            for equal, block in found.items()
            if not any(o != equal and o & equal == (o if fewest else equal) for o in found)
        ]


def _language(width: int, positions: Sequence[int]) -> DFA:
    """A state is the number of digits read, and the digit that is to come again, if any."""
    edges = []
    for read in range(2 * width * len(positions)):
        block, offset = divmod(read, 2 * width)
        first, second = positions[block], positions[block] + width
        for kept, digit in product("01" if first < offset <= second else [None], "01"):
            if offset != second or digit == kept:
                keeping = digit if offset == first else None if offset == second else kept
                edges.append(((read, kept), digit, (read + 1, keeping)))
    return DFA.from_edges(edges, (0, None), [(read + 1, None)], alphabet=_DIGITS)


def _choices(width: int, blocks: int | None) -> list[tuple[int, ...]]:
    blocks = width if blocks is None else blocks
    if not all(type(number) is int and number >= 1 for number in (width, blocks)):
        raise UsageError("the width and the number of blocks are whole numbers from 1")
    if width > MAX_WIDTH or blocks > MAX_LANGUAGES or width**blocks > MAX_LANGUAGES:
        raise LimitError(f"the limits are a width of {MAX_WIDTH}, and {MAX_LANGUAGES:,} languages")
    return list(product(range(width), repeat=blocks))
