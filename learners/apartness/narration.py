"""The steps of L#."""

from collections.abc import Iterable

from querist.automata.drawing import Diagram, Edge, Line, Node
from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.automata.wording import counted
from querist.learners.apartness.relation import witness
from querist.learners.counterexamples import WrongTransition
from querist.learners.draft import Draft
from querist.learners.steps import Narrator, OnStep
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

_LISTED = 3
_LEGEND = (
    "The basis is red. The frontier is blue, with the states that each node is not apart from. "
    "Of the other answers, only those that this step uses are drawn."
)


class ApartnessNarrator(Narrator):
    def __init__(self, on_step: OnStep | None, gateway: Gateway, draft: Draft) -> None:
        super().__init__(on_step, gateway)
        self._draft = draft
        self._apart: set[tuple[int, int]] = set()  # Nodes and states. Apartness is for ever.

    def promoted(self, node: int, state: int) -> None:
        if node == ROOT:
            text = f"The root is the basis, {self._state(0)}, and its children are the frontier."
            self._tell("start", text, self._view())
            return
        reasons, ends = self._witnesses(node, range(state))
        text = f"{self._word(node)} is apart from the whole basis ({reasons}), "
        text += f"so it joins the basis as {self._state(state)}."
        self._tell("promote", text, self._view(node, ends))

    def separated(self, node: int, rivals: list[int]) -> None:
        reasons, ends = self._witnesses(node, rivals)
        text = f"{self._word(node)} could be {' or '.join(map(self._state, rivals))}. "
        text += f"A query sets it apart {reasons}." if reasons else "A query does not decide yet."
        self._tell("separate", text, self._view(node, ends))

    def identified(self, node: int, state: int) -> None:
        text = f"{self._word(node)} has one candidate, so its transition leads to "
        self._tell("identify", f"{text}{self._state(state)}.", self._view(node))

    def proposed(self) -> None:
        size = counted(len(self._draft), "state")
        text = f"Every frontier node has one candidate, which gives a hypothesis of {size}."
        self._tell("hypothesis", text, self._view())

    def refuted(self, word: Codes, wrong: WrongTransition) -> None:
        machine = self._machine()
        node = self._draft.transition(wrong.source, wrong.code)
        reasons, ends = self._witnesses(node, [machine.transitions[wrong.source][wrong.code]])
        text = f"Counterexample {self._spell.word(word)}: {self._disagreement(word, machine)}. "
        text += f"Binary search shows that {self._word(node)} is apart {reasons}."
        self._tell("counterexample", text, self._view(node, ends), word)

    def _access(self) -> list[int]:
        return self._draft.access

    def _machine(self) -> Machine:
        return self._draft.machine()

    def _witnesses(self, node: int, states: Iterable[int]) -> tuple[str, list[int]]:
        """Why `node` is apart from some of `states`, and the nodes of the answers that show it."""
        access = self._draft.access
        words = {state: witness(self._gateway, node, access[state]) for state in states}
        found = [(state, word) for state, word in words.items() if word is not None]
        reasons, ends = [], []
        for state, word in found[:_LISTED]:
            reasons.append(f"from {self._state(state)} by {self._spell.word(word)}")
            ends += [self._answers.find(word, start) or ROOT for start in (node, access[state])]
        reasons += [f"and from {len(found) - _LISTED:,} more"] * (len(found) > _LISTED)
        return ", ".join(reasons), ends

    def _candidates(self, node: int) -> list[int]:
        for state, other in enumerate(self._draft.access):
            if (node, state) not in self._apart and witness(self._gateway, node, other) is not None:
                self._apart.add((node, state))
        return [state for state in range(len(self._draft)) if (node, state) not in self._apart]

    def _view(self, subject: int | None = None, ends: Iterable[int] = ()) -> Diagram:
        tree, draft, on_edges = self._answers, self._draft, self._gateway.labels_edges
        frontier = {t for state in range(len(draft)) for t in draft.transitions(state)}
        used = set()
        for node in ends:
            while node != ROOT:
                used.add(node)
                node = tree.parent[node]
        drawn = sorted({ROOT} | frontier | used, key=lambda node: (len(w := tree.word(node)), w))
        nodes, edges = [], []
        for node in drawn:
            answer = self._spell.answer([tree.label[node]])
            name, tone = "·", ""
            if node in draft.state_at:
                name, tone = self._state(draft.state_at[node]), "red"
            elif node in frontier:
                candidates = list(map(self._state, self._candidates(node)))
                more = [f"+{len(candidates) - _LISTED}"] * (len(candidates) > _LISTED)
                name, tone = " ".join(candidates[:_LISTED] + more) or "none", "blue"
            lines = (name,) if on_edges else (name, answer) if tone else (answer,)
            nodes.append(Node(node, lines, highlighted=node == subject, tone=tone))
            if node != ROOT:
                symbol = self._spell.inputs[tree.symbol[node]]
                line: Line = (symbol, answer) if on_edges else symbol
                edges.append(Edge(tree.parent[node], node, (line,), highlighted=node in ends))
        return Diagram(tuple(nodes), tuple(edges), (), (_LEGEND,), is_tree=True)
