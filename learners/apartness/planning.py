"""Choosing the query that stored answers promise will rule out the most candidates.

A search stops after `limit` steps through the tree, and gives the best plan found until then.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from querist.automata.symbols import Codes
from querist.queries.tree import ObservationTree


class Plan:
    """An adaptive distinguishing sequence: an input, and a plan for each output it may give."""

    __slots__ = ("code", "next", "score", "scores")

    def __init__(self) -> None:
        self.scores: dict[int, float] = {}
        """For each first input, how many nodes the plan is then expected to rule out."""
        self.code, self.score = -1, 0.0
        """The best of those."""
        self.next: dict[tuple[int, int], Plan] = {}
        """What to do after an input and an output, where more can be done."""


def adaptive_sequence(tree: ObservationTree, nodes: list[int], limit: int) -> Plan:
    """The plan of Vaandrager and others (2022), for a system that answers step by step."""
    children, label = tree.children, tree.label
    # Each branch has its nodes, the plan before it, the input and output between, and their odds.
    branches, plans = [(nodes, Plan(), 0, 0, 1.0)], []
    for group, *_ in branches:
        if limit <= 0:
            break
        plans.append(plan := Plan())
        below: dict[int, dict[int, list[int]]] = defaultdict(dict)
        for node in group:
            limit -= len(children[node])
            for code, child in children[node].items():
                if output := label[child]:
                    below[code].setdefault(output, []).append(child)
        for code, parts in below.items():
            known, alike = sum(map(len, parts.values())), 0
            for output, part in parts.items():
                alike += len(part) ** 2
                if len(part) > 1:
                    branches.append((part, plan, code, output, len(part) / known))
            plan.scores[code] = known - alike / known
    for plan, (_, before, code, output, odds) in reversed(list(zip(plans, branches))):
        if any(plan.scores.values()):
            plan.code = max(plan.scores, key=plan.scores.__getitem__)
            plan.score = plan.scores[plan.code]
            before.next[code, output] = plan
            before.scores[code] = before.scores.get(code, 0) + odds * plan.score
    return plans[0]


def best_word(tree: ObservationTree, nodes: Sequence[int], limit: int) -> Codes | None:
    """The word whose answer alone separates the most pairs of nodes, if any separates some."""
    children, label = tree.children, tree.label
    best, most = None, 0
    queue: list[tuple[Codes, Sequence[int]]] = [((), nodes)]
    for word, group in queue:
        if limit <= 0:
            break
        below: dict[int, list[int]] = {}
        for node in group:
            limit -= len(children[node])
            for code, child in children[node].items():
                below.setdefault(code, []).append(child)
        for code, ends in below.items():
            if len(ends) > 1:
                queue.append(((*word, code), ends))
                answers = [label[end] for end in ends if label[end]]
                separated = len(answers) ** 2 - sum([answers.count(a) ** 2 for a in set(answers)])
                if separated > most:
                    best, most = (*word, code), separated
    return best
