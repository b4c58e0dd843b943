"""Merging states whose frequencies may come from one distribution."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from math import lgamma
from typing import ClassVar, TypeAlias

from querist.automata.probabilistic import PFA
from querist.automata.symbols import Alphabet, Codes
from querist.learners.merging.core import RedBlue, prefix_tree
from querist.queries.tree import ROOT

_PRIOR = 0.5  # Jeffreys' prior, for each event of a state.
_LOG_2 = math.log(2)
_PAIRS = 2000  # The most pairs of nodes that one comparison looks at, nearest the top first.
_RARE = 20
_PSEUDO_COUNT = 0.5


Distribution: TypeAlias = tuple[int, int, float, float, list[tuple[int, int]]]
"""What two nodes saw of one choice: the total of each, the prior count of one event and of all
events, and the two counts of each event that the second node saw."""


class FrequencyMerger(RedBlue):
    """What ALERGIA and IOAlergia share.

    Two nodes are incompatible if a frequency below them differs by more than Hoeffding's bound, as
    in the papers. That bound lets nearly anything pass on few words or many symbols, so they are
    also incompatible if the odds of one distribution against two fall below alpha. The blue node
    with the most words goes first, and joins the red node with the best odds.
    """

    least_flow: ClassVar[int]
    """Nodes that fewer words reach are not compared."""

    def __init__(self, alphabet: Alphabet, counts: Mapping[Codes, int], alpha: float) -> None:
        children, ends = prefix_tree(counts)
        super().__init__(alphabet, children)
        self._alpha = alpha
        self._stops = [0] * len(children)
        for node, count in zip(ends, counts.values()):
            self._stops[node] = count
        self._visits = visits = list(self._stops)
        for node in reversed(range(len(children))):
            for child in children[node].values():
                visits[node] += visits[child]
        self._flow = list(visits)  # Along the edge into each node.

    @abstractmethod
    def _distributions(self, left: int, right: int) -> Iterable[Distribution]:
        """The choices that both nodes have seen made."""

    def step(self) -> tuple[int, int | None]:
        blue = min(self.blue, key=lambda blue: (-self._flow[blue], self.rank(blue)))
        odds = {red: o for red in self.red if (o := self._log_odds(red, blue)) is not None}
        if not odds:
            return blue, None
        red = max(odds, key=odds.__getitem__)
        self.fold(red, blue)
        return blue, red

    def _log_odds(self, red: int, blue: int) -> float | None:
        """How much better the red side predicts the blue side's words than ignorance does.

        None if the two are incompatible. The i-th pair of nodes is tested at level alpha/i², so
        that a large tree does not fail by chance alone.
        """
        children, leads, flow, least = self.children, self.leads, self._flow, self.least_flow
        floor = math.log(self._alpha)
        total, pairs = 0.0, [(red, blue)]
        for index, (left, right) in enumerate(pairs, 1):
            level = floor - 2 * math.log(index)
            for n, m, each, prior, events in self._distributions(left, right):
                hoeffding = math.sqrt((_LOG_2 - level) / 2) * (n**-0.5 + m**-0.5)
                odds = lgamma(n + prior) + lgamma(m + prior) - lgamma(n + m + prior) - lgamma(prior)
                for a, b in events:
                    if abs(a / n - b / m) > hoeffding:
                        return None
                    odds += lgamma(a + b + each) - lgamma(a + each) - lgamma(b + each)
                odds += len(events) * lgamma(each)
                if odds < level:
                    return None
                total += odds
            if total < floor:
                return None
            if index == _PAIRS:
                break
            ours = children[left]
            for code, child in children[right].items():
                if flow[child] >= least and code in ours:
                    pairs.append((leads[ours[code]], child))
        return total

    def fold(self, red: int, blue: int) -> bool:
        children, leads = self.children, self.leads
        flow, visits, stops = self._flow, self._visits, self._stops
        self.moved = moved = []
        leads[blue] = red
        pairs = [(red, blue)]
        for kept, folded in pairs:
            visits[kept] += visits[folded]
            stops[kept] += stops[folded]
            below = children[kept]
            for code, child in children[folded].items():
                edge = below.setdefault(code, child)
                if edge == child:
                    moved.append((kept, code))
                else:
                    flow[edge] += flow[child]
                    pairs.append((leads[edge], child))
        return True


class AlergiaMerger(FrequencyMerger):
    """ALERGIA (Carrasco and Oncina, 1994): a state chooses the next symbol, or to stop."""

    least_flow = 2  # One word alone says little.

    def __init__(
        self, alphabet: Alphabet, counts: Mapping[Codes, int], alpha: float, smoothing: float | None
    ) -> None:
        super().__init__(alphabet, counts, alpha)
        self._smoothing = smoothing

    def _distributions(self, left: int, right: int) -> Iterable[Distribution]:
        flow, ours = self._flow, self.children[left]
        events = [(self._stops[left], self._stops[right])]
        for code, child in self.children[right].items():
            events.append((flow[ours[code]] if code in ours else 0, flow[child]))
        prior = _PRIOR * (len(self.alphabet) + 1)
        return ((self._visits[left], self._visits[right], _PRIOR, prior, events),)

    def model(self) -> PFA:
        """Events that a state never saw share a pseudo-count, and such a step stays where it is.

        By default they get one only if some event was rare: otherwise the sample gives no reason
        to think that it missed any.
        """
        width = len(self.alphabet)
        counts = [[0.0] * width + [self._stops[node]] for node in self.red]
        targets = [[state] * width for state in range(len(counts))]
        for state, code, edge, target in self.edges():
            counts[state][code], targets[state][code] = self._flow[edge], target
        smoothing = self._smoothing
        if smoothing is None:
            smoothing = _PSEUDO_COUNT * any(0 < n < _RARE for row in counts for n in row)
        if self.blue or not self._visits[ROOT]:  # The run was cut short, so edges are missing.
            smoothing = smoothing or _PSEUDO_COUNT
        edges, final = [], []
        for state, row in enumerate(counts):
            unseen = smoothing / max(1, row.count(0))
            weights = [count or unseen for count in row]
            total = math.fsum(weights)
            final.append(weights[-1] / total)
            steps = zip(self.alphabet, weights, targets[state])
            edges += [(state, symbol, w / total, target) for symbol, w, target in steps if w]
        return PFA(self.alphabet, edges, final)
