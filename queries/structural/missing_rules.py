"""Trees that a hypothesis has no rules for, with the cheapest kinds first.

In a sparse language, a state that the hypothesis lacks shows only when several missing rules are
right at once, and random trees hardly ever manage that. So each test has a *chain* of new
nodes: each has the one before among its children, and otherwise known trees. It is tried in an
accepting context of each state, and as a new or a changed child of each known rule.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, product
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
        """Every missing rule, alone and below every other: one leads to such a state, and one away.

        A sparse hypothesis may have merged states that only a missing rule tells apart, so then
        the same follows with the tree of each rule in place of that of its state.
        """
        sparse = len(self._of_rules) <= constants.SPARSE_RULES
        for known in [self._known, self._of_rules][: 1 + sparse]:
            for length in (1, 2):
                for before, after in self._places[0]:
                    for arities in product(self._symbols, repeat=length):
                        for with_unused in (False, True):
                            trees = self._chains(_Kind(0, arities, 0, with_unused), known)
                            yield from (before + tree + after for tree in trees)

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
            for *children, code in product(*choices, self._symbols[arity]):
                yield (*chain.from_iterable(children), code)  # type: ignore[arg-type]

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
