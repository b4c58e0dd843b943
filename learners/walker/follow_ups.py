"""What has been tried after each edge, and what is likeliest to expose a hidden state there.

A *follow-up* is a number: an input of the edge's target, `width` plus an edge of a state further
on, or `WORD`. Its chance falls each time that it is tried, but never to zero, so testing can go on
for ever and spreads ever wider.
"""

from collections import Counter
from typing import TYPE_CHECKING

from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.paths import Paths

if TYPE_CHECKING:
    from querist.learners.walker.ratings import Ratings

WORD = -1
"""The follow-up that stands for a random word."""
DIRECT = 2
"""What a follow-up counts straight after an edge. With other steps in between, it counts 1."""


class FollowUps:
    def __init__(self, model: WorkingModel, paths: Paths, ratings: "Ratings") -> None:
        self._model, self._paths, self._ratings = model, paths, ratings
        self.tried: list[dict[int, int]] = []
        """How often each follow-up has come after each edge, in walks done or planned."""
        self._far_bounds: dict[int, float] = {}  # No far site of the edge has a better chance.

    def rated(self, ratings: "Ratings") -> None:
        self._ratings = ratings
        self._far_bounds.clear()

    def best(self, edge: int, *, exact: bool) -> tuple[float, int]:
        """The best chance and its follow-up. Unless `exact`, it may be an upper bound."""
        words = self.tried[edge].get(WORD, 0) / DIRECT
        best = max(
            self.best_input(edge), (constants.WORD / (1 + words) ** constants.WORD_DECAY, WORD)
        )
        bound = self._far_bounds.get(edge, self._ratings.best_far_site)
        if bound <= best[0]:
            return best
        return self._best_far_site(edge, *best) if exact else (bound, WORD)

    def best_input(self, edge: int) -> tuple[float, int]:
        tried, best, choice = self.tried[edge], 0.0, 0
        for chance, code in self._ratings.near_sites(self._model.target[edge]).ranked:
            if chance <= best:
                break
            if code in tried:
                chance *= _left(tried[code])
            if chance > best:
                best, choice = chance, code
        return best, choice

    def _best_far_site(self, edge: int, best: float, choice: int) -> tuple[float, int]:
        """The best follow-up, given the best of the others."""
        width, state, tried = self._model.width, self._model.target[edge], self.tried[edge]
        reachable = self._paths.around(state).way_in
        for chance, site in self._ratings.far_sites(state):
            if chance <= best:
                break
            if width + site in tried:
                chance *= _left(tried[width + site])
            if chance > best and site // width in reachable:
                best, choice = chance, width + site
        self._far_bounds[edge] = best
        return best, choice

    def recount(self, edge: int) -> None:
        """Take back the follow-ups that turned out to belong to another edge."""
        uses, children = self._model.uses[edge], self._model.tree.children
        if self.tried[edge] and len(uses) < constants.RECOUNTED_USES:
            real = Counter([code for use in uses for code in children[use]])
            real[WORD] = len(uses)
            self.tried[edge] = {
                c: min(n, DIRECT * real[c]) for c, n in self.tried[edge].items() if real[c]
            }


def _left(count: int) -> float:
    """The share of a follow-up's chance that is left after it was tried."""
    if count < DIRECT:
        return constants.AFTER_INDIRECT
    return float(constants.AFTER_DIRECT / (count // DIRECT) ** constants.TRY_DECAY)
