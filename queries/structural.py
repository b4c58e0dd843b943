"""Queries about trees: a system that answers them, and a tester that asks them."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, islice, pairwise, product

from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, Codes, Symbol, Word
from querist.automata.trees import Tree, TreeAutomaton, ranked, skeleton_alphabet
from querist.automata.trees.automaton import Context
from querist.automata.trees.search import Rule
from querist.automata.trees.tree import Arities
from querist.queries.equivalence import Tester, Trial
from querist.queries.equivalence.base import require

_LARGEST_SMALL = 16


class TreeSystem:
    """A yes-or-no function of a `Tree`, as a system that `learn` takes."""

    def __init__(self, function: Callable[[Tree], object], alphabet: Arities) -> None:
        """`alphabet` gives the number of children of each label."""
        self.alphabet = ranked(alphabet)
        self._function = function

    @classmethod
    def of_skeletons(
        cls, function: Callable[[Tree], object], terminals: Iterable[Symbol], longest_rule: int
    ) -> "TreeSystem":
        """For structural queries: whether a tree with unlabelled inner nodes is a derivation."""
        return cls(function, skeleton_alphabet(terminals, range(longest_rule + 1)))

    def __call__(self, word: Word) -> object:
        tree = Tree.from_postfix(word)
        if tree is None:
            return False
        answer = self._function(tree)
        return bool(answer) if answer in (False, True) else answer


@dataclass(frozen=True)
class RandomTrees(Tester):
    """Tries missing rules, the smallest trees, and accepted trees with one part replaced."""

    tests: int = 2000
    """Random tests of each hypothesis, before `effort` scales them."""
    missing_rules: int = 20_000
    """The most tests of missing rules. An arity that needs more is left to the random tests."""

    method = "missing rules, small and random trees"

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        require(isinstance(hypothesis, TreeAutomaton), "RandomTrees tests tree automata only")
        assert isinstance(hypothesis, TreeAutomaton)
        forest = _Forest(hypothesis, trial.rng, [*trial.examples, *trial.counterexamples])
        if not forest.parts:
            return
        systematic = forest.missing_rules(self.missing_rules * min(trial.effort, 100))
        yield from systematic
        small = forest.small_trees()
        for _ in trial.repeats(self.tests):
            yield forest.test()
            for tree in islice(small, 1):
                before, after = trial.rng.choice(forest.contexts)
                yield tree
                yield before + tree + after

    def passed(self, trial: Trial) -> None:
        if ACCEPT not in trial.gateway.tree.label:
            trial.establish(notes=("No accepted tree was seen; give one in examples.",))


class _Forest:
    """Makes trees around a hypothesis."""

    def __init__(self, automaton: TreeAutomaton, rng: random.Random, seeds: list[Codes]) -> None:
        self._automaton, self._rng, self._arities = automaton, rng, automaton.arities
        self._seeds = [seed for seed in seeds if self._is_tree(seed)]
        self._entering: dict[int, list[Rule]] = defaultdict(list)
        for rule, state in automaton.rules.items():
            if all(child in automaton.access for child in rule[1:]):
                self._entering[state].append(rule)
        self._accepting = [state for state in automaton.access if state in automaton.accepting]
        leaves = [(code,) for code, arity in enumerate(self._arities) if not arity]
        self.parts = [*dict.fromkeys([*leaves, *automaton.access.values()])]
        """Every leaf, and a tree for each state."""
        self.contexts: list[Context] = [*dict.fromkeys([((), ()), *automaton.contexts.values()])]

    def missing_rules(self, budget: float) -> Iterator[Codes]:
        """Each symbol over parts where it has no rule, in an accepting context of each state."""
        unused = [leaf for leaf in self.parts if self._automaton.stack_after(leaf) is None]
        parts = [*self._automaton.access.values(), *unused]
        for code, arity in sorted(enumerate(self._arities), key=lambda symbol: symbol[1]):
            budget -= len(parts) ** arity * len(self.contexts)
            if budget < 0:
                return
            for children in product(parts, repeat=arity):
                tree = (*chain.from_iterable(children), code)
                if self._automaton.stack_after(tree) is None:
                    yield from (before + tree + after for before, after in self.contexts)

    def small_trees(self) -> Iterator[Codes]:
        """Every tree over the parts, from small to large. A part counts as one node."""
        by_size: list[list[Codes]] = [[], self.parts]
        symbols = [(code, arity) for code, arity in enumerate(self._arities) if arity]
        for size in range(2, _LARGEST_SMALL):
            by_size.append([])
            for code, arity in symbols:
                for cuts in combinations(range(1, size - 1), arity - 1):
                    sizes = [high - low for low, high in pairwise((0, *cuts, size - 1))]
                    for children in product(*map(by_size.__getitem__, sizes)):
                        by_size[size].append((*chain.from_iterable(children), code))
                        yield by_size[size][-1]

    def test(self) -> Codes:
        rng, choice = self._rng, self._rng.random()
        if choice < 0.2 or not (self._accepting or self._seeds):
            return self._any_tree()
        if self._seeds and (choice < 0.35 or not self._accepting):
            word = rng.choice(self._seeds)
        else:
            word = self._tree_of(rng.choice(self._accepting))
            if choice < 0.5:
                return word
        start, end = self._subtree(word)
        if rng.random() < 0.3:
            part = word[slice(*self._subtree(word))]
        else:
            part = self._any_tree(rng.choice([0, 0, 1, 1, 2, 4]))
        return word[:start] + part + word[end:]

    def _size(self) -> int:
        return int(self._rng.expovariate(1 / (4 + math.sqrt(len(self._automaton)))))

    def _any_tree(self, inner: int | None = None) -> Codes:
        """Up to `inner` random symbols on top of parts."""
        rng, stack = self._rng, list[Codes]()
        symbols = [code for code, arity in enumerate(self._arities) if arity]
        for _ in range((self._size() if inner is None else inner) if symbols else 0):
            code = rng.choice(symbols)
            children = [
                stack.pop() if stack and rng.random() < 0.6 else rng.choice(self.parts)
                for _ in range(self._arities[code])
            ]
            stack.append((*chain.from_iterable(children), code))
        return stack[-1] if stack else rng.choice(self.parts)

    def _tree_of(self, state: int) -> Codes:
        """Random rules from the root down, and smallest trees where the size is spent."""
        backwards: list[int] = []
        stack = [(state, self._size())]
        while stack:
            state, size = stack.pop()
            if not size:
                backwards += reversed(self._automaton.access[state])
                continue
            code, *children = self._rng.choice(self._entering[state])
            backwards.append(code)
            cuts = sorted(self._rng.randrange(size) for _ in children[1:])
            stack += zip(children, map(int.__sub__, [*cuts, size - 1], [0, *cuts]))
        return tuple(reversed(backwards))

    def _subtree(self, word: Codes) -> tuple[int, int]:
        start = end = self._rng.randint(1, len(word))
        wanted = 1
        while wanted:
            start -= 1
            wanted += self._arities[word[start]] - 1
        return start, end

    def _is_tree(self, word: Codes) -> bool:
        return Tree.from_postfix(self._automaton.alphabet.decode(word)) is not None
