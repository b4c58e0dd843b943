"""NL* (Bollig, Habermehl, Kern and Leucker, 2009), on the observation table of L*.

A row is read as the set of experiments that it accepts. It is *prime* if it is not the union of
the rows strictly inside it. L* makes a state of every distinct row, and NL* of the primes only.
The result is the canonical residual automaton, which is never larger than the minimal DFA.
"""

import random
from functools import reduce
from operator import or_
from typing import TypeAlias

from querist.automata.errors import UsageError
from querist.automata.nfa import NFA
from querist.automata.symbols import ACCEPT, REJECT, Codes, show, show_word
from querist.automata.text import TEXT
from querist.learners.base import Learner
from querist.learners.nfa.testing import NFATester
from querist.learners.table import ObservationTable
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

Content: TypeAlias = int
"""A bit for each experiment, set if the row accepts it. The lowest is the empty word's."""


class NLStar(Learner):
    shape = "words"

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        if gateway.alphabet is TEXT:
            raise UsageError("nlstar needs a list of inputs; for any text, use the default learner")
        self._gateway = gateway
        self._model = NFA(gateway.alphabet, [[[]] * len(gateway.alphabet)], [])
        self._content: dict[int, Content] = {}
        self._columns: dict[int, int] = {}  # How many cells of each row are in its content.
        self.table = ObservationTable(gateway)
        self.table.promote(ROOT)
        self._settle()

    def refine(self, counterexample: Codes) -> None:
        """Its suffixes become experiments, shortest first, until the hypothesis gets it right."""
        for start in reversed(range(len(counterexample))):
            if (suffix := counterexample[start:]) not in self.table.experiments:
                self.table.add_experiments([suffix])
                self._settle()
                if self._gateway.refute(self._model, counterexample) is None:
                    return

    def hypothesis(self) -> NFA:
        return self._model

    def default_equivalence(self) -> Equivalence:
        return NFATester(lambda: self.table)

    def _settle(self) -> None:
        table = self.table
        while True:
            self._read()
            primes = self._primes()
            if unclosed := [row for row in primes if row not in table.red]:
                for row in unclosed:
                    table.promote(row)
            elif (experiment := self._inconsistency()) is not None:
                table.add_experiments([experiment])
            else:
                self._model = self._automaton(primes)
                return

    def _read(self) -> None:
        """Bring each row's content up to date with its cells."""
        tree = self._gateway.tree
        for row, cells in self.table.cells.items():
            content, known = self._content.get(row, 0), self._columns.get(row, 0)
            for column, cell in enumerate(cells[known:], known):
                if tree.label[cell] == ACCEPT:
                    content |= 1 << column
                elif tree.label[cell] != REJECT:
                    word = show_word(tree.alphabet.decode(tree.word(cell)))
                    answer = show(tree.outputs.values[tree.label[cell]])
                    raise UsageError(
                        f"nlstar needs True or False, but the answer to {word:.80} is {answer:.80}"
                    )
            self._content[row], self._columns[row] = content, len(cells)

    def _primes(self) -> list[int]:
        """One row for each prime content: a red one if there is any."""
        first: dict[Content, int] = {}
        for row in (*self.table.red, *self.table.blue):
            first.setdefault(self._content[row], row)
        primes: set[Content] = set()
        for content in sorted(first):  # A row comes after all the rows inside it.
            if reduce(or_, [prime for prime in primes if not prime & ~content], 0) != content:
                primes.add(content)
        return [row for content, row in first.items() if content in primes]

    def _inconsistency(self) -> Codes | None:
        """If one red row is inside another but its successor is not: an experiment to show it."""
        content, red = self._content, self.table.red
        for small, ours in red.items():
            for large in [row for row in red if not content[small] & ~content[row]]:
                for code, (one, other) in enumerate(zip(ours, red[large])):
                    if outside := content[one] & ~content[other]:
                        column = (outside & -outside).bit_length() - 1
                        return code, *self.table.experiments[column]
        return None

    def _automaton(self, primes: list[int]) -> NFA:
        """Where a DFA would go to a row, this goes to every prime inside that row."""
        if not primes:
            return self._model  # Still the first, which accepts nothing.
        contents = [self._content[row] for row in primes]

        def inside(row: int) -> list[int]:
            outside = ~self._content[row]
            return [state for state, content in enumerate(contents) if not content & outside]

        transitions = [map(inside, self.table.red[row]) for row in primes]
        accepting = [state for state, content in enumerate(contents) if content & 1]
        return NFA(self._gateway.alphabet, transitions, accepting, inside(ROOT))
