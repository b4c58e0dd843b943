"""Apartness: two nodes are apart if some word has different stored answers from them."""

from __future__ import annotations

import math
from collections.abc import Iterator

from querist.automata.symbols import Codes
from querist.queries.gateway import Gateway

_INDEXED_WORDS = 1500
"""An index takes the words up to the length at which there are about this many."""


def witness(gateway: Gateway, left: int, right: int) -> Codes | None:
    """A shortest word that shows two nodes to be apart, if there is one."""
    children, label = gateway.tree.children, gateway.tree.label
    # A Mealy node's own label belongs to the edge into it, and says nothing about its state.
    if not gateway.labels_edges and label[right] and 0 != label[left] != label[right]:
        return ()
    pairs = [(left, right)]
    for ours, theirs in pairs:
        others = children[theirs]
        for code, child in children[ours].items():
            if code in others:
                other = others[code]
                if label[child] != label[other] and label[child] and label[other]:
                    return gateway.tree.word(child, left)
                if children[child]:
                    pairs.append((child, other))
    return None


def members(bits: int) -> Iterator[int]:
    """The numbers in a bit set, from the highest."""
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest


class Entry:
    """What is known about one word: who has answered it, and who gave each answer."""

    __slots__ = ("answered", "gave", "longer")

    def __init__(self) -> None:
        self.answered = 0
        self.gave: dict[int, int] = {}
        self.longer: dict[int, Entry] = {}

    def best_input(self, bits: int) -> int | None:
        """The next input that separates the most pairs of a set, or else that most have taken."""
        best, choice = 0.0, None
        for code, after in self.longer.items():
            known = (after.answered & bits).bit_count()
            if (pairs := known * (known + 0.5)) > best:
                pairs -= sum([(gave & bits).bit_count() ** 2 for gave in after.gave.values()])
                if pairs > best:
                    best, choice = pairs, code
        return choice


class Index:
    """The answers of many numbered nodes to short words, as bit sets.

    It compares one node with all of them at once. Long words, and answers that were never added,
    escape it: those it finds apart are so, and the few that remain need a `witness`.
    """

    def __init__(self, gateway: Gateway, depth: int | None = None) -> None:
        """By default the index takes words as long as it can while it stays small."""
        self._tree = gateway.tree
        self._own_label = not gateway.labels_edges
        self.root = Entry()
        inputs = max(2, len(gateway.alphabet))
        self.depth = depth or max(2, int(math.log(_INDEXED_WORDS, inputs)))

    def add(self, number: int, node: int, path: Codes = ()) -> None:
        """Take in the answers at and below `node`, which `path` leads to from node `number`."""
        children, label, bit = self._tree.children, self._tree.label, 1 << number
        entry = self.root
        for code in path:
            entry = entry.longer.get(code) or entry.longer.setdefault(code, Entry())
        queue = [(node, entry, len(path))]
        for node, entry, depth in queue:
            if label[node] and (depth or self._own_label):
                entry.answered |= bit
                entry.gave[label[node]] = entry.gave.get(label[node], 0) | bit
            if depth < self.depth:
                longer = entry.longer
                for code, child in children[node].items():
                    below = longer.get(code) or longer.setdefault(code, Entry())
                    queue.append((child, below, depth + 1))

    def apart_from(self, node: int) -> int:
        children, label = self._tree.children, self._tree.label
        apart, queue = 0, [(node, self.root)]
        for node, entry in queue:
            if label[node]:
                apart |= entry.answered ^ entry.gave.get(label[node], 0)
            if longer := entry.longer:
                for code, child in children[node].items():
                    if code in longer:
                        queue.append((child, longer[code]))
        return apart
