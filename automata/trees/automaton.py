"""Deterministic bottom-up tree automata.

A rule gives a node's state from its symbol and its children's states. Only the rules that exist
are stored: a tree that needs another is rejected, as is a word that spells no tree.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self, TypeAlias

from querist.automata.drawing import Diagram, Edge, Node, check_size
from querist.automata.errors import ModelError
from querist.automata.machines import UNDEFINED
from querist.automata.model import Model, common_alphabet, keeps_unfinished
from querist.automata.symbols import Alphabet, Codes, Symbol, Word, show
from querist.automata.trees.search import Rule, smallest_trees
from querist.automata.trees.tree import Arities, Ranked, Tree, ranked

Context: TypeAlias = tuple[Codes, Codes]
"""A tree with a hole: what is spelled before the hole, and what after it."""


class TreeAutomaton(Model):
    kind = "tree"

    rules: Mapping[Rule, int]
    """From a symbol's code and the children's states, to a state."""
    accepting: frozenset[int]
    names: tuple[str, ...]

    def __init__(
        self,
        alphabet: Arities,
        rules: Iterable[tuple[Symbol, Sequence[Hashable], Hashable]],
        accepting: Iterable[Hashable],
        states: Iterable[Hashable] = (),
    ) -> None:
        """Each rule is ``(label, states of the children, state)``; states have any names."""
        inputs = ranked(alphabet)
        number = {name: index for index, name in enumerate(dict.fromkeys(states))}
        table: dict[Rule, int] = {}
        for label, children, target in rules:
            *below, state = [number.setdefault(name, len(number)) for name in (*children, target)]
            rule = (inputs.code(Ranked(label, len(below))), *below)
            if table.setdefault(rule, state) != state:
                shown = f"{show(label)}({', '.join(map(show, children))})"
                raise ModelError(f"there are two rules for {shown}")
        chosen = list(accepting)
        for name in chosen:
            if name not in number:
                raise ModelError(f"the accepting state {show(name)} is in no rule")
        self._freeze(alphabet=inputs, rules=table, names=tuple(map(str, number)))
        self._freeze(accepting=frozenset(number[name] for name in chosen))

    @classmethod
    def from_codes(
        cls, alphabet: Alphabet, size: int, rules: dict[Rule, int], accepting: Iterable[int]
    ) -> Self:
        """Wrap tables that an algorithm built. Nothing is checked."""
        self = cls.__new__(cls)
        self._freeze(alphabet=alphabet, rules=rules, accepting=frozenset(accepting))
        self._freeze(names=tuple(f"q{state}" for state in range(size)))
        return self

    # Running

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def arities(self) -> list[int]:
        return [symbol.arity for symbol in self.alphabet]

    def stack_after(self, codes: Iterable[int]) -> list[int] | None:
        """The states of the trees that `codes` spells in a row; None if a rule is missing."""
        rules, arities = self.rules, self.arities
        stack: list[int] = []
        for code in codes:
            first = len(stack) - arities[code]
            state = rules.get((code, *stack[first:])) if first >= 0 else None
            if state is None:
                return None
            stack[first:] = (state,)
        return stack

    def state_of(self, tree: Tree | Iterable[Ranked]) -> int | None:
        """The state of a tree's root, if it has one."""
        stack = self.stack_after(self.alphabet.encode(tree))
        return stack[0] if stack is not None and len(stack) == 1 else None

    def accepts(self, tree: Tree | Iterable[Ranked]) -> bool:
        return self.state_of(tree) in self.accepting

    def answer(self, word: Iterable[Symbol]) -> bool:
        return self.accepts(word)

    # Structure

    @cached_property
    def access(self) -> dict[int, Codes]:
        """A smallest tree of each state that has one, from small to large."""
        return {state: word for (state, _), word in smallest_trees(self.rules, {})}

    @cached_property
    def contexts(self) -> dict[int, Context]:
        """For each state that some accepted tree has: a context in which it is accepted."""
        access, entering = self.access, defaultdict(list)
        for rule, target in self.rules.items():
            if all(child in access for child in rule[1:]):
                entering[target].append(rule)
        contexts: dict[int, Context] = {s: ((), ()) for s in access if s in self.accepting}
        queue = list(contexts)
        for state in queue:
            before, after = contexts[state]
            for code, *children in entering[state]:
                for hole, child in enumerate(children):
                    if child not in contexts:
                        left = [c for sibling in children[:hole] for c in access[sibling]]
                        right = [c for sibling in children[hole + 1 :] for c in access[sibling]]
                        contexts[child] = (*before, *left), (*right, code, *after)
                        queue.append(child)
        return contexts

    @keeps_unfinished
    def minimize(self) -> Self:
        """The smallest automaton of this language. Only parts of accepted trees get states."""
        states = [state for state in self.access if state in self.contexts]
        useful = set(states)
        rules = {r: t for r, t in self.rules.items() if t in useful and useful.issuperset(r[1:])}
        uses = defaultdict(list)
        for rule, target in rules.items():
            for hole in range(1, len(rule)):
                uses[rule[hole]].append(((*rule[:hole], UNDEFINED, *rule[hole + 1 :]), target))
        block, count = {state: int(state in self.accepting) for state in states}, 0
        while count < len(set(block.values())):
            count = len(set(block.values()))
            number: dict[Hashable, int] = {}
            block = {
                s: number.setdefault(
                    (block[s], frozenset((place, block[t]) for place, t in uses[s])), len(number)
                )
                for s in states
            }
        merged = {(r[0], *(block[s] for s in r[1:])): block[t] for r, t in rules.items()}
        accepting = [block[state] for state in states if state in self.accepting]
        return self.from_codes(self.alphabet, count, dict(sorted(merged.items())), accepting)

    # Comparing

    def shortest_difference(self, other: TreeAutomaton) -> Word | None:
        """The spelling of a smallest tree that only one of the two accepts."""
        if not isinstance(other, TreeAutomaton):
            raise ModelError(f"cannot compare a tree automaton with a {type(other).__name__}")
        inputs = common_alphabet(self, other)
        for (ours, theirs), word in smallest_trees(self._over(inputs), other._over(inputs)):
            if (ours in self.accepting) != (theirs in other.accepting):
                return inputs.decode(word)
        return None

    def _over(self, inputs: Alphabet) -> dict[Rule, int]:
        recode = inputs.encode(self.alphabet)
        return {(recode[rule[0]], *rule[1:]): target for rule, target in self.rules.items()}

    # Showing

    @keeps_unfinished
    def diagram(self, *, show_all: bool = False) -> Diagram:
        """A state lists its leaves. A rule with several children is a box that they enter."""
        leaves: dict[int, list[str]] = defaultdict(list)
        unary: dict[tuple[int, int], list[str]] = defaultdict(list)
        wide = []
        for (code, *children), target in self.rules.items():
            label = repr(self.alphabet[code]._replace(arity=0))
            if len(children) > 1:
                wide.append((label, children, target))
            else:
                (unary[children[0], target] if children else leaves[target]).append(label)
        if not show_all:
            check_size(len(self) + len(wide))
        nodes = [
            Node(s, (name, *filter(None, [", ".join(leaves[s])])), s in self.accepting)
            for s, name in enumerate(self.names)
        ]
        edges = [Edge(*ends, (", ".join(labels),)) for ends, labels in unary.items()]
        for box, (label, children, target) in enumerate(wide, len(self)):
            nodes.append(Node(box, (label,), junction=True))
            for child in dict.fromkeys(children):
                places = [str(place) for place, c in enumerate(children, 1) if c == child]
                edges.append(Edge(child, box, (", ".join(places),)))
            edges.append(Edge(box, target, ()))
        notes = ["Each state lists its leaves. Numbers give a child's position."]
        return Diagram(tuple(nodes), tuple(edges), (), tuple(notes))

    def _summary(self) -> str:
        return f"{len(self)} states, {len(self.rules)} rules"
