"""Trees that a hypothesis has no rules for, with the cheapest kinds first.

In a sparse language, a state that the hypothesis lacks shows only when several missing rules are
right at once, and random trees hardly ever manage that. So each test has a *chain* of new
nodes: each has the one before among its children, and otherwise known trees. It is tried in an
accepting context of each state, and as a new or a changed child of each known rule.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, permutations, product
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.automata.trees import Ranked, TreeAutomaton
from querist.automata.trees.automaton import Context
from querist.queries.structural import constants


class _Kind(NamedTuple):
    cost: float
    arities: tuple[int, ...]
    """Of the new nodes, from the lowest to the root."""
    places: int
    with_unused: bool


class MissingRules:
    def __init__(self, hypothesis: TreeAutomaton) -> None:
        self._hypothesis = hypothesis
        self.searched = 0
        """The most missing rules for which `hidden_states` has given all its trees."""
        self._symbols: dict[int, list[int]] = defaultdict(list)
        for code, arity in enumerate(hypothesis.arities):
            self._symbols[arity].append(code)
        leaves = self._symbols.pop(0, [])
        self._unused: list[Codes] = [(code,) for code in leaves if (code,) not in hypothesis.rules]
        """The leaves that are in no accepted tree."""
        access, rules = hypothesis.access, hypothesis.rules
        usable = [rule for rule in rules if all(child in access for child in rule[1:])]
        self._of_rules = [
            (*chain.from_iterable(map(access.__getitem__, rule[1:])), rule[0]) for rule in usable
        ]
        self._known = self._of_rules if len(rules) <= constants.FEW_RULES else [*access.values()]
        self._parts = [*self._known, *self._unused]
        self._places = [[*dict.fromkeys([((), ()), *hypothesis.contexts.values()])], *self._edits()]

    def __iter__(self) -> Iterator[Codes]:
        queue = [
            _Kind(len(places), (), index, with_unused)
            for index, places in enumerate(self._places)
            for with_unused in (False, True)
            if places
        ]
        heapq.heapify(queue)
        # Each node multiplies the kinds as well, even if there is only one way to add it.
        depth_cost = 2 if len(self._symbols) <= 2 else 3
        while queue:
            kind = heapq.heappop(queue)
            found = False
            for tree in self._chains(kind, self._known):
                found = True
                yield from (before + tree + after for before, after in self._places[kind.places])
            if (found or not kind.arities) and len(kind.arities) < constants.LONGEST_CHAIN:
                for arity in self._symbols:
                    cost = kind.cost * depth_cost * self._ways(kind, arity)
                    heapq.heappush(queue, kind._replace(cost=cost, arities=(*kind.arities, arity)))

    def hidden_states(self) -> Iterator[Codes]:
        """Every tree that takes one missing rule, then two, and so on, in each state's context.

        Two rules lead to a hidden state and away from it. Only a sparse hypothesis gets more: its
        hidden states may have no way but through each other. It may also have merged states that
        only a missing rule tells apart, so the tree of each rule is tried for its state.
        """
        hypothesis, plain = self._hypothesis, self._parts
        stages = [(1, plain), (2, plain)]
        if len(hypothesis.rules) <= constants.SPARSE * max(1, len(hypothesis)):
            every = [*self._of_rules, *self._unused]
            # Nothing has told apart the trees of a state that is no rule's child.
            children = {child for rule in hypothesis.rules for child in rule[1:]}
            ends = [
                t for t in self._of_rules if children.isdisjoint(hypothesis.stack_after(t) or ())
            ]
            parts = [*dict.fromkeys([*plain, *ends])]
            stages += [(1, every), (2, every)]
            stages += [(rules, parts) for rules in range(3, constants.LONGEST_CHAIN)]
        for rules, parts in stages:
            for before, after in self._places[0]:
                for lowest in self._new_nodes(parts):
                    for tree in self._above(lowest, parts, rules - 1):
                        yield before + tree + after
            self.searched = max(self.searched, rules)

    def _new_nodes(self, parts: list[Codes]) -> Iterator[Codes]:
        nodes = (node for arity in self._symbols for node in self._nodes(arity, [], parts))
        return filter(self._is_new, nodes)

    def _above(self, tree: Codes, parts: list[Codes], rules: int) -> Iterator[Codes]:
        """The tree below so many more new nodes. One that is used again takes no further rule."""
        if not rules:
            yield tree
            return
        for arity in self._symbols:
            for node in self._nodes(arity, parts, [tree]):
                yield from self._above(node, [*parts, tree], rules - 1)
        for sibling in self._new_nodes(parts) if rules > 1 else ():
            for arity, codes in self._symbols.items():
                for left, right in permutations(range(arity), 2):
                    choices = [parts] * arity
                    choices[left], choices[right] = [tree], [sibling]
                    for node in _spelled(choices, codes):
                        yield from self._above(node, [*parts, tree, sibling], rules - 2)

    def _ways(self, kind: _Kind, arity: int) -> float:
        """About how many ways there are to put a node of this arity on such a chain."""
        choices = len(self._parts) + bool(kind.arities)
        if kind.arities:
            ways = choices**arity - (choices - 1) ** arity
        else:
            ways = (choices - len(self._unused)) ** arity
            ways = (choices**arity - ways) * constants.UNUSED_COST if kind.with_unused else ways
        return float(min(ways * len(self._symbols[arity]), 1e100))

    def _chains(self, kind: _Kind, known: list[Codes]) -> Iterator[Codes]:
        if not kind.arities:
            yield from self._unused if kind.with_unused else known
            return
        first, *above = kind.arities
        if kind.with_unused:
            trees = self._nodes(first, known, self._unused)
        else:
            trees = (n for n in self._nodes(first, [], known) if self._is_new(n))
        for arity in above:
            trees = self._raised(trees, arity)
        yield from trees

    def _raised(self, trees: Iterator[Codes], arity: int) -> Iterator[Codes]:
        for tree in trees:
            yield from self._nodes(arity, self._parts, [tree])

    def _nodes(self, arity: int, others: list[Codes], needed: list[Codes]) -> Iterator[Codes]:
        """Every node of this arity that has one of `needed` among its children."""
        for first in range(arity):
            choices = [*[others] * first, needed, *[others + needed] * (arity - first - 1)]
            yield from _spelled(choices, self._symbols[arity])

    def _is_new(self, tree: Codes) -> bool:
        return self._hypothesis.stack_after(tree) is None

    def _edits(self) -> tuple[list[Context], list[Context]]:
        """Holes in the known rules: between two children; and at an end, or in place of a child.

        A new child may come after an unused leaf, as a clause does after its keyword.
        """
        hypothesis, access = self._hypothesis, self._hypothesis.access
        alphabet = hypothesis.alphabet
        between: dict[Context, None] = {}
        others: dict[Context, None] = {}
        for (code, *children), state in hypothesis.rules.items():
            if not children or state not in hypothesis.contexts:
                continue
            before, after = hypothesis.contexts[state]
            for hole in range(len(children) + 1):
                left = (*before, *chain.from_iterable(access[c] for c in children[:hole]))
                right = [access[c] for c in children[hole:]]
                if right:
                    others[left, (*chain.from_iterable(right[1:]), code, *after)] = None
                for keyword in [(), *self._unused]:
                    longer = Ranked(alphabet[code].label, len(children) + len(keyword) + 1)
                    if longer in alphabet:
                        rest = (*chain.from_iterable(right), alphabet.code(longer), *after)
                        inside = hole and right and not keyword
                        (between if inside else others)[left + keyword, rest] = None
        return [*between], [*others]


def _spelled(choices: list[list[Codes]], codes: list[int]) -> Iterator[Codes]:
    """Each symbol over each choice of its children."""
    return (sum(pieces, ()) for pieces in product(*choices, zip(codes)))
