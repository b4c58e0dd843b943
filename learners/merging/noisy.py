"""Merging states although some labels are wrong."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import chain

from querist.automata.machines import Machine
from querist.automata.symbols import NO_LABEL
from querist.learners.merging.labelled import LabelledTree
from querist.learners.merging.rpni import RPNIMerger

_BITS = 64
_DOUBT, _KEPT = 7.0, 0.9
"""A merge is given up when its log-odds fall `_DOUBT` below this share of their best so far."""


def _packed(label: int, count: int) -> int:
    return count << _BITS * label


def _unpacked(votes: int) -> dict[int, int]:
    counts = {}
    while votes:
        label = (votes.bit_length() - 1) // _BITS
        counts[label] = votes >> _BITS * label
        votes -= _packed(label, counts[label])
    return counts


class NoisyMerger(RPNIMerger):
    """Red-blue merging in which a node keeps a vote for each label that was folded into it.

    The odds of a merge are those of one true label for each pair of nodes against two, given that
    a share `noise` of the labels is wrong. The blue node with the most labels below it goes first.
    It joins the red node with the best odds, and becomes red if none has odds above even.
    """

    def __init__(self, tree: LabelledTree, votes: Sequence[int], noise: float) -> None:
        """`votes` says how many times each node's label counts."""
        super().__init__(tree)
        self._noise = noise
        self._classes = max(2, len(set(tree.label) - {NO_LABEL}))
        self._votes = list(map(cache(_packed), tree.label, votes))
        """The count of each label, packed into one number so that adding them is quick."""
        self._weight = weight = [int(label != NO_LABEL) for label in tree.label]
        for node in reversed(range(len(weight))):
            for child in self.children[node].values():
                weight[node] += weight[child]
        self._log_odds = cache(self._log_odds_of_one_label)
        self._added: list[tuple[int, int]] = []

    def step(self) -> tuple[int, int | None]:
        blue = min(self.blue, key=lambda blue: (-self._weight[blue], self.rank(blue)))
        odds = {}
        for red in self.red:
            odds[red] = self._try(red, blue, _DOUBT)
            self.unfold(blue)
        red = max(odds, key=odds.__getitem__)
        if odds[red] < 0:
            return blue, None
        self.fold(red, blue)
        return blue, red

    def fold(self, red: int, blue: int) -> bool:
        self._try(red, blue, math.inf)
        return True

    def unfold(self, blue: int) -> None:
        super().unfold(blue)
        for node, votes in self._added:
            self._votes[node] -= votes

    def _try(self, red: int, blue: int, doubt: float) -> float:
        """Fold, and give the log-odds. Stops half-way if they fall by `doubt`."""
        children, leads, votes, weight = self.children, self.leads, self._votes, self._weight
        on_edges, log_odds = self.tree.on_edges, self._log_odds
        self.moved = moved = []
        self._added = added = []
        total = best = 0.0
        if votes[blue] and not on_edges:
            total = log_odds(votes[red], votes[blue])
            votes[red] += votes[blue]
            added.append((red, votes[blue]))
        leads[blue] = red
        pairs = [(red, blue)]
        for kept, folded in pairs:
            below = children[kept]
            for code, child in children[folded].items():
                edge = below.setdefault(code, child)
                if edge == child:
                    moved.append((kept, code))
                    continue
                if doubt == math.inf:
                    weight[edge] += weight[child]
                if theirs := votes[child]:
                    holder = edge if on_edges else leads[edge]
                    total += log_odds(votes[holder], theirs)
                    votes[holder] += theirs
                    added.append((holder, theirs))
                    if total > best:
                        best = total
                    elif total < _KEPT * best - doubt:
                        return -math.inf
                if children[child]:
                    pairs.append((leads[edge], child))
        return total

    def model(self, *, complete: bool = False) -> Machine:
        """Each state or edge takes the label with the most votes."""
        for node in chain(self.red, (edge for _, _, edge, _ in self.edges())):
            counts = _unpacked(self._votes[node])
            self._label[node] = max(counts, key=counts.__getitem__, default=NO_LABEL)
        return super().model(complete=complete)

    def _log_odds_of_one_label(self, ours: int, theirs: int) -> float:
        return self._evidence(ours + theirs) - self._evidence(ours) - self._evidence(theirs)

    def _evidence(self, votes: int) -> float:
        """The log-probability of a node's votes, apart from a factor for each vote."""
        counts = _unpacked(votes).values()
        most, wrong = max(counts, default=0), self._noise / (1 - self._noise) / (self._classes - 1)
        rivals = sum(wrong ** (most - count) for count in counts)
        unseen = (self._classes - len(counts)) * wrong**most
        return math.log((rivals + unseen) / self._classes) - most * math.log(wrong)
