"""Looking for the states of an earlier model, by the words that set them apart there."""

from collections import Counter
from typing import NamedTuple

from querist.automata.machines import UNDEFINED
from querist.automata.symbols import Codes
from querist.learners.apartness.relation import members
from querist.learners.hints import known_difference
from querist.learners.walker import constants
from querist.learners.walker.basis import Basis
from querist.learners.walker.earlier import EarlierModel
from querist.learners.walker.model import WorkingModel
from querist.queries.gateway import StepGateway


class Found(NamedTuple):
    """The frontier `node` of an `edge` is apart from all states, and last from `origin`."""

    edge: int
    node: int
    origin: int
    separator: Codes


class EarlierStates:
    def __init__(
        self, gateway: StepGateway, model: WorkingModel, basis: Basis, earlier: EarlierModel
    ) -> None:
        self._gateway, self._model, self._basis, self._earlier = gateway, model, basis, earlier
        self._searched: set[int] = set()  # Edges.
        self._misses: Counter[int] = Counter()  # By earlier state.

    def next(self) -> Found | None:
        """Search behind the edges that led to a missing state, nearest first, while that pays."""
        model, earlier = self._model, self._earlier
        limit = constants.FREE_SEARCHES + constants.SEARCHES_PER_STATE * len(model)
        for old, state in sorted(earlier.holders.items(), key=lambda h: len(model.words[h[1]])):
            for edge, to in zip(model.edges(state), earlier.machine.transitions[old]):
                if to == UNDEFINED or to in earlier.holders or edge in self._searched:
                    continue
                if self._misses.total() >= limit:
                    return None
                self._searched.add(edge)
                if self._misses[to] < constants.SEARCHES_FOR_ONE and not model.is_access(edge):
                    if (found := self._search(edge, to)) is not None:
                        return found
                    self._misses[to] += 1
        return None

    def _search(self, edge: int, old: int) -> Found | None:
        gateway, model, basis = self._gateway, self._model, self._basis
        node = model.tree.child(model.access[edge // model.width], edge % model.width)
        rivals, asked = list(range(len(model))), set[Codes]()
        while word := self._separator(old, rivals, asked):
            asked.add(word)
            model.absorb(gateway.ask(word, node))
            origin, rivals = rivals[0], basis.confirm(node, members(basis.maybe(node)))
            for rival in rivals:
                if self._separates(word, old, rival):
                    model.absorb(gateway.ask(word, model.access[rival]))
            if not (rivals := basis.confirm(node, rivals)):
                return Found(edge, node, origin, word)
        return None

    def _separator(self, old: int, states: list[int], asked: set[Codes]) -> Codes | None:
        """A word that sets an earlier state apart from most of `states`; best, a stored one."""
        earlier, few = self._earlier, states[: constants.MAX_CHOICES]
        table, others = (earlier.machine.transitions, earlier.texts), earlier.counterparts
        stored = (self._stored_difference(old, state) for state in few)
        new = (known_difference(table, table, (old, others[s])) for s in few if others[s] >= 0)
        for words in (stored, new):
            if found := [word for word in dict.fromkeys(words) if word and word not in asked]:
                return max(
                    found, key=lambda w: (sum(self._separates(w, old, s) for s in states), -len(w))
                )
        return None

    def _separates(self, word: Codes, old: int, state: int) -> bool:
        earlier = self._earlier
        other, rows = earlier.counterparts[state], earlier.machine.transitions
        for code in word:
            if UNDEFINED in (old, other):
                break
            texts = earlier.texts[old][code], earlier.texts[other][code]
            if None not in texts and texts[0] != texts[1]:
                return True
            old, other = rows[old][code], rows[other][code]
        return False

    def _stored_difference(self, old: int, state: int) -> Codes | None:
        """A word that a state has answered otherwise than an earlier state would."""
        earlier, tree, top = self._earlier, self._model.tree, self._model.access[state]
        queue = [(top, old)]
        for node, at in queue:
            for code, child in tree.children[node].items():
                text, to = earlier.texts[at][code], earlier.machine.transitions[at][code]
                if text is not None and tree.label[child]:
                    if earlier.labels.get(text) != tree.label[child]:
                        return tree.word(child, top)
                    if to != UNDEFINED and len(queue) < constants.OBJECTION_NODES:
                        queue.append((child, to))
        return None
