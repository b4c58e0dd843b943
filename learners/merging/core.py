"""The red-blue loop that all the merging learners share.

It starts from the prefix tree of a sample. *Red* nodes are states of the result. *Blue* nodes are
their other children, and each is still the root of a tree. A step either makes a blue node red or
merges it into a red one, folding its tree into whatever lies below that.

A node also stands for the edge that enters it. Merging leaves the edge in place and only changes
where it `leads`, so whatever an algorithm keeps about an edge (an output, a frequency) is indexed
by node, and undoing a merge is cheap.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from typing import TypeAlias

from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Codes
from querist.queries.tree import ROOT

Children: TypeAlias = list[dict[int, int]]
Watch: TypeAlias = Callable[[int, Codes | None], None]


def prefix_tree(words: Iterable[Codes]) -> tuple[Children, list[int]]:
    """The tree, in which a parent's number is below its children's, and the node of each word."""
    children: Children = [{}]
    ends = []
    for word in words:
        node = ROOT
        for code in word:
            below = children[node]
            node = below.get(code, ROOT)
            if not node:
                node = below[code] = len(children)
                children.append({})
        ends.append(node)
    return children, ends


class RedBlue(ABC):
    def __init__(self, alphabet: Alphabet, children: Children) -> None:
        self.alphabet = alphabet
        self.children = children
        self.leads = list(range(len(children)))
        """Where each edge leads: to its own node, until that is merged."""
        self.moved: list[tuple[int, int]] = []
        """The node and input of each edge that the latest fold moved."""
        self.red: dict[int, Codes] = {}
        self.blue: dict[int, Codes] = {ROOT: ()}
        """Both map a node to the word that reaches it."""
        self._queue: list[tuple[int, Codes, int]] = []
        """A heap of the nodes that are or were blue."""
        self.promote(ROOT)

    @abstractmethod
    def fold(self, red: int, blue: int) -> bool:
        """Merge if the data allow it, and list the edges `moved`. Otherwise change nothing."""

    @abstractmethod
    def model(self) -> Model:
        """The automaton of the red states."""

    def step(self) -> tuple[int, int | None]:
        """Merge the next blue node into a red one, and give both; None if no red one will do.

        This is RPNI's order: the first blue node by length and alphabet, and the first red one.
        """
        blue = self.first_blue()
        return blue, next((red for red in self.red if self.fold(red, blue)), None)

    def run(self, watch: Watch = lambda states, word: None) -> None:
        """`watch` is called at each step with the number of states, and the word of a new one.

        It may raise. The red states then still form an automaton, in which `edges` are missing.
        """
        while self.blue:
            self.advance(watch)

    def advance(self, watch: Watch = lambda states, word: None) -> tuple[int, int | None]:
        """Take one `step`, and colour the nodes accordingly."""
        blue, red = self.step()
        if red is None:
            watch(len(self.red) + 1, self.blue[blue])
            self.promote(blue)
        else:
            del self.blue[blue]
            for node, code in self.moved:
                if node in self.red:
                    self._add_blue(self.children[node][code], (*self.red[node], code))
            watch(len(self.red), None)
        return blue, red

    def promote(self, blue: int) -> None:
        word = self.red[blue] = self.blue.pop(blue)
        for code, child in self.children[blue].items():
            self._add_blue(child, (*word, code))

    def _add_blue(self, node: int, word: Codes) -> None:
        self.blue[node] = word
        heappush(self._queue, (len(word), word, node))

    def first_blue(self) -> int:
        """The first by length and alphabet."""
        while self._queue[0][-1] not in self.blue:
            heappop(self._queue)
        return self._queue[0][-1]

    def rank(self, blue: int) -> tuple[int, Codes]:
        return len(self.blue[blue]), self.blue[blue]

    def unfold(self, blue: int) -> None:
        """Take back the edges of the latest fold."""
        self.leads[blue] = blue
        children = self.children
        for node, code in self.moved:
            del children[node][code]

    def edges(self) -> Iterator[tuple[int, int, int, int]]:
        """Source, input, edge and target between red nodes, which are numbered from 0."""
        number = {node: state for state, node in enumerate(self.red)}
        for node, state in number.items():
            for code, edge in sorted(self.children[node].items()):
                if self.leads[edge] in number:
                    yield state, code, edge, number[self.leads[edge]]
