"""Angluin's (1988) lower bound, as a teacher to play against.

A lock accepts one word. Any two locks share no word, so a "no" to a membership, subset or weak
equivalence query rules out at most one of them. The 2^k locks of k binary digits have k + 2 states
each, so these queries cannot learn DFAs in polynomial time. A strong equivalence query about a lock
does no better.
"""

from collections.abc import Iterable
from itertools import product

from querist.automata.errors import LimitError, UsageError
from querist.automata.machines import DFA
from querist.automata.symbols import Alphabet, Codes, Symbol, Word
from querist.queries.oracles import finite_dfa

MAX_LOCKS = 2**16


def locks(length: int, alphabet: Iterable[Symbol] = "01") -> list[DFA]:
    """For each word of this length, the DFA that accepts it alone."""
    inputs = Alphabet(alphabet)
    return [finite_dfa([inputs.decode(key)], inputs) for key in _keys(length, inputs)]


class LockAdversary:
    """Says no for as long as some lock would, which forces n − 1 queries on a learner.

    It never lies: every answer is true of each lock that is left. Calling it asks membership, so it
    can be the system of any learner. One adversary plays one game.
    """

    def __init__(self, length: int, alphabet: Iterable[Symbol] = "01") -> None:
        self.alphabet = Alphabet(alphabet)
        self._keys = dict.fromkeys(_keys(length, self.alphabet))
        self.queries = 0
        """How many were asked while more than one lock was left."""

    @property
    def remaining(self) -> list[Word]:
        """The words that could still be the key."""
        return list(map(self.alphabet.decode, self._keys))

    def member(self, word: Iterable[Symbol]) -> bool:
        return not self._deny(word)

    __call__ = member

    def excess(self, hypothesis: DFA) -> Word | None:
        if len(self._keys) == 1:
            return hypothesis.shortest_outside(finite_dfa(self.remaining, self.alphabet))
        word = hypothesis.shortest_accepted()
        self._deny(word)
        return word

    def counterexample(self, hypothesis: DFA) -> Word | None:
        """Only a hypothesis that accepts nothing, and so is no lock, forces it to name the key."""
        if len(self._keys) > 1:
            word = hypothesis.shortest_accepted()
            self._deny(word)
            if word is not None:
                return word
            self._keys = dict.fromkeys([next(iter(self._keys))])
        return finite_dfa(self.remaining, self.alphabet).shortest_difference(hypothesis)

    def is_equivalent(self, hypothesis: DFA) -> bool:
        word = hypothesis.shortest_accepted()
        is_lock = word is not None and hypothesis.equivalent(finite_dfa([word], self.alphabet))
        return not self._deny(word if is_lock else None)

    def _deny(self, word: Iterable[Symbol] | None) -> bool:
        """Rule out `word` as the key, unless it is the last one."""
        key = None if word is None else self.alphabet.encode(word)
        if len(self._keys) == 1:
            return key not in self._keys
        self.queries += 1
        if key is not None:
            self._keys.pop(key, None)
        return True


def _keys(length: int, alphabet: Alphabet) -> list[Codes]:
    if type(length) is not int or length < 0 or not alphabet:
        raise UsageError("locks need an alphabet, and a length of 0 or more")
    if length > MAX_LOCKS or len(alphabet) ** length > MAX_LOCKS:
        raise LimitError(f"that is more than the limit of {MAX_LOCKS:,} locks")
    return list(product(range(len(alphabet)), repeat=length))
