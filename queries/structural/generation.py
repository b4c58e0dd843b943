"""Small and random trees, made from the rules of an automaton."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations, pairwise, product

from querist.automata.probabilistic import EmptyLanguageError
from querist.automata.symbols import Codes, Word
from querist.automata.trees import Tree, TreeAutomaton
from querist.automata.trees.automaton import Context
from querist.automata.trees.search import Rule
from querist.queries.structural import constants


class Derivations:
    """Answers positive sampling queries about a known grammar or tree automaton."""

    def __init__(self, target: TreeAutomaton) -> None:
        self._alphabet = target.alphabet
        self._rng = random.Random(0)
        self._trees = TreeGenerator(target, self._rng, [])

    def positive(self, rng: random.Random) -> Word:
        self._rng.seed(rng.getrandbits(64))
        return self._alphabet.decode(self._trees.accepted())


class TreeGenerator:
    """Makes accepted trees, and trees that differ from those in one part."""

    def __init__(self, automaton: TreeAutomaton, rng: random.Random, seeds: list[Codes]) -> None:
        self._automaton, self._rng, self._arities = automaton, rng, automaton.arities
        self._seeds = [seed for seed in seeds if self._is_tree(seed)]
        self._entering: dict[int, list[Rule]] = defaultdict(list)
        for rule, state in automaton.rules.items():
            if all(child in automaton.access for child in rule[1:]):
                self._entering[state].append(rule)
        self._useful = [(r, s) for s in automaton.contexts for r in self._entering[s]]
        self._accepting = [state for state in automaton.access if state in automaton.accepting]
        leaves = [(code,) for code, arity in enumerate(self._arities) if not arity]
        self.parts = [*dict.fromkeys([*leaves, *automaton.access.values()])]
        """Every leaf, and a tree for each state."""
        self.contexts: list[Context] = [*dict.fromkeys([((), ()), *automaton.contexts.values()])]

    def small_trees(self) -> Iterator[Codes]:
        """Every tree over the parts, from small to large. A part counts as one node."""
        by_size: list[list[Codes]] = [[], self.parts]
        symbols = [(code, arity) for code, arity in enumerate(self._arities) if arity]
        for size in range(2, constants.LARGEST_SMALL_TREE):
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

    def accepted(self) -> Codes:
        """An accepted tree that uses a rule chosen uniformly, so that no rule is rare."""
        if not self._useful:
            raise EmptyLanguageError("the automaton accepts no tree")
        (code, *children), state = self._rng.choice(self._useful)
        before, after = self._automaton.contexts[state]
        return (*before, *chain.from_iterable(map(self._tree_of, children)), code, *after)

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
