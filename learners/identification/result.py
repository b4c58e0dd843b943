"""The result of a search for outcomes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from querist.automata.symbols import Symbol, identity, show_distinctly, show_word
from querist.automata.wording import counted, headed
from querist.learners.identification.monomials import Monomial
from querist.learners.result import Outcome
from querist.queries.induced import InducedOracle, Shape
from querist.queries.induced.space import show_arguments


class Witnesses(Mapping[Symbol, Any]):
    """A mapping from outcomes that, unlike a dict, keeps ``1`` apart from ``True``."""

    def __init__(self, pairs: Iterable[tuple[Symbol, Any]]) -> None:
        self._pairs = {identity(outcome): (outcome, witness) for outcome, witness in pairs}

    def __getitem__(self, outcome: Symbol) -> Any:
        if (pair := self._pairs.get(identity(outcome))) is None:
            raise KeyError(outcome)
        return pair[1]

    def __iter__(self) -> Iterator[Symbol]:
        return (outcome for outcome, _ in self._pairs.values())

    def __len__(self) -> int:
        return len(self._pairs)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{key!r}: {value!r}" for key, value in self.items()) + "}"


@dataclass(frozen=True, repr=False, kw_only=True)
class Coverage(Outcome):
    """What `cover` found: an input for each outcome, and what is known of the rest."""

    witnesses: Witnesses
    """An input for each outcome, in the order found. The system really gave each of them."""
    complete: bool
    """Every wanted outcome has a witness or, if none were named or counted, no other exists."""
    missing: tuple[Symbol, ...]
    """The outcomes that were named and have no witness."""
    claims: tuple[str, ...] = ()
    """What is known about outcomes that were not found, in sentences."""
    failures: Mapping[str, Any] = field(default_factory=dict)
    """An input for each class of exception that the function raised. These are no outcomes."""
    unexplored: float | None = None
    """At most this much mass is outside the `hulls`. The rest is known only by its shape."""
    unseen: float = 1.0
    """Any one outcome without a witness has less mass than this, with 95% confidence."""
    contradiction: str | None = None
    """How the answers refuted the assumed shape, if they did."""
    hulls: Mapping[Symbol, Shape] = field(default_factory=dict)
    monomials: Mapping[Symbol, Monomial] = field(default_factory=dict)
    """Over Booleans: each outcome's monomial, if it is complete and no answer refutes the shape."""
    found_after: Mapping[Symbol, int] = field(default_factory=dict)
    """How many distinct inputs had been tried when each outcome first appeared."""
    oracle: InducedOracle | None = field(default=None, compare=False)
    model: Any = None
    """For a state machine, the best model when the search ended."""

    def summary(self) -> list[tuple[str, str]]:
        cost, count = self.cost, len(self.witnesses)
        names = show_distinctly([*self.witnesses, *self.missing])
        width = min(max(map(len, names[:count]), default=0), 40)
        found = [
            f"{name:<{width}}  {self._show(witness)}"
            + (f"  (try {self.found_after[outcome]:,})" if self.found_after else "")
            for name, (outcome, witness) in zip(names, self.witnesses.items())
        ]
        spent = counted(cost.resets, "call")
        if self.model is not None:
            spent = f"{counted(cost.resets, 'query')}, {counted(cost.symbols, 'input')}"
        blocks = {
            "Found": [counted(count, "outcome"), *found],
            "Monomial": [
                f"{name:<{width}}  {self.monomials[outcome]}"
                for name, outcome in zip(names, self.witnesses)
                if outcome in self.monomials
            ],
            "Missing": names[count:],
            "Raised": [f"{kind} at {self._show(where)}" for kind, where in self.failures.items()],
            "Cost": [f"{spent}, {cost.seconds:.1f} s"],
            "Stopped": [f"{'complete' if self.complete else 'not complete'}: {self.message}"],
            "Evidence": self.claims,
        }
        return [line for heading, texts in blocks.items() for line in headed(heading, texts)]

    def _show(self, witness: Any) -> str:
        if self.model is not None:
            return show_word(witness)
        return show_arguments(witness) if isinstance(witness, dict) else repr(witness)
