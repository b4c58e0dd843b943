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
from querist.learners.walker.model import WorkingModel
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
    def __init__(
        self,
        gateway: StepGateway,
        model: WorkingModel,
        prior: Prior,
        agenda: Agenda,
        may_give_up: bool,
    ) -> None:
        self._may_give_up = may_give_up
        self._gateway = gateway
        self._tree = gateway.tree
        self._model = model
        self._prior = prior
        self._agenda = agenda
        self._basis = Basis(gateway, model.access)
        self._basis.add(0)
        self.needed = 0
        """Nodes are numbered as they are answered, and this many answers shaped the hypothesis."""

    def settle(self, inherited: int = 0) -> None:
        """Repair until the hypothesis predicts every stored answer.

        Conflicts near the basis come first, since they need the least search. But the `inherited`
        answers of an earlier run are taken in their order, to see how many of them were needed.
        """
        model = self._model
        queue: list[tuple[bool, int, int]] = []
        while True:
            while model.conflicts:
                node = model.conflicts.pop()
                if not model.is_conflict(node):
                    model.place([node])
                elif node < inherited:
                    heapq.heappush(queue, (True, 0, node))
                else:
                    heapq.heappush(queue, (False, len(self._path_to(node)), node))
            if not queue:
                return
            old, _, node = heapq.heappop(queue)
            if model.is_conflict(node):
                if old or not inherited:
                    self.needed = max(self.needed, node)
                shorter: int | None = node
                while shorter is not None:
                    self._gateway.meter.check_time()
                    shorter = self._resolve(shorter)
            model.conflicts.append(node)  # To be placed, or queued again if it is still one.

    def anticipate(self) -> None:
        """With several workers, ask at once what the conflicts are likeliest to need in turn."""
        model, width = self._model, self._gateway.width
        probes: list[Walk] = []
        for conflict in dict.fromkeys(model.conflicts):
            if model.is_conflict(conflict) and model.uses[model.edge_into(conflict)]:
                edges = [model.edge_into(node) for node in self._path_to(conflict)]
                suspects = self._suspects(edges)
                likeliest = sorted(range(len(suspects)), key=lambda i: -suspects[i][1])[:2]
                # A suspect is convicted by the probes on either side of it.
                cuts = {j for i in likeliest for j in (i, i + 1) if 0 < j < len(suspects)}
                probes += [self._probe(edges, suspects[j][0]) for j in sorted(cuts)]
        deque(self._gateway.walk_all(probes[: 2 * width]), maxlen=0)
        model.absorb()

    def _probe(self, edges: list[int], cut: int) -> Walk:
        """The steps from position `cut` on, taken from the access word of the state there."""
        model = self._model
        word = tuple([edge % model.width for edge in edges[cut:]])
        expected = [model.label[edge] for edge in edges[cut:]]
        return word, expected, model.access[edges[cut] // model.width]

    def _path_to(self, node: int) -> list[int]:
        """The nodes from the frontier down to `node`."""
        parent, basis, path = self._tree.parent, self._basis.number, [node]
        while parent[path[-1]] not in basis:
            path.append(parent[path[-1]])
        return path[::-1]

    def _resolve(self, conflict: int) -> int | None:
        """Make some progress on a conflict, or give a shorter one to work on in its place."""
        model = self._model
        edge = model.edge_into(conflict)
        # An output stands if it follows an access word, or is the only one seen.
        decisive = model.frontier(edge) or (None if model.uses[edge] else conflict)
        if decisive is not None and self._tree.label[decisive] != model.label[edge]:
            self._prior.relabel(edge, self._tree.label[decisive])
            self._agenda.surprised(edge)
            return None
        path = self._path_to(conflict)
        edges = [model.edge_into(node) for node in path]
        word = self._tree.word(conflict, self._tree.parent[path[0]])
        basis, first = self._basis, path[0]
        if not basis.confirm(first, [model.target[edges[0]]]):
            self._reassign(edges[0], first, word[1:])
        elif sum(self._prior.doubts(edges[0]).values()) > _HOPELESS and basis.narrow(first):
            model.absorb()
        else:
            return self._locate(edges, word)
        return None

    def _locate(self, edges: list[int], word: Codes) -> int | None:
        """Rivest and Schapire's search, which here halves the suspicion and not the word.

        A probe that still surprises has the culprit in it, and one that does not has left it out.
        Each probe is stored, so a search that stops early loses nothing.
        """
        model, tree = self._model, self._tree
        suspects = self._suspects(edges)
        while len(suspects) > 1:
            mass = list(accumulate(weight for _, weight in suspects))
            half = min(range(len(mass) - 1, 0, -1), key=lambda i: abs(mass[i - 1] - mass[-1] / 2))
            cut = suspects[half][0]
            rest, expected, start = self._probe(edges, cut)
            end = self._gateway.walk(rest, expected, start)
            model.absorb(end)
            if len(tree.word(end, start)) < len(rest):
                return end
            suspects = suspects[half:] if tree.label[end] != expected[-1] else suspects[:half]
        culprit = suspects[0][0]
        frontier = model.frontier(edges[culprit])
        if culprit < len(edges) - 1 and frontier is not None:
            self._reassign(edges[culprit], frontier, word[culprit + 1 :])
        return None

    def _suspects(self, edges: list[int]) -> list[tuple[int, float]]:
        """Positions in a conflict that may be at fault: a target, or at the end an output."""
        model = self._model
        weights, outlasts = [], 1.0
        for position in range(len(edges) - 2, -1, -1):
            edge = edges[position]
            if not model.is_access(edge):
                weights.append((position, outlasts * self._agenda.suspicion(edge)))
            loops = model.target[edge] == edge // model.width
            outlasts = max(0.02, outlasts * (_OUTLASTS_LOOP if loops else _OUTLASTS_MOVE))
        weights.reverse()
        if model.frontier(edges[-1]) is None:
            weights.append((len(edges) - 1, 0.3 / len(model.uses[edges[-1]]) ** 2))
        return weights

    def _reassign(self, edge: int, node: int, evidence: Codes) -> None:
        """Find another target for an edge whose frontier `node` is apart from the present one."""
        model, prior = self._model, self._prior
        prior.exclude(edge, [model.target[edge]])
        odds = prior.odds(edge, model.label[edge])
        candidates = self._candidates(edge, node, list(odds))
        if candidates:
            prior.redirect(edge, max(candidates, key=lambda state: odds.get(state, 0)))
            self._guess_again(edge)
            self._agenda.redirected(edge)
        else:
            self._promote(edge, node, evidence)

    def _candidates(self, edge: int, node: int, favourites: list[int]) -> list[int]:
        """States that `node` is not apart from, asking only until one of them looks right."""
        model, basis = self._model, self._basis

        def plausible(states: list[int]) -> list[int]:
            return [state for state in states if model.objection(edge, state, [node]) is None]

        while True:
            maybe = basis.maybe(node) & ~(1 << model.target[edge])
            if maybe.bit_count() > _FEW:
                favourites = basis.confirm(node, [s for s in favourites if maybe >> s & 1])
                if likely := plausible(favourites):
                    return likely
                if basis.narrow(node):
                    model.absorb()
                    continue
            candidates = basis.confirm(node, members(maybe))
            if (likely := plausible(candidates)) or len(candidates) < 2:
                return likely or candidates
            basis.separate(node, candidates[0], candidates[1])
            model.absorb()

    def _promote(self, edge: int, node: int, evidence: Codes) -> None:
        model, prior = self._model, self._prior
        if self._may_give_up and len(model) % _REVIEW == 0 and prior.finds_no_pattern():
            raise NoPattern
        self._gateway.admit_state(len(model) + 1, node)
        origin = model.target[edge]
        guesses = model.label[origin * model.width : (origin + 1) * model.width]
        labels = [known or guess for known, guess in zip(self._gateway.labels_at(node), guesses)]
        state = model.add_state(node, origin, labels)
        self._basis.add(state)
        for own in model.edges(state):
            model.redirect(own, prior.guess(own, model.label[own]))
        prior.redirect(edge, state)
        self._agenda.split(edge, evidence)

    def _guess_again(self, corrected: int) -> None:
        """Let the untried neighbours of a corrected edge profit from the correction."""
        model, label = self._model, self._model.label[corrected]
        for edge in model.edges(corrected // model.width):
            if model.label[edge] == label and not model.uses[edge]:
                model.redirect(edge, self._prior.guess(edge, label))
