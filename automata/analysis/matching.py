"""Which state of one machine plays the part of which state of another.

One redirected transition makes many words differ. To blame them all on that transition, states
are paired best first: a successor of a pair joins the matching once no more alike pair is waiting.
The matching only decides how differences are grouped. Each is real whatever it is.
"""

import heapq
from collections import Counter
from functools import cache

from querist.automata.machines import Machine

Pair = tuple[int, int]

_HORIZON = 24
"""How many pairs of successors are looked at to judge two states alike."""


def match_states(left: Machine, right: Machine) -> dict[int, int]:
    """One to one. The machines have the same inputs and the same table of output values."""

    @cache
    def mismatch(pair: Pair) -> float:
        if min(pair) < 0:
            return 1
        ours, theirs = left.labels[pair[0]], right.labels[pair[1]]
        return sum(map(int.__ne__, ours, theirs)) / len(ours) if ours != theirs else 0

    def successors(pair: Pair) -> list[Pair]:
        below = zip(left.transitions[pair[0]], right.transitions[pair[1]])
        return [each for each in below if min(each) >= 0]

    @cache
    def distance(pair: Pair) -> float:
        near = [pair]
        for each in near:
            if len(near) >= _HORIZON:
                break
            near += [below for below in dict.fromkeys(successors(each)) if below not in near]
        return mismatch(pair) + 2 * sum(map(mismatch, near)) / len(near)

    partner: dict[int, int] = {}
    taken: set[int] = set()
    votes: Counter[Pair] = Counter()
    waiting = [(0.0, 0, (left.initial, right.initial))]
    while waiting:
        _, _, pair = heapq.heappop(waiting)
        if pair[0] in partner or pair[1] in taken:
            continue
        partner[pair[0]] = pair[1]
        taken.add(pair[1])
        for below in successors(pair):
            if below[0] not in partner and below[1] not in taken:
                votes[below] += 1
                heapq.heappush(waiting, (distance(below) / votes[below], -votes[below], below))
    return partner
