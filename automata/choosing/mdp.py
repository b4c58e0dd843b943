"""Markov decision processes whose outputs sit on transitions."""

from collections.abc import Hashable, Iterable
from typing import Self

from querist.automata.choosing.core import ChoosingMachine, NondeterministicMealy
from querist.automata.choosing.intervals import interval
from querist.automata.choosing.strategies import Goal, Product, Strategy
from querist.automata.errors import UsageError
from querist.automata.model import keeps_unfinished
from querist.automata.symbols import Symbol, identity, show


class MDP(ChoosingMachine):
    """A machine in which each output of an input has a probability."""

    kind = "mdp"
    has_chances = True

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Symbol, Symbol, Hashable, float]],
        initial: Hashable,
        *,
        states: Iterable[Hashable] = (),
        alphabet: Iterable[Symbol] | None = None,
    ) -> Self:
        """Build from ``(source, input, output, target, probability)``."""
        weighted = ((p, symbol, output, q, chance, 0) for p, symbol, output, q, chance in edges)
        return cls.from_weighted_edges(weighted, initial, states, alphabet)

    def chance(self, state: int, symbol: Symbol, output: Symbol) -> float:
        """The probability that `symbol` gives `output` in `state`."""
        outcome = self.outcome(state, symbol, output)
        return 0.0 if outcome is None else outcome.chance

    def interval(
        self, state: int, symbol: Symbol, output: Symbol, confidence: float = 0.95
    ) -> tuple[float, float]:
        """The confidence interval of `chance`: a single point if the model was not learned."""
        outcome, samples = self.outcome(state, symbol, output), self.samples(state, symbol)
        if outcome is None:
            return 0.0, self.unseen_chance(state, symbol, confidence)
        return interval(outcome.seen, samples, confidence) if samples else (outcome.chance,) * 2

    def answer(self, word: Iterable[Symbol]) -> dict[Symbol, float]:
        """The probability of each output that the last step of `word` can give."""
        return {self.values[label]: chance for label, chance in self._last_outputs(word).items()}

    @keeps_unfinished
    def without_chances(self) -> NondeterministicMealy:
        """The smallest machine that says what can happen, and not how often."""
        fields = self.alphabet, self.outcomes, self.values, self.initial, self.names
        return NondeterministicMealy.from_codes(*fields).minimize()

    def greatest(self, output: Symbol, within: int | None = None) -> Strategy:
        """The strategy that is likeliest to see `output` within so many steps, or ever."""
        return Product(self, self._seeing(output)).optimise(within, greatest=True)

    def least(self, output: Symbol, within: int | None = None) -> Strategy:
        """The strategy that is least likely to see `output` within so many steps, or ever."""
        return Product(self, self._seeing(output)).optimise(within, greatest=False)

    def _seeing(self, output: Symbol) -> Goal:
        shown = self.shown_outputs()
        wanted = [label for label in shown if identity(self.values[label]) == identity(output)]
        if not wanted:
            known = ", ".join(repr(self.values[label]) for label in shown)
            raise UsageError(f"the model has no output {output!r:.60}; it has {known:.300}")
        return Goal(show(output), 0, lambda _, code, label: None if label in wanted else 0)
