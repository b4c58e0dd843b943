"""The conflict policy's rules for a function of a whole word, which repeats nothing in passing."""

from collections import Counter
from collections.abc import Iterable

from querist.automata.symbols import Codes
from querist.queries.conflicts import constants as c
from querist.queries.conflicts.policy import VotingPolicy
from querist.queries.conflicts.votes import Votes

_FEW_OUTPUTS = 16  # A function with more is not suspected of an outage at each new one.


class WordPolicy(VotingPolicy):
    def is_suspect(self, label: int) -> bool:
        return self._labels_checked < label < _FEW_OUTPUTS and self.fallible

    def _first_votes(self) -> Votes:
        """The first answers that are asked for again were picked for looking wrong."""
        return Votes(self._tree, {}, leeway=2 * c.PRIOR_ANSWERS)

    def _review(self, votes: Votes) -> list[Codes]:
        self.revisions += 1
        votes.hide_unconfirmed()
        return []

    def _like(self, wrong: Iterable[int], among: Iterable[int]) -> list[int]:
        label, uses = self._tree.label, Counter(self._tree.label)
        labels = {label[node] for node in wrong} | {each for each in uses if uses[each] == 1}
        return [node for node in among if label[node] in labels]
