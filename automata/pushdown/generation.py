"""Corpora for fuzzers: accepted words that cover a model, and rejected words next to them."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import count as counting
from itertools import islice
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.pushdown.paths import Paths
from querist.automata.pushdown.sampling import Sampler
from querist.automata.pushdown.table import Pushdown
from querist.automata.symbols import Alphabet, Codes
from querist.automata.text.alphabets import characters_of, is_characters
from querist.automata.text.ranges import CodeSet
from querist.automata.text.unicode import PRINTABLE_ASCII, SURROGATES

_CONTROLS = CodeSet((0, 9, 10, 0x20, 0x7F, 0xA0, 0x2028, 0x202A))
_STEPS = 8
_PATIENCE = 2000
"""After this many words in a row that are not new, the language counts as used up."""


def generate(
    alphabet: Alphabet,
    table: Pushdown,
    count: int | None,
    seed: int,
    rejected: bool,
    *,
    one_line: bool = False,
) -> list[Any]:
    """Distinct words: first those that cover the table, then random ones up to `count`.

    With `one_line`, they have no control characters but tabs, and no line ends.
    """
    if count is not None and (type(count) is not int or count < 0):
        raise UsageError(f"count must be a whole number of at least 0, not {count!r}")
    corpus = _Corpus(alphabet, table, random.Random(seed), one_line)
    words = dict.fromkeys(islice(corpus.distinct(corpus.cover(rejected)), count))
    if count is not None:
        words |= dict.fromkeys(islice(corpus.distinct(corpus.more(rejected)), count - len(words)))
    return list(words)


class _Corpus:
    def __init__(
        self, alphabet: Alphabet, table: Pushdown, rng: random.Random, one_line: bool
    ) -> None:
        self._alphabet, self._table, self._rng = alphabet, table, rng
        self._inputs = list(range(len(alphabet)))
        self._members: list[tuple[CodeSet, CodeSet]] = []
        if is_characters(alphabet):
            barred = SURROGATES | _CONTROLS if one_line else SURROGATES
            sets = [characters_of(alphabet, [code]) - barred for code in self._inputs]
            self._members = [(each & PRINTABLE_ASCII, each) for each in sets]
            self._inputs = [code for code in self._inputs if sets[code]]
            rows = [{c: move for c, move in row.items() if sets[c]} for row in table.rows]
            table = replace(table, rows=rows)
        self._paths = Paths(table)
        self._sampler = Sampler(self._paths, rng)
        self._places = list(self._paths.contexts)
        self._seen: set[Any] = set()
        self._repeats = 0
        self._join = "".join if is_characters(alphabet) else tuple

    def distinct(self, words: Iterator[Codes]) -> Iterator[Any]:
        for codes in words:
            word = self._join(map(self._symbol, codes))
            self._repeats = self._repeats + 1 if word in self._seen else 0
            if not self._repeats:
                self._seen.add(word)
                yield word

    def cover(self, rejected: bool) -> Iterator[Codes]:
        """Every edge; or at every place, an early end and each symbol that cannot follow."""
        paths, sampler, rng = self._paths, self._sampler, self._rng
        if not rejected:
            yield from map(paths.words.__getitem__, paths.finals[:1])
            sampler.unused = set(paths.edges)
            for edge in rng.sample(paths.edges, len(paths.edges)):
                if edge in sampler.unused:
                    yield sampler.through(edge, _STEPS)
            return
        gaps: list[tuple[Any, int | None]] = []
        for place in self._places:
            taken = {edge.code for edge in paths.leaving[place]}
            gaps += [(place, c) for c in (None, *self._inputs) if c not in taken]
        for place, code in rng.sample(gaps, len(gaps)):
            before, after = sampler.around(place, rng.randrange(_STEPS // 2))
            word = before if code is None else (*before, code, *after[rng.randrange(2) :])
            if not self._table.accepts(word):
                yield word

    def more(self, rejected: bool) -> Iterator[Codes]:
        """Random words, which grow longer as the short ones are used up."""
        rng, inputs = self._rng, self._inputs
        self._repeats = 0
        for index in counting():
            if self._repeats > _PATIENCE or not (self._places or rejected):
                return
            steps = rng.randrange(_STEPS + index.bit_length() + min(self._repeats, 100))
            before: Codes = ()
            after: Codes = ()
            if self._places:
                before, after = self._sampler.around(rng.choice(self._places), steps)
            if rejected and inputs:  # Insert, replace or delete one symbol.
                added = rng.choices(inputs, k=rng.randrange(2) if self._places else steps)
                after = (*added, *after[rng.randrange(2) if added else 1 :])
            if self._table.accepts(before + after) != rejected:
                yield before + after
            else:
                self._repeats += 1

    def _symbol(self, code: int) -> Any:
        if not self._members:
            return self._alphabet[code]
        printable, every = self._members[code]
        return chr(
            _any_member(printable if printable and self._rng.random() < 0.85 else every, self._rng)
        )


def _any_member(characters: CodeSet, rng: random.Random) -> int:
    """Most of Unicode is unassigned, so the earlier members are favoured."""
    span = rng.choice(characters.ranges)
    return span[rng.randrange(min(len(span), 1 << rng.randrange(5, 22)))]
