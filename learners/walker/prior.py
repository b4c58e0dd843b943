"""Where a transition probably leads, judging by the transitions that were verified.

Systems repeat themselves: an input that draws a given output tends to have the same effect in
every state, a new state tends to act like the one it was split from, or like the one before it
in a chain, and independent inputs commute. Nothing here is needed for a right result. A poor guess
only costs queries, and the weights adjust themselves to how often guesses have failed in this run.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import islice

from querist.automata.symbols import Codes
from querist.learners.walker import constants
from querist.learners.walker.model import LOOP, WorkingModel


class Prior:
    def __init__(self, model: WorkingModel, *, has_previous: bool) -> None:
        self._model = model
        self._trust = constants.EARLIER_MODEL if has_previous else constants.INFERRED_MODEL
        self.in_degree: Counter[int] = Counter()
        """About how many edges enter each state."""
        self.earlier: dict[int, tuple[int, int]] = {}
        """The output and target that an earlier model suggests for an edge."""
        self.unseen: set[int] = set()
        """Edges for which it suggests an output that the system has not given yet."""
        self._votes: defaultdict[Hashable, Counter[int]] = defaultdict(Counter)
        self._voted: dict[int, tuple[int, int]] = {}
        self._excluded: defaultdict[int, set[int]] = defaultdict(set)
        self._objections: defaultdict[int, dict[int, tuple[int, Codes]]] = defaultdict(dict)
        # For each output and effect: doubt that came to nothing, and guesses that failed.
        self._dispelled: defaultdict[tuple[int, int], float] = defaultdict(float)
        self._failed: Counter[tuple[int, int]] = Counter()
        self._foreseen = self._unforeseen = 1  # Corrections to a target that had odds, or none.

    def odds(self, edge: int, label: int) -> dict[int, float]:
        """Weights of the targets that `edge` may have if its output is `label`."""
        model = self._model
        width, target, labels = model.width, model.target, model.label
        state, code = divmod(edge, width)
        odds = defaultdict(float, {state: constants.STAYS})
        weights = (
            constants.SAME_INPUT_AND_OUTPUT,
            constants.SAME_STATE_AND_OUTPUT,
            constants.SAME_OUTPUT,
        )
        for context, weight in zip(self._contexts(edge, label), weights):
            votes = self._votes.get(context)
            if votes and len(votes) <= constants.MAX_CHOICES:
                share = weight / (sum(votes.values()) + len(votes) / 2)
                for choice, count in votes.items():
                    odds[state if choice == LOOP else choice] += count * share
        if state:
            origin = model.splits[state][0]
            same = origin * width + code
            if labels[same] == label:
                loops = target[same] == origin
                odds[state] += constants.LIKE_ORIGIN * 0.6 * loops
                odds[target[same]] += constants.LIKE_ORIGIN * (0.4 if loops else 1)
            entry = model.entry[state]
            side = entry - entry % width + code
            if side != entry and labels[side] == label:
                repeats = model.words[state][-constants.CHAIN :].count(entry % width)
                if repeats == constants.CHAIN and target[side] != entry // width:
                    odds[target[side]] += constants.LIKE_PREVIOUS
                corner = target[side] * width + entry % width
                if labels[corner] == labels[entry]:
                    odds[target[corner]] += constants.COMMUTES
        if (earlier := self.earlier.get(edge)) is not None:
            odds[earlier[1]] += self._trust if earlier[0] == label else 1
        return odds

    def guess(self, edge: int, label: int) -> int:
        odds = self.odds(edge, label)
        return max(odds, key=odds.__getitem__)

    def doubts(self, edge: int) -> dict[int, float]:
        """The other targets that the uses of `edge` leave open, and the chance of each."""
        model = self._model
        if model.is_access(edge):
            return {}
        current, uses, kind = model.target[edge], model.uses[edge], model.effect(edge)
        objections = self._objections[edge] = {
            rival: objection
            for rival, objection in self._objections[edge].items()
            if model.upholds(edge, rival, *objection)
        }
        closed = {current, *objections, *self._excluded.get(edge, ())}

        odds = self.odds(edge, model.label[edge])
        own = odds.get(current, 0) + constants.CURRENT
        for rival in model.splits[current][-constants.MAX_CHOICES :]:
            odds[rival] += own * constants.SPLIT_OF_CURRENT / (1 + self.in_degree[current]) ** 0.5
        for rival, weight in self._compatible(edge, closed):
            odds[rival] += weight

        doubts = {}
        for rival, weight in odds.items():
            if weight and rival not in closed:
                objection = model.objection(edge, rival, reversed(uses)) if uses else None
                if objection is None:
                    doubts[rival] = weight
                else:
                    objections[rival] = objection
                    self._dispelled[kind] += weight / (own + weight)
        total = own + sum(doubts.values())
        if own > constants.SETTLED * total and uses and (objections or len(closed) > 1):
            self._vote(edge)
        scale = self.credit(edge) / total
        return {rival: weight * scale for rival, weight in doubts.items()}

    def credit(self, edge: int) -> float:
        """How far doubts about edges of this kind have been borne out, from 0 to 1."""
        kind = self._model.effect(edge)
        return min(
            1, (constants.CREDIT + self._failed[kind]) / (constants.CREDIT + self._dispelled[kind])
        )

    def _compatible(self, edge: int, closed: set[int]) -> list[tuple[int, float]]:
        """A few of the states that give every output seen straight after `edge`, for them all."""
        model = self._model
        children, seen = model.tree.children, model.tree.label
        alike = (1 << len(model)) - 1
        for use in islice(reversed(model.uses[edge]), constants.RECENT_USES):
            for code, child in children[use].items():
                alike &= model.showing[code].get(seen[child], 0)
            if alike.bit_count() < 2:
                return []
        chosen: list[int] = []
        while alike and len(chosen) < constants.MAX_COMPATIBLE:
            newest = alike.bit_length() - 1
            alike ^= 1 << newest
            if newest not in closed:
                chosen.append(newest)
        each = constants.ANY_STATE * self._unforeseen / self._foreseen / len(model)
        each /= (1 + self.in_degree[model.target[edge]] / model.width) ** 0.5
        return [
            (rival, each * (1 + alike.bit_count() / constants.MAX_COMPATIBLE)) for rival in chosen
        ]

    def finds_no_pattern(self) -> bool:
        """Whether it has taken more than two failed guesses to settle the average edge."""
        settled = sum(not self._model.is_access(edge) for edge in self._voted)
        return self._foreseen + self._unforeseen > 2 * settled

    # What the repair found

    def refute(self, edge: int, rivals: Iterable[int], use: int, word: Codes) -> None:
        """Note the rivals that the answers to `word`, after one use of `edge`, speak against."""
        for rival in rivals:
            if self._model.upholds(edge, rival, use, word):
                self._objections[edge][rival] = use, word

    def exclude(self, edge: int, rival: int) -> None:
        """Never doubt `edge` in favour of a target that was disproved."""
        self._excluded[edge].add(rival)

    def redirect(self, edge: int, target: int) -> None:
        """Correct an edge whose present target was disproved, and learn from that."""
        model = self._model
        self._failed[model.effect(edge)] += 1
        if target in self.odds(edge, model.label[edge]):
            self._foreseen += 1
        else:
            self._unforeseen += 1
        model.redirect(edge, target)
        self._vote(edge)

    def relabel(self, edge: int, label: int) -> None:
        """Correct an edge's output, which voids what was thought about its target."""
        self._count(edge, self._voted.pop(edge, None), -1)
        self._excluded.pop(edge, None)
        self._model.relabel(edge, label, self.guess(edge, label))

    # Votes

    def _contexts(self, edge: int, label: int) -> tuple[Hashable, Hashable, Hashable]:
        state, code = divmod(edge, self._model.width)
        return (code, label), (~state, label), label

    def _vote(self, edge: int) -> None:
        vote, former = self._model.effect(edge), self._voted.get(edge)
        if vote != former:
            self._voted[edge] = vote
            self._count(edge, former, -1)
            self._count(edge, vote, +1)

    def _count(self, edge: int, vote: tuple[int, int] | None, sign: int) -> None:
        if vote is not None:
            label, choice = vote
            for context in self._contexts(edge, label):
                votes = self._votes[context]
                votes[choice] += sign
                if not votes[choice]:
                    del votes[choice]
