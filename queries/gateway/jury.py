"""Votes on the answers of a system that has contradicted itself.

A node's label is the answer that it was given most often. Its *standing* is the lead of that answer
over the next. How much standing an answer needs depends on what it would cause: one that a learner
predicted changes nothing and needs none, while a surprise is about to become a new state.

The jury also tells noise, which is rare and does not last, from a system that is not deterministic.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from querist.automata.symbols import NO_LABEL
from querist.queries.evidence import Instability
from querist.queries.tree import ObservationTree

PREDICTED, UNPREDICTED, SURPRISING = 0, 2, 3
"""The standing that an answer needs."""
_TOLERATED, _TOLERATED_IN_LULL = 0.1, 0.005  # False surprises that a run may expect.
_AFTERMATH = 100  # New nodes after a surprise for which predictions are doubted too.
_PRIOR_ANSWERS = 100  # Keeps the first conflict from looking like a high rate of noise.

# Past each of these, noise of a few percent is no longer a plausible explanation.
_MAX_STREAK = 5  # Answers in a row against one label.
_MAX_DISSENT, _MAX_SHARE = 8, 1 / 4  # Answers against one label, and their share of all there.
_MAX_WRONG, _MAX_RATE = 20, 1 / 5  # The same, over all nodes.
_MAX_DRIFT, _QUIET = 4, 1500  # Lasting changes, and repeated answers with no passing one.
_QUIET_AT_END = 200  # Fewer have to do when no more will come.
_SILENCE = 4000  # Repeated answers, all right, after which one odd change was not noise.
_OPENING = 50  # Answers.


class Unstable(Exception):
    """No vote can settle this node."""

    def __init__(self, node: int) -> None:
        self.node = node


class Overturn(NamedTuple):
    node: int
    old: int


class Jury:
    def __init__(self, tree: ObservationTree, answered: list[int], stepwise: bool) -> None:
        """`answered` lists the nodes in the order in which they get their answers."""
        self._tree, self._answered, self._stepwise = tree, answered, stepwise
        self._support = _leaves_below(tree) if stepwise else {}  # 1 where there is no entry.
        self._streak: Counter[int] = Counter()
        self._shelved: dict[int, int] = {}
        self.dissent: dict[int, Counter[int]] = {}
        """The votes for other labels than a node's own."""
        self._first: dict[int, int] = {}
        self.fresh: set[int] = set()
        """Nodes whose label no learner has seen, and which may change without notice."""
        self.disputed: set[int] = set()
        self.overturned: list[Overturn] = []
        self.repeated = self.wrong = self._heard = 0
        self._last_surprise = len(tree)
        self._last_wrong = 0
        self._wrong_labels: set[int] = set()
        self.blips = 0
        """How often a node went back to its label after giving another: the mark of noise."""
        self._drift: Counter[int] = Counter()
        self._called_at = len(answered)
        self._leaks: dict[int, int] = {}  # Odd changes, each with the label that it replaced.
        self._sunk: int | None = None

    @property
    def just_called(self) -> bool:
        """Whether the only answer heard so far is the one that contradicted the tree."""
        return self.repeated == self.wrong == 1 and not self.fresh

    def standing(self, node: int) -> int:
        against = self.dissent.get(node)
        return self._support.get(node, 1) - (max(against.values()) if against else 0)

    def labels(self, node: int) -> list[int]:
        """Each label that a node with dissent was given, the first one first."""
        return list(dict.fromkeys([self._first[node], self._tree.label[node], *self.dissent[node]]))

    def accepts(self, node: int, expected: int) -> bool:
        standing, fresh = self.standing(node), node in self.fresh
        if self._tree.label[node] == expected:
            # While predictions often fail, a wrong answer may happen to match a wrong prediction.
            shaky = fresh and node < self._last_surprise + _AFTERMATH / self._wrong_choices()
            return standing >= (UNPREDICTED if shaky else PREDICTED)
        if standing < (self._lead_for_surprise(node) if expected else UNPREDICTED):
            return False
        if expected and fresh:
            self._last_surprise = max(self._last_surprise, node)
        return True

    def _wrong_choices(self) -> int:
        """About how many values a wrong answer chooses among."""
        return max(1, len(self._wrong_labels) - 1)

    def _lead_for_surprise(self, node: int) -> int:
        """Enough votes that a run of this length is unlikely to see as many wrong ones in a row.

        Where true surprises have become rare, more votes cost little and a false one costs most.
        """
        rate = min(_MAX_RATE, self.wrong / (self._heard + _PRIOR_ANSWERS))
        lull = node > self._last_surprise + 2 * _AFTERMATH
        lead, false = SURPRISING if lull else UNPREDICTED, self._heard * rate
        again = rate / self._wrong_choices()
        while false * again ** (lead - 1) > (_TOLERATED_IN_LULL if lull else _TOLERATED):
            lead += 1
        return lead

    def open_disputes(self) -> list[int]:
        self.disputed = {
            node
            for node in self.disputed
            if node in self._streak or self.standing(node) < SURPRISING
        }
        return sorted(self.disputed, reverse=True)

    def dispute_doubts(self, nodes: list[int]) -> None:
        """Dispute those of `nodes` whose latest answer went against their label."""
        self.disputed.update(node for node in nodes if node in self._streak)

    def hear(self, node: int, label: int) -> None:
        labels = self._tree.label
        self._heard += 1
        if not labels[node]:
            self.fresh.add(node)
            labels[node] = self._shelved.get(node, label)
            if self._shelved.pop(node, None) is None:
                return
        self.repeated += 1
        if label != labels[node]:
            self._hear_dissent(node, label)
            return
        self._support[node] = self._support.get(node, 1) + 1
        if node in self._streak:
            del self._streak[node]
            self.blips += 1

    def suspect_leak(self, node: int, old: int) -> None:
        """Note a change like "created" into "exists", which this input had never given before."""
        if self._stepwise and not self.blips:
            earlier = takewhile(node.__ne__, self._answered)
            if not self._gave(earlier, node, self._tree.label[node]):
                self._leaks[node] = old

    def suspect_sink(self) -> None:
        """The model has one state. A system that is never reset soon gets stuck in one."""
        self._sunk = min(self.dissent, default=None)

    @property
    def listening(self) -> bool:
        """Whether only more answers can tell a change of the system from one wrong answer."""
        return self.repeated < _SILENCE and self._suspect() is not None

    def _suspect(self) -> int | None:
        """A node whose two answers are better explained by a leak, unless noise shows itself."""
        if self._sunk is not None and self._called_at + self._last_wrong <= _OPENING:
            return self._sunk
        # An output that the input still gives elsewhere is what a wrong answer would be.
        self._leaks = {
            node: old
            for node, old in self._leaks.items()
            if not (self.blips or self._gave(filter(self._is_sure, self._answered), node, old))
        }
        return next(iter(self._leaks), None)

    def _is_sure(self, node: int) -> bool:
        return self.standing(node) >= UNPREDICTED

    def _gave(self, nodes: Iterable[int], like: int, label: int) -> bool:
        """Whether one of `nodes` has this label for the input that leads to `like`."""
        symbol, labels = self._tree.symbol, self._tree.label
        return any(labels[node] == label and symbol[node] == symbol[like] for node in nodes)

    def check_drift(self, final: bool = False) -> None:
        """Answers that changed for good, with no sign of noise, come from hidden state."""
        if self.repeated >= _SILENCE and (suspect := self._suspect()) is not None:
            raise Unstable(suspect)
        enough = _QUIET_AT_END if final and self._stepwise else _QUIET
        quiet = not self.blips and self.repeated >= enough
        # Noise would have gone on, where a system that fell into a corner of itself is calm now.
        ceased = final and self.wrong >= _MAX_STREAK and self._last_wrong * 10 < self._heard
        if (quiet and self._drift.total() >= _MAX_DRIFT) or (ceased and self._drift):
            raise Unstable(self._drift.most_common(1)[0][0])

    def shelve(self) -> None:
        """Hide each answer that was given only once, until it is asked for and given again."""
        labels = self._tree.label
        for node, label in enumerate(labels):
            if label and node not in self._support and node not in self.dissent:
                self._shelved[node], labels[node] = label, NO_LABEL

    def forget(self, node: int) -> None:
        for votes in (self._support, self._streak, self.dissent, self._first, self._drift):
            votes.pop(node, None)
        self._leaks.pop(node, None)
        self.disputed.discard(node)

    def report(self) -> Instability | None:
        if not self.dissent:
            return None
        tree, values = self._tree, self._tree.outputs.values
        node = min(self.dissent, key=lambda node: (len(tree.word(node)), node))
        overruled = sum(votes.total() for votes in self.dissent.values())
        [(dropped, _)] = self.dissent[node].most_common(1)
        word = tree.alphabet.decode(tree.word(node))
        heard = max(self._heard, overruled)
        return Instability(overruled, heard, word, values[tree.label[node]], values[dropped])

    def _hear_dissent(self, node: int, label: int) -> None:
        labels, support = self._tree.label, self._support.get(node, 1)
        old, votes = labels[node], self.dissent.setdefault(node, Counter())
        self._first.setdefault(node, old)
        votes[label] += 1
        self.wrong += 1
        self._last_wrong = self._heard
        self._wrong_labels.add(label)
        self._streak[node] += 1
        against, streak = votes.total(), self._streak[node]
        if (
            streak >= _MAX_STREAK
            or (against >= _MAX_DISSENT and against >= _MAX_SHARE * (against + support))
            or (self.wrong >= _MAX_WRONG and self.wrong >= _MAX_RATE * self._heard)
        ):
            raise Unstable(node)
        if node not in self.fresh and (streak > 1 or self.wrong == 1 or votes[label] > support):
            self.disputed.add(node)
        if votes[label] > support:
            labels[node], self._support[node], votes[old] = label, votes.pop(label), support
            del self._streak[node]
            if node not in self.fresh:
                self.overturned.append(Overturn(node, old))
                # One wrong answer is common, and two alike are not.
                self._drift[node] += _MAX_DRIFT if support > 1 else 1


def _leaves_below(tree: ObservationTree) -> dict[int, int]:
    """Each answered leaf took a walk of its own, which confirmed every node above it."""
    count = [0] * len(tree)
    for node in range(len(tree) - 1, 0, -1):
        count[tree.parent[node]] += count[node] or bool(tree.label[node])
    return {node: leaves for node, leaves in enumerate(count) if leaves > 1}
