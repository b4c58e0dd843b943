"""The outcomes that a run is to find."""

import numbers
from collections.abc import Iterable, Sequence

from querist.automata.errors import UsageError
from querist.automata.symbols import Alphabet, Symbol, identity


class Goal:
    """A number of distinct outcomes, a collection of particular ones, or None if unknown."""

    def __init__(self, outcomes: int | Iterable[Symbol] | None = None) -> None:
        self.wanted = Alphabet()
        self.count: int | None = None
        if outcomes is None:
            return
        if isinstance(outcomes, numbers.Integral) and not isinstance(outcomes, bool):
            self.count = int(outcomes)
        elif isinstance(outcomes, Iterable) and not isinstance(outcomes, str | bytes):
            try:
                self.wanted = Alphabet(outcomes)
            except UsageError:
                raise UsageError(f"outcomes must be hashable: {outcomes!r:.60}") from None
            self.count = len(self.wanted)
        if self.count is None or self.count < 1:
            raise UsageError(
                "outcomes is how many there are, or a list of those wanted, and at least one; "
                f"not {outcomes!r:.60}"
            )

    def missing(self, found: Iterable[Symbol]) -> tuple[Symbol, ...]:
        """The outcomes that were named and are not among `found`."""
        seen = set(map(identity, found))
        return tuple(outcome for outcome in self.wanted if identity(outcome) not in seen)

    def met(self, found: Sequence[Symbol]) -> bool:
        return self.count is not None and len(found) >= self.count and not self.missing(found)
