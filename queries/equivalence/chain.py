"""Several oracles in turn."""

from querist.automata.model import Model
from querist.automata.symbols import Word
from querist.queries.equivalence.base import Equivalence, Trial, require


class Chain:
    """Asks each oracle until one has a counterexample. Put the cheapest first."""

    def __init__(self, *oracles: Equivalence) -> None:
        require(bool(oracles), "a Chain needs at least one oracle")
        for oracle in oracles:
            usable = isinstance(oracle, Equivalence) and not isinstance(oracle, type)
            require(usable, f"a Chain is made of oracles such as RandomWp(), not {oracle!r:.80}")
        self.oracles = oracles

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        found = (oracle.find_counterexample(hypothesis, trial) for oracle in self.oracles)
        return next((word for word in found if word is not None), None)
