"""Merging states whose frequencies may come from one distribution."""

import math
from collections.abc import Mapping
from math import lgamma

from querist.automata.probabilistic import PFA
from querist.automata.symbols import Alphabet, Codes
from querist.learners.merging.core import RedBlue, prefix_tree
from querist.queries.tree import ROOT

_PRIOR = 0.5  # Jeffreys' prior, for each event of a state.
_EMPTY, _LOG_2 = lgamma(_PRIOR), math.log(2)
_RARE = 20
_PSEUDO_COUNT = 0.5


class CloseFrequencies(RedBlue):
    """ALERGIA (Carrasco and Oncina, 1994).

    Two nodes are incompatible if a frequency below them differs by more than Hoeffding's bound, as
    in the paper. That bound lets nearly anything pass on few words or many symbols, so they are
    also incompatible if the odds of one distribution against two fall below alpha. The blue node
    with the most words goes first, and joins the red node with the best odds.
    """

    def __init__(
        self, alphabet: Alphabet, counts: Mapping[Codes, int], alpha: float, smoothing: float | None
    ) -> None:
        children, ends = prefix_tree(counts)
        super().__init__(alphabet, children)
        self._alpha = alpha
        self._smoothing = smoothing
        self._stops = [0] * len(children)
        for node, count in zip(ends, counts.values()):
            self._stops[node] = count
        self._visits = visits = list(self._stops)
        for node in reversed(range(len(children))):
            for child in children[node].values():
                visits[node] += visits[child]
        self._flow = list(visits)  # Along the edge into each node.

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
        children, leads, flow = self.children, self.leads, self._flow
        visits, stops = self._visits, self._stops
        prior, floor = _PRIOR * (len(self.alphabet) + 1), math.log(self._alpha)
        total, pairs = 0.0, [(red, blue)]
        for index, (left, right) in enumerate(pairs, 1):
            n, m, ours = visits[left], visits[right], children[left]
            events = [(stops[left], stops[right])]
            for code, child in children[right].items():
                edge = ours.get(code)
                events.append((0 if edge is None else flow[edge], flow[child]))
                if edge is not None and flow[child] > 1:  # One word alone says little.
                    pairs.append((leads[edge], child))
            level = floor - 2 * math.log(index)
            hoeffding = math.sqrt((_LOG_2 - level) / 2) * (n**-0.5 + m**-0.5)
            odds = lgamma(n + prior) + lgamma(m + prior) - lgamma(n + m + prior) - lgamma(prior)
            for a, b in events:
                if abs(a / n - b / m) > hoeffding:
                    return None
                odds += lgamma(a + b + _PRIOR) - lgamma(a + _PRIOR) - lgamma(b + _PRIOR) + _EMPTY
            total += odds
            if odds < level or total < floor:
                return None
        return total

    def fold(self, red: int, blue: int) -> bool:
        children, leads = self.children, self.leads
        flow, visits, stops = self._flow, self._visits, self._stops
        self.grafts = grafts = []
        leads[blue] = red
        pairs = [(red, blue)]
        for kept, folded in pairs:
            visits[kept] += visits[folded]
            stops[kept] += stops[folded]
            below = children[kept]
            for code, child in children[folded].items():
                edge = below.setdefault(code, child)
                if edge == child:
                    grafts.append((kept, code))
                else:
                    flow[edge] += flow[child]
                    pairs.append((leads[edge], child))
        return True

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
        if (
            self.blue or not self._visits[ROOT]
        ):  # The run was cut short, and some edges are missing.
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
