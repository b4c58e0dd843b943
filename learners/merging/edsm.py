"""Merging in the order of the evidence."""

from dataclasses import dataclass, field
from functools import cached_property

from querist.learners.merging.rpni import RPNIMerger

_FRINGE_PER_MERGE = 40
_ENOUGH = 1000
"""Matches past these are not counted. The merge that is made still checks every label."""


@dataclass
class _Candidates:
    """What is known about one blue node."""

    scores: dict[int, int] = field(default_factory=dict)
    """The red nodes that it may fit, with the evidence for each when it was last counted."""
    met: int = 0
    """How many red nodes it has been tried with."""


class EDSMMerger(RPNIMerger):
    """Blue-fringe EDSM (Lang, Pearlmutter and Price, 1998).

    A blue node that fits no red one becomes red. Otherwise the merge that matches the most labels
    is made. Merges only add constraints, so a pair that clashed once is never tried again.

    One merge changes a wide fringe little, so one count of all the evidence serves for a further
    merge per `_FRINGE_PER_MERGE` blue nodes. The chosen node is always counted afresh.
    """

    _merges_since_count = 0

    @cached_property
    def _candidates(self) -> dict[int, _Candidates]:
        return {}

    def step(self) -> tuple[int, int | None]:
        while True:
            blue, red = self._choose()
            if red is None:
                return blue, None
            if self.fold(red, blue):
                del self._candidates[blue]
                self._merges_since_count += 1
                return blue, red
            del self._candidates[blue].scores[red]

    def _choose(self) -> tuple[int, int | None]:
        recount = self._merges_since_count > len(self.blue) // _FRINGE_PER_MERGE
        fringe, reds = sorted(self.blue, key=self.rank), list(self.red)
        for afresh in (False, True) if recount else (False,):
            for blue in fringe:
                if not self._fits(blue, reds, afresh):
                    return blue, None
        if recount:
            self._merges_since_count = 0
        blue = max(fringe, key=lambda blue: self._priority(self._candidates[blue].scores))
        if self._merges_since_count and not self._fits(blue, reds, afresh=True):
            return blue, None
        scores = self._candidates[blue].scores
        return blue, max(scores, key=scores.__getitem__)

    def _priority(self, scores: dict[int, int]) -> float:
        return max(scores.values())

    def _fits(self, blue: int, reds: list[int], afresh: bool) -> bool:
        """Score `blue` with the reds that are new to it, and `afresh` with the others too."""
        candidates = self._candidates.get(blue) or self._candidates.setdefault(blue, _Candidates())
        stale = (
            [red for red, score in candidates.scores.items() if score < _ENOUGH] if afresh else []
        )
        for red in [*stale, *reds[candidates.met :]]:
            matches = self.evidence(red, blue, _ENOUGH)
            if matches is None:
                candidates.scores.pop(red, None)
            else:
                self.unfold(blue)
                candidates.scores[red] = matches
        candidates.met = len(reds)
        return bool(candidates.scores)


class CautiousMerger(EDSMMerger):
    """EDSM that puts off a node while it fits several red ones: later merges bring it evidence."""

    def _priority(self, scores: dict[int, int]) -> float:
        return max(scores.values()) / len(scores) ** 2
