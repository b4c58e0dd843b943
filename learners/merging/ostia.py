"""Merging states so that no translation of the sample changes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from querist.automata.errors import UsageError
from querist.automata.machines import UNDEFINED
from querist.automata.symbols import Alphabet, Codes, Symbol, show_word
from querist.automata.transducers import Transducer
from querist.automata.transducers.packing import Packing, shared_length
from querist.learners.merging.core import RedBlue, prefix_tree
from querist.queries.tree import ROOT

Column: TypeAlias = list[str | None]
"""A packed output for each node; None while the sample says nothing about it."""


class OSTIAMerger(RedBlue):
    """OSTIA (Oncina, García and Vidal, 1993).

    The prefix tree is onward: it writes everything as early as the sample allows. Where two edges
    that are to become one disagree, each keeps the common prefix and pushes the rest back into the
    node below, which fails if that node is red. A word translated to None stays untranslated.
    """

    def __init__(self, alphabet: Alphabet, translations: Mapping[Codes, Symbol]) -> None:
        children, ends = prefix_tree(translations)
        super().__init__(alphabet, children)
        self._packing = Packing(text=all(isinstance(t, str | None) for t in translations.values()))
        self._writes: Column = [None] * len(children)
        self._endings: Column = [None] * len(children)
        self._excluded = [False] * len(children)
        for node, (word, output) in zip(ends, translations.items()):
            if output is None:
                self._excluded[node] = True
            elif isinstance(output, Iterable):
                self._endings[node] = self._packing.pack(output)
            else:
                shown = show_word(alphabet.decode(word))
                raise UsageError(f"ostia needs words as answers, but {shown:.80} has {output!r}")
        self._make_onward()
        self._waiting: dict[int, list[int]] = {}
        self._undo: list[tuple[Column, int, str | None]] = []

    def _make_onward(self) -> None:
        children, writes, endings = self.children, self._writes, self._endings
        for node in reversed(range(len(children))):
            outputs = [endings[node], *map(writes.__getitem__, children[node].values())]
            known = [output for output in outputs if output is not None]
            if known:
                least = min(known)
                shared = shared_length(least, max(known))
                writes[node] = least[:shared]
                for column, index in [
                    (endings, node),
                    *((writes, c) for c in children[node].values()),
                ]:
                    if (output := column[index]) is not None:
                        column[index] = output[shared:]

    def fold(self, red: int, blue: int) -> bool:
        self.moved, self._undo, self._waiting = [], [], defaultdict(list)
        self.leads[blue] = red
        excluded: list[int] = []
        pairs: list[tuple[int, int]] = []
        fits = self._join(red, blue, pairs, excluded)
        for edge, child in pairs:
            fits = fits and self._align(edge, child)
            fits = fits and self._join(self.leads[edge], child, pairs, excluded)
            if not fits:
                break
        if not fits:
            self.unfold(blue)
            for column, index, old in reversed(self._undo):
                column[index] = old
            for node in excluded:
                self._excluded[node] = False
        return fits

    def _join(
        self, kept: int, folded: int, pairs: list[tuple[int, int]], excluded: list[int]
    ) -> bool:
        """Make two nodes one, and add the edges that must then become one to `pairs`."""
        ours, theirs = self._endings[kept], self._endings[folded]
        if theirs is not None and ours != theirs:
            if ours is not None or self._excluded[kept]:
                return False
            self._set(self._endings, kept, theirs)
        elif self._excluded[folded] and not self._excluded[kept]:
            if ours is not None:
                return False
            self._excluded[kept] = True
            excluded.append(kept)
        below = self.children[kept]
        for code, child in sorted(self.children[folded].items()):
            edge = below.setdefault(code, child)
            if edge == child:
                self.moved.append((kept, code))
            else:
                pairs.append((edge, child))
                self._waiting[kept].append(child)
        return True

    def _align(self, edge: int, child: int) -> bool:
        """Make two edges write the same."""
        ours, theirs = self._writes[edge], self._writes[child]
        if theirs is None or ours == theirs:
            return True
        if ours is None:
            self._set(self._writes, edge, theirs)
            return True
        shared = shared_length(ours, theirs)
        if shared < len(ours):
            if self.leads[edge] in self.red:
                return False
            self._set(self._writes, edge, ours[:shared])
            self._push_back(edge, ours[shared:])
        self._push_back(child, theirs[shared:])
        return True

    def _push_back(self, node: int, rest: str) -> None:
        # The edges that wait to be folded into this node's own leave it too.
        for edge in (*self.children[node].values(), *self._waiting.get(node, ())):
            if (output := self._writes[edge]) is not None:
                self._set(self._writes, edge, rest + output)
        if (ending := self._endings[node]) is not None:
            self._set(self._endings, node, rest + ending)

    def _set(self, column: Column, index: int, output: str) -> None:
        self._undo.append((column, index, column[index]))
        column[index] = output

    def model(self) -> Transducer:
        """A step that no word took, or an end where none ended, is outside the domain."""
        rows = [[UNDEFINED] * len(self.alphabet) for _ in self.red]
        writes = [[""] * len(self.alphabet) for _ in self.red]
        for state, code, edge, target in self.edges():
            rows[state][code], writes[state][code] = target, self._writes[edge] or ""
        endings = [self._endings[node] for node in self.red]
        opening = self._writes[ROOT] or ""
        return Transducer.from_packed(self.alphabet, self._packing, rows, writes, endings, opening)
