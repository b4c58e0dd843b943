"""The conflict policy's rules for a system that answers step by step, and so has a reset."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile

from querist.automata.symbols import Codes
from querist.queries.budget import Stop
from querist.queries.conflicts import constants as c
from querist.queries.conflicts.diagnosis import LEAKING
from querist.queries.conflicts.policy import VotingPolicy
from querist.queries.conflicts.votes import Votes
from querist.queries.errors import NondeterminismError, SystemFault
from querist.queries.tree import ObservationTree


class StepPolicy(VotingPolicy):
    def _first_votes(self) -> Votes:
        return Votes(self._tree, _leaves_below(self._tree))

    def _review(self, votes: Votes) -> list[Codes]:
        tree = self._tree
        soon = len(tree) <= c.CONFIRM_ALL_WITHIN  # Noise that shows this soon has struck before.
        return sorted(map(tree.word, tree.leaves()), key=len, reverse=True) if soon else []

    def _last_walks(self) -> list[int]:
        """The last answers, as far back as they are all the same."""
        label, answered = self._tree.label, self._tree.answered
        return list(takewhile(lambda n: label[n] == label[answered[-1]], reversed(answered)))

    def _like(self, wrong: Iterable[int], among: Iterable[int]) -> list[int]:
        inputs = {self._tree.symbol[node] for node in wrong}
        return [node for node in among if self._tree.symbol[node] in inputs]

    def _examine(self, votes: Votes) -> None:
        super()._examine(votes)
        if (node := votes.gathering()) is not None:
            word, seen = self._tree.word(node), Counter[int]()
            for tries in c.CHANCE_TRIES:
                while seen.total() < tries / (3 if len(seen) < 2 else 1):
                    seen[self._route.sample(word)[-1]] += 1
                if (differing := seen.total() - max(seen.values())) < c.CHANCE_SHARE * tries:
                    return
                if differing >= c.CHANCE_SHARE * c.CHANCE_TRIES[-1]:
                    break
            self._diagnose(votes, node, seen)

    def _examine_changes(self, votes: Votes, states: int | None) -> None:
        if (changed := votes.lasting_change(states)) is not None:
            self._diagnose(votes, changed)

    def confirm_reset(self) -> None:
        """Tell a leak from one wrong answer, if the system can be started afresh.

        Only state that outlives the reset brings the first answer back, once.
        """
        votes, route = self.votes, self._route
        changes = votes.unexplained() if votes is not None else []
        if not (changes and self.fallible) or self.inherited:
            return
        node, first = min(changes, key=lambda change: len(self._tree.word(change[0])))
        word, values = self._tree.word(node), self._tree.outputs.values
        with suppress(Stop, SystemFault):
            if self._dispatcher.renew() and route.sample(word)[-1] == first:
                self._dispatcher.doubt_journal()
                later = values[self._tree.label[node]]
                shown = self._tree.alphabet.decode(word)
                raise NondeterminismError(shown, values[first], later, LEAKING)


def _leaves_below(tree: ObservationTree) -> dict[int, int]:
    """Each answered leaf took a walk of its own, which confirmed every node above it."""
    count = [0] * len(tree)
    for node in range(len(tree) - 1, 0, -1):
        count[tree.parent[node]] += count[node] or bool(tree.label[node])
    return {node: leaves for node, leaves in enumerate(count) if leaves > 1}
