"""Asking with everything that a real system calls for: a journal, workers, and votes.

A gateway asks a single well-behaved system by itself, in a tight loop. Every other case comes here,
and so does that one from the moment the system contradicts itself.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, takewhile
from typing import NamedTuple, TypeAlias

from querist.automata.symbols import NO_LABEL, Codes, show_word
from querist.queries.errors import TakeBack
from querist.queries.gateway.courier import Courier, Ticket
from querist.queries.gateway.diagnosis import diagnose
from querist.queries.gateway.jury import Jury, Unstable
from querist.queries.tree import ROOT

Walk: TypeAlias = tuple[Codes, Sequence[int], int]
"""A word, the label expected of each step (`NO_LABEL` for any), and the node to start from.

For a function of a whole word, only the last expected label counts.
"""

_MAX_WINDOW = 4096
_EARLY = 5000  # Nodes.


class _Progress(NamedTuple):
    end: int
    ticket: Ticket | None
    """The query that must come back before `end` can be known."""


class Inquiry:
    def __init__(
        self, courier: Courier, labels_edges: bool, foreseen: Callable[[int], int]
    ) -> None:
        """`foreseen` gives the label that the last hypothesis has for a node."""
        self.courier, self._foreseen = courier, foreseen
        self._tree, self._labels_edges = courier.tree, labels_edges
        self.revisions = 0
        """How often answers that callers had been given were changed or withdrawn."""
        self.on_revision: Callable[[], None] = lambda: None
        self._announced = 0
        self._reviewed = courier.jury is not None
        if courier.jury is not None and not courier.stepwise:
            courier.jury.shelve()

    def walk(self, walk: Walk) -> int:
        return self._complete([walk])[0]

    def walk_all(self, walks: Iterable[Walk], ahead: int, *, eager: bool = False) -> Iterator[int]:
        """Draw up to `ahead` walks in advance; if `eager`, stored ones do not count as such."""
        courier, source = self.courier, iter(walks)
        window: deque[tuple[Walk, Ticket | None]] = deque()

        def has_room() -> bool:
            if eager and window and window[0][1] is not None:
                return len(courier.pending) < ahead and len(window) < _MAX_WINDOW
            return len(window) < (1 if eager else ahead)

        while True:
            while has_room() and (walk := next(source, None)) is not None:
                window.append((walk, self._pursue(walk).ticket))
            if not window:
                return
            walk, ticket = window.popleft()
            if ticket is not None:
                with self.guarded():
                    courier.collect(ticket)
            # Votes on a whole window run side by side, and leave no unconfirmed answer in the tree.
            batch = [walk]
            while window and courier.jury is not None:
                batch.append(window.popleft()[0])
            yield from self._complete(batch)

    def recheck(self, words: Iterable[Codes], kind: str) -> None:
        """Ask the live system whatever is stored, and vote wherever it disagrees."""
        courier, tree = self.courier, self._tree
        for word, ticket in [(word, courier.send(word, kind=kind)) for word in words]:
            with self.guarded():
                courier.collect(ticket)
            if courier.jury is not None:
                courier.jury.dispute_doubts(tree.path(tree.reach(word)))
        self.settle()

    def settle(self) -> None:
        """Vote on whatever is in dispute, and announce any revision."""
        self._complete([])

    def conclude(self, stateless: bool) -> None:
        """Before a run converges: was it noise? If that is open, listen for more of it."""
        jury = self.courier.jury
        assert jury is not None
        if stateless and self.courier.stepwise:
            jury.suspect_sink()
        if jury.listening:
            for word in takewhile(lambda _: jury.listening, cycle(self._walks())):
                self.recheck([word], "repeat")
        with self.guarded():
            jury.check_drift(final=True)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Deal with what storing an answer may bring up. The caller then looks again."""
        try:
            try:
                yield
            except TakeBack:
                self.take_back()
        except Unstable as unstable:
            courier, jury = self.courier, self.courier.jury
            assert jury is not None
            if len(labels := jury.labels(unstable.node)) == 2:
                self._refuse_if_stale(jury, unstable.node, *labels)
            courier.drain(patient=True)
            self.revisions += 1
            raise diagnose(self._tree, jury, unstable.node, courier.sample) from None

    @property
    def revised(self) -> bool:
        """Whether answers have changed that no caller has been told of yet."""
        jury = self.courier.jury
        return self.revisions != self._announced or bool(jury and jury.overturned)

    def _complete(self, walks: list[Walk]) -> list[int]:
        ends = self._ask_until_trusted(walks)
        if self.courier.jury is not None and not self._reviewed:
            self._review(self.courier.jury)
            ends = self._ask_until_trusted(walks)
        if self._announced != self.revisions:
            self._announced = self.revisions
            self.on_revision()
        return ends

    def _ask_until_trusted(self, walks: list[Walk]) -> list[int]:
        """Ask until each walk is answered and trusted, and no answer is in dispute."""
        courier = self.courier
        while True:
            progress = list(map(self._pursue, walks))
            tickets = [ticket for _, ticket in progress if ticket is not None]
            if courier.jury is not None:
                tickets += map(self._repeat, courier.jury.open_disputes())
            if not tickets:
                break
            with self.guarded():
                for ticket in tickets:
                    courier.collect(ticket)
        if courier.jury is not None:
            self._adjourn(courier.jury)
        return [end for end, _ in progress]

    def _pursue(self, walk: Walk) -> _Progress:
        """Follow a walk in the tree, and send for what is missing or doubtful."""
        (word, expected, start), tree, courier = walk, self._tree, self.courier
        label, jury = tree.label, courier.jury
        if not courier.stepwise:
            node = tree.reach(word, start)
            if not label[node]:
                return _Progress(node, courier.send(tree.word(node)))
            trusted = jury is None or jury.accepts(node, expected[-1] if expected else NO_LABEL)
            return _Progress(node, None if trusted else self._repeat(node))

        node, doubted = start, None
        if not label[start] and not (start == ROOT and self._labels_edges):
            known = max((n for n in tree.path(start) if label[n]), default=ROOT)
            return _Progress(node, courier.send(tree.word(start) + word, expected, known))
        if jury is not None:
            for above in tree.path(start) if jury.fresh else ():
                if above in jury.fresh and not jury.accepts(above, NO_LABEL):
                    doubted = above
        for index, (code, wanted) in enumerate(zip(word, expected)):
            child = tree.children[node].get(code)
            if child is None or not label[child]:
                whole = tree.word(node) + word[index:]
                return _Progress(node, courier.send(whole, expected[index : len(word)], node))
            node = child
            if jury is not None and not jury.accepts(node, wanted):
                doubted = node
            if wanted and label[node] != wanted:
                break
        return _Progress(node, None if doubted is None else self._repeat(doubted))

    def _repeat(self, node: int) -> Ticket:
        return self.courier.send(self._tree.word(node), kind="repeat")

    def _adjourn(self, jury: Jury) -> None:
        """All votes are in: act on them."""
        courier, label = self.courier, self._tree.label
        for node, old in jury.overturned:
            if label[node] != old:
                self._refuse_if_stale(jury, node, old, label[node])
                if self._foreseen(node) != label[node]:
                    jury.suspect_leak(node, old)
        self.revisions += bool(jury.overturned)
        jury.overturned.clear()
        jury.fresh.clear()
        with self.guarded():
            jury.check_drift()
        if courier.scribe is not None:
            courier.scribe.note_noise()
            for node in sorted(courier.contested):
                courier.scribe.correct(node)
        courier.contested.clear()

    def _review(self, jury: Jury) -> None:
        """Deal with the answers that were taken on trust before the first conflict."""
        tree, self._reviewed = self._tree, True
        if not self.courier.stepwise:
            self.revisions += 1
            jury.shelve()
        elif len(tree) <= _EARLY:  # Noise that shows this soon has left other wrong answers.
            self._ask_until_trusted([(w, (NO_LABEL,) * len(w), ROOT) for w in self._walks()])

    def _walks(self) -> list[Codes]:
        """The words that show every stored step, longest first."""
        tree = self._tree
        leaves = (n for n, label in enumerate(tree.label) if label and not tree.children[n])
        return sorted(map(tree.word, leaves), key=len, reverse=True)

    def _refuse_if_stale(self, jury: Jury, node: int, recorded: int, live: int) -> None:
        scribe, tree = self.courier.scribe, self._tree
        if scribe and node in scribe.inherited and not (scribe.journal.noisy or jury.blips):
            word, values = tree.alphabet.decode(tree.word(node)), tree.outputs.values
            raise scribe.journal.stale(show_word(word), values[recorded], values[live]) from None

    def take_back(self) -> None:
        """Forget the newest answer and ask for it again. That may take back the one before."""
        courier, tree = self.courier, self._tree
        if courier.jury is not None and courier.jury.just_called:
            courier.jury = None  # The answer was a slip that contradicted the tree: no vote needed.
            courier.contested.clear()
            return
        withdrawn: list[int] = []
        while True:
            if courier.answered:
                withdrawn.append(node := courier.answered.pop())
                tree.label[node] = NO_LABEL
                self.revisions += 1
                if courier.jury is not None:
                    courier.jury.forget(node)
                if courier.scribe is not None:
                    courier.scribe.correct(node)
            try:
                while withdrawn:
                    word = tree.word(withdrawn[-1])
                    courier.collect(courier.send(word, (), tree.parent[withdrawn[-1]]))
                    withdrawn.pop()
            except TakeBack:
                continue
            return
