"""Determinising and comparing NFAs. Both search the sets of states that words lead to."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import TypeAlias

from querist.automata.errors import LimitError
from querist.automata.graphs import Numbering, word_to
from querist.automata.symbols import Codes

States: TypeAlias = frozenset[int]
Rows: TypeAlias = Sequence[Sequence[States]]
"""For each state and input, the states that may come next."""

MAX_SUBSETS = 200_000
MAX_STEPS = 20_000_000
"""The most transitions that one search follows, since a few large subsets can also be costly."""
_MAX_RULES = 128
"""How many pairs are used to skip others. Each makes every later pair cost a little more."""

NOWHERE: States = frozenset()


def after(rows: Rows, states: States, code: int) -> States:
    return NOWHERE.union(*[rows[state][code] for state in states])


def subset_construction(
    rows: Rows, initial: States, limit: int
) -> tuple[list[States], list[list[int]]]:
    """The reachable subsets, and the transitions between them."""
    subsets, table, steps = Numbering([initial]), [], 0
    for subset in subsets:
        table.append([subsets.number(after(rows, subset, code)) for code in range(len(rows[0]))])
        steps += len(subset) * len(rows[0])
        _check("determinising the NFA", len(subsets), limit, steps)
    return subsets, table


def first_difference(rows: Rows, accepting: States, left: States, right: States) -> Codes | None:
    """A shortest word that is accepted from just one of two sets of states.

    This is Bonchi and Pous's bisimulation up to congruence, run breadth first: a pair is skipped
    if unions of earlier pairs imply it. So most NFAs are compared without determinising them.
    """
    pairs = [(left, right, 0, 0)]  # Two sets of states, their parent's index, an input.
    waiting = [(0, 0, 0)]  # A depth, a size, an index. Small sets go first, and imply large ones.
    seen, steps = {(left, right)}, 0
    rules: list[tuple[States, States]] = []
    while waiting:
        depth, _, index = heappop(waiting)
        ours, theirs, _, _ = pairs[index]
        if accepting.isdisjoint(ours) != accepting.isdisjoint(theirs):
            return word_to(pairs, index)
        if theirs <= _saturated(ours, rules) and ours <= _saturated(theirs, rules):
            continue
        if len(rules) < 2 * _MAX_RULES:
            rules += (ours, theirs), (theirs, ours)
        for code in range(len(rows[0])):
            pair = after(rows, ours, code), after(rows, theirs, code)
            if pair not in seen:
                seen.add(pair)
                heappush(waiting, (depth + 1, sum(map(len, pair)), len(pairs)))
                pairs.append((*pair, index, code))
        steps += (len(ours) + len(theirs)) * len(rows[0])
        _check("comparing the automata", len(pairs), MAX_SUBSETS, steps)
    return None


def _saturated(states: States, rules: list[tuple[States, States]]) -> States:
    """`states`, and all that add nothing to their language if each rule's two sides are equal."""
    while added := [new for old, new in rules if old <= states and not new <= states]:
        states = states.union(*added)
    return states


def _check(task: str, subsets: int, limit: int, steps: int) -> None:
    for count, most, unit in ((subsets, limit, "sets of states"), (steps, MAX_STEPS, "steps")):
        if count > most:
            raise LimitError(f"{task} passes the limit of {most:,} {unit}")
