"""From a conflict to the transition that caused it, and from there to a better hypothesis.

If another target for one edge would explain a conflict, and is likely, it is taken without a
query. Any other repair ends in hard evidence: an output asked straight after an access word, or a
frontier node that is apart from its supposed target. An edge loses each target at most once in
either way, so repairs end. A state is added only when it is apart from all others, so hypotheses
stay minimal.
"""

import heapq
from collections import deque
from itertools import accumulate
from typing import NamedTuple

from querist.automata.machines import UNDEFINED
from querist.automata.symbols import NO_LABEL, Codes
from querist.learners.apartness.relation import members
from querist.learners.walker import constants
from querist.learners.walker.agenda import Agenda
from querist.learners.walker.basis import Basis
from querist.learners.walker.earlier import EarlierModel
from querist.learners.walker.earlier_states import EarlierStates
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.prior import Prior
from querist.queries.gateway.steps import StepGateway, Walk


class NoPattern(Exception):
    """The machine is large and its transitions look random, so guessing only costs time."""


class Explanation(NamedTuple):
    """A conflict would vanish if the edge at `position` in its trace led to `target`."""

    chance: float
    position: int
    target: int


class Repair:
    def __init__(
        self,
        gateway: StepGateway,
        model: WorkingModel,
        prior: Prior,
        agenda: Agenda,
        earlier: EarlierModel | None,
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
        self._earlier = earlier
        self._earlier_states = (
            EarlierStates(gateway, model, self._basis, earlier) if earlier else None
        )
        self._abandoned: set[tuple[int, int]] = set()  # Edges and targets, without proof.
        self._relabelled: set[int] = set()
        self.needed = 1
        """Nodes are numbered as they are answered, and this many answers shaped the hypothesis."""

    def settle(self, inherited: int = 0) -> None:
        """Repair until the hypothesis predicts every stored answer.

        Conflicts near the basis come first, since they need the least search. But the `inherited`
        answers of an earlier run are taken in their order, to see how many of them were needed.
        """
        model = self._model
        queue: list[tuple[bool, int, int]] = []
        while True:
            self._follow_earlier_model()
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
                suspects = self._suspects(edges, self._explanations(edges, conflict))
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
            self._relabelled.add(edge)
            self._agenda.surprised(edge)
            if self._earlier is not None:
                self._earlier.surprised(edge)
            return None
        path = self._path_to(conflict)
        edges = [model.edge_into(node) for node in path]
        word = self._tree.word(conflict, self._tree.parent[path[0]])
        basis, first = self._basis, path[0]
        if not basis.confirm(first, [model.target[edges[0]]]):
            self._reassign(edges[0], first, word[1:])
            return None
        explanations = self._explanations(edges, conflict)
        suspects = self._suspects(edges, explanations)
        chance, position, rival = max(explanations, default=(0.0, 0, 0))
        if chance > constants.EXPLAINED * sum([weight for _, weight in suspects]):
            self._abandoned.add((edges[position], model.target[edges[position]]))
            self._redirect(edges[position], rival)
            return None
        return self._locate(edges, word, suspects)

    def _explanations(self, edges: list[int], conflict: int) -> list[Explanation]:
        """Each other known target for one of `edges` with which the trace would be predicted."""
        model = self._model
        width, target, label, uses = model.width, model.target, model.label, model.uses
        steps = [(edge % width, label[edge]) for edge in edges]
        steps[-1] = steps[-1][0], self._tree.label[conflict]
        found = []
        for position in range(max(0, len(edges) - constants.LOOK_BACK), len(edges) - 1):
            edge = edges[position]
            if edges.index(edge) < position:
                continue
            for rival, chance in self._prior.doubts(edge).items():
                state = rival
                for code, seen in steps[position + 1 :]:
                    step = state * width + code
                    if label[step] != seen:
                        if uses[step]:
                            break
                        chance *= constants.WRONG_GUESS
                    state = rival if step == edge else target[step]
                else:
                    if (edge, rival) not in self._abandoned:
                        found.append(Explanation(chance, position, rival))
        return found

    def _locate(
        self, edges: list[int], word: Codes, suspects: list[tuple[int, float]]
    ) -> int | None:
        """Rivest and Schapire's search, which here halves the suspicion and not the word.

        A probe that still surprises has the culprit in it, and one that does not has left it out.
        Each probe is stored, so a search that stops early loses nothing.
        """
        model, tree = self._model, self._tree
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

    def _suspects(
        self, edges: list[int], explanations: list[Explanation]
    ) -> list[tuple[int, float]]:
        """Positions in a conflict that may be at fault: a target, or at the end an output."""
        model = self._model
        weights, outlasts = {}, 1.0
        for position in range(len(edges) - 2, -1, -1):
            edge = edges[position]
            if not model.is_access(edge):
                weights[position] = outlasts * self._agenda.suspicion(edge)
            loops = model.target[edge] == edge // model.width
            outlasts = max(
                0.02, outlasts * (constants.OUTLASTS_LOOP if loops else constants.OUTLASTS_MOVE)
            )
        if model.frontier(edges[-1]) is None:
            weights[len(edges) - 1] = constants.FEW_USES / len(model.uses[edges[-1]]) ** 2
        for chance, position, _ in explanations:
            weights[position] += chance / constants.HIDDEN_STATE
        return sorted((at, weight * constants.HIDDEN_STATE) for at, weight in weights.items())

    def _reassign(self, edge: int, node: int, evidence: Codes) -> None:
        """Find another target for an edge whose frontier `node` is apart from the present one."""
        model, prior = self._model, self._prior
        prior.exclude(edge, model.target[edge])
        odds = prior.odds(edge, model.label[edge])
        candidates = self._candidates(edge, node, list(odds))
        if candidates:
            self._redirect(edge, max(candidates, key=lambda state: odds.get(state, 0)))
        else:
            self._promote(edge, node, evidence)

    def _candidates(self, edge: int, node: int, favourites: list[int]) -> list[int]:
        """States that `node` is not apart from, asking only until one of them looks right."""
        model, basis = self._model, self._basis

        def plausible(states: list[int]) -> list[int]:
            return [state for state in states if model.objection(edge, state, [node]) is None]

        while True:
            maybe = basis.maybe(node) & ~(1 << model.target[edge])
            if maybe.bit_count() > constants.FEW_CANDIDATES:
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
        if self._may_give_up and len(model) % constants.REVIEW == 0 and prior.finds_no_pattern():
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

    def _follow_earlier_model(self) -> None:
        """Guess as the earlier model suggests, and add those of its states that can be found."""
        model, earlier, states = self._model, self._earlier, self._earlier_states
        if earlier is None or states is None:
            return
        self._guess_as(earlier)
        while (found := states.next()) is not None:
            edge, node = found.edge, found.node
            self.needed = max(self.needed, len(self._tree) - 1)
            if self._tree.label[node] != model.label[edge]:
                self._prior.relabel(edge, self._tree.label[node])
            model.redirect(edge, found.origin)
            model.place([node])
            self._promote(edge, node, found.separator)
            self._guess_as(earlier)

    def _guess_as(self, earlier: EarlierModel) -> None:
        """Take the earlier model's outputs and targets wherever no answer speaks against them."""
        model, prior = self._model, self._prior
        for edge, label, target in earlier.guesses():
            if (edge in earlier.unseen) != (edge in prior.unseen):
                prior.unseen ^= {edge}
                self._agenda.reassess([edge])
            if label not in (NO_LABEL, model.label[edge]) and not self._is_taken(edge):
                prior.relabel(edge, label)
            if target == UNDEFINED:
                prior.earlier.pop(edge, None)
            elif prior.earlier.get(edge) != (label, target):
                prior.earlier[edge] = label, target
                self._agenda.reassess([edge])
                if label == model.label[edge]:
                    self._try_target(edge, target)

    def _is_taken(self, edge: int) -> bool:
        """Whether any answer has shown the edge's output, even if its node has since moved."""
        return (
            bool(self._model.uses[edge] or self._model.frontier(edge)) or edge in self._relabelled
        )

    def _redirect(self, corrected: int, target: int) -> None:
        """Correct an edge, and guess again for those with its output and its state or input."""
        model, prior = self._model, self._prior
        prior.redirect(corrected, target)
        for edge in model.alike(corrected):
            uses = len(model.uses[edge])
            if edge != corrected and uses <= constants.REGUESSED_USES and not model.is_access(edge):
                guess = prior.guess(edge, model.label[edge])
                (self._try_target if uses else model.redirect)(edge, guess)
        self._agenda.redirected(corrected)

    def _try_target(self, edge: int, target: int) -> None:
        """Change a target that was not disproved, unless the new one was, or was given up."""
        model = self._model
        untried = target != model.target[edge] and (edge, target) not in self._abandoned
        if untried and target in self._prior.doubts(edge):
            self._abandoned.add((edge, model.target[edge]))
            model.redirect(edge, target)
