"""Finding which symbols are brackets.

Nesting shows as two parts of an accepted word that may be repeated together but not alone, as in
Jia and Tan's V-Star. The first part then holds an opening bracket and the second a closing one.
Which symbols they are is chosen so that every accepted word seen to matter is balanced.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, combinations, islice, takewhile
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.text.constants import (
    BRACKET_CHOICES,
    DEEP_WORD,
    LONGEST_SUFFIX,
    MOST_EXAMPLES,
    NESTING_TESTS,
    PAIRS,
)
from querist.learners.text.membership import Membership, encoded

_Choice = tuple[frozenset[int], frozenset[int]]
_LONGEST_PART = 12


class Nesting(NamedTuple):
    """A word cut at four places. The parts `a:b` and `c:d` may repeat together."""

    word: Codes
    a: int
    b: int
    c: int
    d: int

    def pumped(self, left: int, right: int) -> Codes:
        word, a, b, c, d = self
        return word[:a] + word[a:b] * left + word[b:c] + word[c:d] * right + word[d:]


class Brackets:
    def __init__(self, member: Membership) -> None:
        self._member, gateway = member, member.gateway
        self._pairs = {pair[0]: pair[1] for pair in encoded(gateway.alphabet, PAIRS)}
        self.opening: frozenset[int] = frozenset()
        self.closing: frozenset[int] = frozenset()
        self.tolerant = False
        """Whether a closing bracket that has nothing to close counts as a plain symbol."""
        self.given_up = False
        self.tests = 0
        """The guesses asked since the brackets last changed."""
        self._nestings: list[Nesting] = []
        shortest = islice(filter(member, sorted(gateway.examples, key=len)), MOST_EXAMPLES)
        self.examples = sorted(
            {w for word in shortest for w in self._excerpts(word)}, key=lambda w: (len(w), w)
        )
        """Short accepted words: the shortest examples, or the beginnings of long ones."""
        self._accepted = list(self.examples)
        self._tried: set[Codes] = set()

    def _excerpts(self, example: Codes) -> Iterator[Codes]:
        if len(example) <= LONGEST_SUFFIX:
            yield example
            return
        end = 1
        while end <= 2 * LONGEST_SUFFIX:
            if self._member(word := example[:end] + self.unclosed(example[:end])):
                yield word
                end += end // 2
            end += 1

    def counts(self, accepted: Codes, at: int) -> bool:
        """Whether the symbol at a position is a bracket there, as one inside a string is not."""
        return self._height(accepted, at, (self.opening, self.closing)) != 0

    def unclosed(self, symbols: Iterable[int], before: Codes = ()) -> Codes:
        """The usual closing brackets that are due after `symbols`, if `before` were due."""
        due = before
        for code in symbols:
            if code in self.opening or code in self._pairs:
                due = (self._pairs[code] if code in self._pairs else min(self.closing), *due)
            elif due[:1] == (code,):
                due = due[1:]
        return due

    def _height(self, word: Codes, at: int, choice: _Choice) -> int:
        """A true bracket cannot be left out, doubled or turned round."""
        opening, closing = choice
        if word[at] not in opening and word[at] not in closing:
            return 0
        opposite = sorted(closing if word[at] in opening else opening)[:1]
        for stand_in in (), word[at : at + 1] * 2, opposite:
            if self._member((*word[:at], *stand_in, *word[at + 1 :])):
                return 0
        return 1 if word[at] in opening else -1

    # Looking for nesting

    def search(self, guesses: Iterable[Nesting], predicts: Callable[[Codes], bool]) -> bool:
        """Whether some guess is nesting that `predicts` misses, and so changed the brackets."""
        member = self._member
        for guess in () if self.given_up else guesses:
            twice = guess.pumped(2, 2)
            if twice in self._tried or predicts(guess.pumped(2, 1)) or predicts(guess.pumped(1, 2)):
                continue
            if predicts(twice) and predicts(guess.pumped(DEEP_WORD, DEEP_WORD)):
                continue
            self._tried.add(twice)
            self.tests += 1
            together = (guess.pumped(n, n) for n in (2, 3, 7))
            alone = (guess.pumped(*p) for n in (2, 3, 4, 5, 6, 13) for p in ((n, 1), (1, n)))
            if all(map(member, together)) and not any(map(member, alone)) and self._explain(guess):
                return True
        return False

    def search_examples(self) -> None:
        for word in self.examples:
            guesses = [*self.usual(word), *islice(repeated(word), NESTING_TESTS // 10)]
            while self.search(guesses, lambda _: False):
                guesses = list(self.usual(word))

    def any_parts(self, words: Iterable[Codes]) -> Iterator[Nesting]:
        """Every guess about the words, for as long as the allowance lasts."""
        guesses = islice(chain.from_iterable(map(_all_guesses, words)), 30 * NESTING_TESTS)
        return takewhile(lambda _: self.tests < NESTING_TESTS, guesses)

    def usual(self, word: Codes) -> Iterator[Nesting]:
        """Guesses that start and end at a usual pair of brackets that is not yet known."""
        starts: list[int] = []
        for end, code in enumerate(word):
            if code in self._pairs:
                starts.append(end)
            elif starts and self._pairs[word[starts[-1]]] == code:
                start = starts.pop()
                if word[start] not in self.opening or code not in self.closing:
                    for cut in range(start + 1, min(end, start + _LONGEST_PART) + 1):
                        yield Nesting(word, start, cut, end, end + 1)

    # Choosing the symbols

    def balance(self, accepted: Codes) -> None:
        """Change the brackets so that a word is balanced, or else make do with fewer demands."""
        self._accepted.append(accepted)
        if not self._choose():
            self._accepted.pop()
            if self.tolerant:
                self.opening = self.closing = frozenset()
                self.given_up = True
                self._insist()
            self.tolerant = True

    def _explain(self, nesting: Nesting) -> bool:
        self._nestings.append(nesting)
        if self._choose():
            return True
        self._insist()
        self._nestings.pop()
        return False

    def _insist(self) -> None:
        """Store a word so deep that no model without its brackets can come to an end."""
        self._member(self.deep_word())

    def deep_word(self) -> Codes:
        """The nesting that was found last, repeated more often than a DFA is allowed to grow."""
        return self._nestings[-1].pumped(2 * DEEP_WORD, 2 * DEEP_WORD)

    def _choose(self) -> bool:
        """Add to the brackets if that will do, and otherwise start afresh. Fewest symbols first."""
        current: _Choice = self.opening, self.closing
        for start in dict.fromkeys([current, (frozenset(), frozenset())]):
            choices, seen = [start], {start}
            for choice in islice(choices, BRACKET_CHOICES):
                larger = self._extensions(choice)
                if larger is None and choice != current:
                    (self.opening, self.closing), self.tests = choice, 0
                    return True
                choices += (fresh := [each for each in larger or () if each not in seen])
                seen.update(fresh)
        return False

    def _extensions(self, choice: _Choice) -> list[_Choice] | None:
        """Ways to meet the first demand that `choice` fails; None if it fails none."""
        opening, closing = choice
        pumped = (nesting.pumped(n, n) for nesting in self._nestings for n in (1, 2))
        for word, a, b, c, d in self._nestings:
            if sum(self._height(word, at, choice) for at in range(a, b) if closing) <= 0:
                pairs = [(x, z) for x in word[a:b] for z in reversed(word[c:d]) if x != z]
                pairs.sort(key=lambda pair: self._pairs.get(pair[0]) != pair[1])
                free = ((x, z) for x, z in pairs if x not in closing and z not in opening)
                return list(dict.fromkeys((opening | {x}, closing | {z}) for x, z in free))
        for word in (*pumped, *self._accepted):
            heights = [0, *accumulate((code in opening) - (code in closing) for code in word)]
            if min(heights) < 0 or heights[-1]:
                heights = [0, *accumulate(self._height(word, i, choice) for i in range(len(word)))]
            unused = [code for code in dict.fromkeys(word) if code not in opening | closing]
            if min(heights) < 0:
                return [(opening | {code}, closing) for code in unused]
            if heights[-1]:
                return [(opening, closing | {code}) for code in reversed(unused)]
        return None


def repeated(word: Codes) -> Iterator[Nesting]:
    """Guesses whose two parts both stand three times in a row, as they do where a DFA grows."""
    runs = [
        (start, start + length)
        for start in range(len(word))
        for length in range(1, _LONGEST_PART + 1)
        if word[start : start + 3 * length] == (part := word[start : start + length]) * 3
        and word[max(0, start - length) : start] != part
        and part[:1] * length != part[: length * (length > 1)]
    ]
    for (a, b), (c, d) in combinations(runs, 2):
        for left, right in (1, 1), (2, 1), (1, 2), (3, 1), (1, 3):
            if (end := a + left * (b - a)) <= c:
                yield Nesting(word, a, end, c, c + right * (d - c))


def _all_guesses(word: Codes) -> Iterator[Nesting]:
    """Every guess, those with the shortest parts first."""
    size = len(word)
    for both in range(2, min(size, 2 * _LONGEST_PART) + 1):
        for left in range(1, both):
            for a in range(size - both + 1):
                for c in range(size - both + left, a + left - 1, -1):
                    yield Nesting(word, a, a + left, c, c + both - left)
