"""Deterministic PFAs from the distribution of the next symbol, as a language model gives it.

Each answer is already conditional on its prefix, so rows need no factor. The system is never asked
what follows a prefix that it has called impossible.
"""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.probabilistic import END, PFA, uniform_pfa
from querist.automata.probabilistic.weighted import TOLERANCE
from querist.automata.symbols import Codes, Symbol, Word
from querist.learners.factored import GuidedWalks
from querist.learners.probabilistic import common
from querist.learners.probabilistic.rows import IMPOSSIBLE, TolerantLearner
from querist.learners.probabilistic.testing import skeleton
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.gateway import Gateway

Chances: TypeAlias = tuple[float, ...]
"""Of each input, and last of the end. Empty after an impossible prefix."""

_SLACK = 0.02  # How far from 1 an answer may add up: half precision needs this much.


class NextSymbolLearner(TolerantLearner):
    """The system returns what may follow a prefix.

    That is a mapping from symbols to probabilities, with `END` for the end of the word; or a
    sequence with the probability of each input in order and then, if words end, of the end.
    """

    asks = "next symbol"
    shape = "words"

    def __init__(self, tolerance: float = TOLERANCE, absolute: float = 0.0) -> None:
        """Two probabilities count as equal within ``tolerance * the smaller + absolute``."""
        self.tolerance = common.checked_tolerance(tolerance)
        if not (isinstance(absolute, int | float) and 0 <= absolute < 1):
            raise UsageError(f"absolute must be a number from 0 to below 1, not {absolute!r}")
        self.absolute = absolute

    def teacher(self, target: Model) -> object:
        if not isinstance(target, PFA):
            raise UsageError(f"a {type(target).__name__} has no next-symbol distributions")
        return target.next_probabilities

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._chances = cache(lambda label: self._read(gateway.tree.outputs.values[label]))
        self._alike = cache(self._within_tolerance)
        super().start(gateway, rng)

    def refine(self, counterexample: Codes) -> None:
        super().refine(counterexample[: self._first_misfit(self.hypothesis(), counterexample)])

    def default_equivalence(self) -> Equivalence:
        return _Prefixes(skeleton)

    def hypothesis(self) -> PFA:
        alphabet = self._gateway.alphabet
        if not self.red:
            return uniform_pfa(alphabet)
        moves = [
            [(c, p, self._target(s)) for c, (p, s) in enumerate(zip(self._own(row), after)) if p]
            for row, after in self.red.items()
        ]
        return PFA.from_moves(alphabet, {0: 1.0}, moves, [self._own(row)[-1] for row in self.red])

    def _own(self, row: int) -> Chances:
        chances: Chances = self.cells[row][0]
        return chances

    def _ask(self, rows: Sequence[int], words: Sequence[Codes]) -> list[list[Chances]]:
        """Ask one step at a time, and no further than is possible."""
        gateway, tree = self._gateway, self._gateway.tree
        walks = [(row, word) for row in rows for word in words]
        found: list[Chances] = [()] * len(walks)
        live = [(i, row) for i, (row, _) in enumerate(walks) if self._is_possible(row)]
        for depth in range(max(map(len, words)) + 1):
            gateway.ask_all([((), node) for _, node in live])
            reached, live = live, []
            for index, node in reached:
                chances, word = self._stated(node), walks[index][1]
                if depth == len(word):
                    found[index] = chances
                elif chances[word[depth]]:
                    live.append((index, tree.child(node, word[depth])))
        return [found[start : start + len(words)] for start in range(0, len(found), len(words))]

    def _is_possible(self, row: int) -> bool:
        tree = self._gateway.tree
        return not row or self._stated(tree.parent[row])[tree.symbol[row]] > 0

    def _stated(self, node: int) -> Chances:
        return self._chances(self._gateway.tree.label[node])

    def agrees(self, hypothesis: PFA, word: Word, answer: Symbol) -> bool:
        """A word's probability depends on every step of the way, so all of them must fit."""
        return self._first_misfit(hypothesis, self._gateway.alphabet.encode(word)) is None

    def _first_misfit(self, hypothesis: PFA, word: Codes) -> int | None:
        gateway, state = self._gateway, hypothesis.initial
        node = gateway.ask(())
        for length in range(len(word) + 1):
            chances = self._stated(node)
            if not self._alike(hypothesis.chances[state], chances):
                return length
            if length == len(word) or not chances[word[length]]:
                break
            state = hypothesis.fans[state][word[length]][0][1]
            node = gateway.tree.child(node, word[length])
            if not gateway.tree.label[node]:
                gateway.ask((), node)
        return None

    def _explains(self, rows: Sequence[int], word: Codes, position: int) -> bool:
        return self._alike(self._own(self._red_row(rows[-1])), self._rest(rows, word, position))

    def _within_tolerance(self, left: Chances, right: Chances) -> bool:
        limit = math.log1p(self.tolerance)
        return all(abs(a - b) <= limit for a, b in zip(self._logs(left), self._logs(right)))

    def _logs(self, chances: Chances) -> list[float]:
        shift, width = self.absolute / self.tolerance, len(self._gateway.alphabet) + 1
        return [math.log(p + shift) if p else IMPOSSIBLE for p in chances or [0.0] * width]

    def _split(self, cells: Sequence[Chances]) -> tuple[None, list[float]] | None:
        return (None, [x for cell in cells for x in self._logs(cell)]) if cells[0] else None

    def _read(self, answer: Symbol) -> Chances:
        alphabet = self._gateway.alphabet
        if isinstance(answer, frozenset):
            listed = [0.0] * (len(alphabet) + 1)
            for symbol, chance in answer:
                if symbol not in alphabet and symbol is not END:
                    raise UsageError(
                        f"the system predicts {symbol!r:.40}, which is not in the alphabet; "
                        "None stands for the end of a word"
                    )
                listed[alphabet.code(symbol) if symbol in alphabet else -1] = chance
        elif isinstance(answer, tuple) and len(answer) - len(alphabet) in (0, 1):
            listed = [*answer, 0.0][: len(alphabet) + 1]
        else:
            raise UsageError(
                f"a next-symbol distribution is a mapping, or {len(alphabet)} probabilities and "
                f"then that of the end; the system gave {answer!r:.60}"
            )
        chances = list(map(common.read_probability, listed))
        total = math.fsum(chances)
        if abs(total - 1) > _SLACK:
            raise UsageError(f"the probabilities of the next symbol add up to {total:.6g}, not 1")
        return tuple([chance / total for chance in chances])


@dataclass(frozen=True)
class _Prefixes(GuidedWalks):
    """Tests one step at a time, so that the hypothesis vouches for each prefix that is asked."""

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        dfa, tree, tested = self.skeleton(hypothesis), trial.gateway.tree, set()
        quota = trial.effort * (3000 + 30 * len(dfa) * len(dfa.alphabet))
        for word in super().words(hypothesis, trial):
            node = 0
            for length, code in enumerate(word[: len(dfa.trace(word, dfa.initial))], 1):
                node = tree.child(node, code)
                if node not in tested:
                    tested.add(node)
                    yield word[:length]
            trial.gateway.meter.check_time()
            if len(tested) > quota:
                return
