"""From a conflict to the transition that caused it, and from there to a better hypothesis.

Every repair ends in hard evidence: an output asked straight after an access word, or a frontier
node that is apart from its supposed target. Each edge can lose each target only once, so repairs
end, and a state is added only when it is apart from all others, so hypotheses stay minimal.
"""

import heapq
from collections import deque
from itertools import accumulate

from querist.automata.symbols import Codes
from querist.learners.apartness.relation import members
from querist.learners.walker.agenda import Agenda
from querist.learners.walker.basis import Basis
from querist.learners.walker.fold import Fold
from querist.learners.walker.prior import Prior
from querist.queries.gateway.steps import StepGateway, Walk

# The chance that a difference between two states outlasts a step unseen.
_OUTLASTS_LOOP, _OUTLASTS_MOVE = 0.95, 0.6
_FEW = 3  # Candidates that are cheaper to try in turn than to narrow down.
_HOPELESS = 0.8  # With more doubt than this, identifying a target beats testing the guess.
_REVIEW = 80  # States after which to ask again whether guessing pays.


class NoPattern(Exception):
    """The machine is large and its transitions look random, so guessing only costs time."""


class Repair:
    def __init__(self, gateway: StepGateway, fold: Fold, prior: Prior, agenda: Agenda) -> None:
        self._gateway = gateway
        self._tree = gateway.tree
        self._fold = fold
        self._prior = prior
        self._agenda = agenda
        self._basis = Basis(gateway, fold.access)
        self._basis.add(0)
        self.needed = 0
        """Nodes are numbered as they are answered, and this many answers shaped the hypothesis."""

    def settle(self, inherited: int = 0) -> None:
        """Repair until the hypothesis predicts every stored answer.

        Conflicts near the basis come first, since they need the least search. But the `inherited`
        answers of an earlier run are taken in their order, to see how many of them were needed.
        """
        fold = self._fold
        queue: list[tuple[bool, int, int]] = []
        while True:
            while fold.conflicts:
                node = fold.conflicts.pop()
                if not fold.is_conflict(node):
                    fold.place([node])
                elif node < inherited:
                    heapq.heappush(queue, (True, 0, node))
                else:
                    heapq.heappush(queue, (False, len(self._path_to(node)), node))
            if not queue:
                return
            old, _, node = heapq.heappop(queue)
            if fold.is_conflict(node):
                if old or not inherited:
                    self.needed = max(self.needed, node)
                shorter: int | None = node
                while shorter is not None:
                    self._gateway.meter.check_time()
                    shorter = self._resolve(shorter)
            fold.conflicts.append(node)  # To be placed, or queued again if it is still one.

    def anticipate(self) -> None:
        """With several workers, ask at once what the conflicts are likeliest to need in turn."""
        fold, width = self._fold, self._gateway.width
        probes: list[Walk] = []
        for conflict in dict.fromkeys(fold.conflicts):
            if fold.is_conflict(conflict) and fold.uses[fold.edge_into(conflict)]:
                edges = [fold.edge_into(node) for node in self._path_to(conflict)]
                suspects = self._suspects(edges)
                likeliest = sorted(range(len(suspects)), key=lambda i: -suspects[i][1])[:2]
                # A suspect is convicted by the probes on either side of it.
                cuts = {j for i in likeliest for j in (i, i + 1) if 0 < j < len(suspects)}
                probes += [self._probe(edges, suspects[j][0]) for j in sorted(cuts)]
        deque(self._gateway.walk_all(probes[: 2 * width]), maxlen=0)
        fold.absorb()

    def _probe(self, edges: list[int], cut: int) -> Walk:
        """The steps from position `cut` on, taken from the access word of the state there."""
        fold = self._fold
        word = tuple([edge % fold.width for edge in edges[cut:]])
        expected = [fold.label[edge] for edge in edges[cut:]]
        return word, expected, fold.access[edges[cut] // fold.width]

    def _path_to(self, node: int) -> list[int]:
        """The nodes from the frontier down to `node`."""
        parent, basis, path = self._tree.parent, self._basis.number, [node]
        while parent[path[-1]] not in basis:
            path.append(parent[path[-1]])
        return path[::-1]

    def _resolve(self, conflict: int) -> int | None:
        """Make some progress on a conflict, or give a shorter one to work on in its place."""
        fold = self._fold
        edge = fold.edge_into(conflict)
        # An output stands if it follows an access word, or is the only one seen.
        decisive = fold.frontier(edge) or (None if fold.uses[edge] else conflict)
        if decisive is not None and self._tree.label[decisive] != fold.label[edge]:
            self._prior.relabel(edge, self._tree.label[decisive])
            self._agenda.surprised(edge)
            return None
        path = self._path_to(conflict)
        edges = [fold.edge_into(node) for node in path]
        word = self._tree.word(conflict, self._tree.parent[path[0]])
        basis, first = self._basis, path[0]
        if not basis.confirm(first, [fold.target[edges[0]]]):
            self._reassign(edges[0], first, word[1:])
        elif sum(self._prior.doubts(edges[0]).values()) > _HOPELESS and basis.narrow(first):
            fold.absorb()
        else:
            return self._locate(edges, word)
        return None

    def _locate(self, edges: list[int], word: Codes) -> int | None:
        """Rivest and Schapire's search, which here halves the suspicion and not the word.

        A probe that still surprises has the culprit in it, and one that does not has left it out.
        Each probe is stored, so a search that stops early loses nothing.
        """
        fold, tree = self._fold, self._tree
        suspects = self._suspects(edges)
        while len(suspects) > 1:
            mass = list(accumulate(weight for _, weight in suspects))
            half = min(range(len(mass) - 1, 0, -1), key=lambda i: abs(mass[i - 1] - mass[-1] / 2))
            cut = suspects[half][0]
            rest, expected, start = self._probe(edges, cut)
            end = self._gateway.walk(rest, expected, start)
            fold.absorb(end)
            if len(tree.word(end, start)) < len(rest):
                return end
            suspects = suspects[half:] if tree.label[end] != expected[-1] else suspects[:half]
        culprit = suspects[0][0]
        frontier = fold.frontier(edges[culprit])
        if culprit < len(edges) - 1 and frontier is not None:
            self._reassign(edges[culprit], frontier, word[culprit + 1 :])
        return None

    def _suspects(self, edges: list[int]) -> list[tuple[int, float]]:
        """Positions in a conflict that may be at fault: a target, or at the end an output."""
        fold = self._fold
        weights, outlasts = [], 1.0
        for position in range(len(edges) - 2, -1, -1):
            edge = edges[position]
            if not fold.is_access(edge):
                weights.append((position, outlasts * self._agenda.suspicion(edge)))
            loops = fold.target[edge] == edge // fold.width
            outlasts = max(0.02, outlasts * (_OUTLASTS_LOOP if loops else _OUTLASTS_MOVE))
        weights.reverse()
        if fold.frontier(edges[-1]) is None:
            weights.append((len(edges) - 1, 0.3 / len(fold.uses[edges[-1]]) ** 2))
        return weights

    def _reassign(self, edge: int, node: int, evidence: Codes) -> None:
        """Find another target for an edge whose frontier `node` is apart from the present one."""
        fold, prior = self._fold, self._prior
        prior.exclude(edge, [fold.target[edge]])
        odds = prior.odds(edge, fold.label[edge])
        candidates = self._candidates(edge, node, list(odds))
        if candidates:
            prior.redirect(edge, max(candidates, key=lambda state: odds.get(state, 0)))
            self._guess_again(edge)
            self._agenda.redirected(edge)
        else:
            self._promote(edge, node, evidence)

    def _candidates(self, edge: int, node: int, favourites: list[int]) -> list[int]:
        """States that `node` is not apart from, asking only until one of them looks right."""
        fold, basis = self._fold, self._basis

        def plausible(states: list[int]) -> list[int]:
            return [state for state in states if fold.objection(edge, state, [node]) is None]

        while True:
            maybe = basis.maybe(node) & ~(1 << fold.target[edge])
            if maybe.bit_count() > _FEW:
                favourites = basis.confirm(node, [s for s in favourites if maybe >> s & 1])
                if likely := plausible(favourites):
                    return likely
                if basis.narrow(node):
                    fold.absorb()
                    continue
            candidates = basis.confirm(node, members(maybe))
            if (likely := plausible(candidates)) or len(candidates) < 2:
                return likely or candidates
            basis.separate(node, candidates[0], candidates[1])
            fold.absorb()

    def _promote(self, edge: int, node: int, evidence: Codes) -> None:
        fold, prior = self._fold, self._prior
        if len(fold) % _REVIEW == 0 and prior.finds_no_pattern():
            raise NoPattern
        self._gateway.admit_state(len(fold) + 1, node)
        twin = fold.target[edge]
        guesses = fold.label[twin * fold.width : (twin + 1) * fold.width]
        labels = [known or guess for known, guess in zip(self._gateway.labels_at(node), guesses)]
        state = fold.add_state(node, twin, labels)
        self._basis.add(state)
        for own in fold.edges(state):
            fold.redirect(own, prior.guess(own, fold.label[own]))
        prior.redirect(edge, state)
        self._agenda.split(edge, evidence)

    def _guess_again(self, corrected: int) -> None:
        """Let the untried neighbours of a corrected edge profit from the correction."""
        fold, label = self._fold, self._fold.label[corrected]
        for edge in fold.edges(corrected // fold.width):
            if fold.label[edge] == label and not fold.uses[edge]:
                fold.redirect(edge, self._prior.guess(edge, label))
