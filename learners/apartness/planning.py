"""Choosing the query that stored answers promise will rule out the most candidates.

A search stops after `limit` steps through the tree, and gives the best plan found until then.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from querist.automata.symbols import Codes
from querist.queries.tree import ObservationTree


class Plan:
    """An adaptive distinguishing sequence: an input, and a plan for each output it may give."""

    __slots__ = ("code", "next", "nodes", "options", "score")

    def __init__(self, nodes: list[int]) -> None:
        self.nodes = nodes
        self.options: dict[int, dict[int, Plan]] = {}
        self.score = 0.0
        """How many of the nodes it is expected to rule out."""
        self.code = -1
        self.next: dict[int, Plan] = {}

    def choose(self) -> None:
        """Take the best input, given that the plans after each have been scored."""
        for code, branches in self.options.items():
            known = sum([len(branch.nodes) for branch in branches.values()])
            gain = sum([len(b.nodes) * (known - len(b.nodes) + b.score) for b in branches.values()])
            if gain / known > self.score:
                self.score, self.code, self.next = gain / known, code, branches


def adaptive_sequence(tree: ObservationTree, nodes: list[int], limit: int) -> Plan:
    """The plan of Vaandrager and others (2022), for a system that answers step by step."""
    children, label = tree.children, tree.label
    plans, explored = [Plan(nodes)], []
    for plan in plans:
        if limit <= 0:
            break
        explored.append(plan)
        groups: dict[tuple[int, int], list[int]] = {}
        for node in plan.nodes:
            limit -= len(children[node])
            for code, child in children[node].items():
                groups.setdefault((code, label[child]), []).append(child)
        for (code, output), group in groups.items():
            if output:
                branch = plan.options.setdefault(code, {})[output] = Plan(group)
                if len(group) > 1:
                    plans.append(branch)
    for plan in reversed(explored):
        plan.choose()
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
                counts = Counter([label[end] for end in ends if label[end]]).values()
                separated = sum(counts) ** 2 - sum([count * count for count in counts])
                if separated > most:
                    best, most = (*word, code), separated
    return best
