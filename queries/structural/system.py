"""A function of trees, asked through their spellings."""

from collections.abc import Callable, Iterable

from querist.automata.errors import UsageError
from querist.automata.symbols import Symbol, Word
from querist.automata.trees import Tree, ranked, skeleton_alphabet
from querist.automata.trees.tree import Arities


class TreeSystem:
    """A yes-or-no function of a `Tree`, as a system that `learn` takes."""

    def __init__(self, function: Callable[[Tree], object], alphabet: Arities) -> None:
        """`alphabet` gives the number of children of each label."""
        if not callable(function):
            raise UsageError(f"TreeSystem takes a function of a Tree first, not {function!r:.60}")
        self.alphabet = ranked(alphabet)
        self._function, self._arities = function, alphabet

    @property
    def spawn(self) -> Callable[[int], "TreeSystem"]:
        """Only if the function has it."""
        spawn = self._function.spawn  # type: ignore[attr-defined]
        return lambda index: TreeSystem(spawn(index), self._arities)

    def close(self) -> None:
        getattr(self._function, "close", lambda: None)()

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
