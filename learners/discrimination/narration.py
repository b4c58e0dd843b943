"""The steps of the learners on a discrimination tree."""

from collections.abc import Collection
from typing import Any

from querist.automata import drawing
from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.automata.wording import counted
from querist.learners.counterexamples import WrongTransition
from querist.learners.discrimination.tree import DiscriminationTree, Node
from querist.learners.steps import Narrator, OnStep
from querist.queries.gateway import Gateway

_LISTED = 4
_LEGEND = "A box holds a discriminator, each branch is an answer to it, and a leaf holds states."


class TreeNarrator(Narrator):
    def __init__(self, on_step: OnStep | None, gateway: Gateway, tree: DiscriminationTree) -> None:
        super().__init__(on_step, gateway)
        self._tree, self._draft = tree, tree.draft
        self._rows: list[tuple[int, ...]] = []  # The transitions after the last sifting.
        self._states = 1

    def started(self) -> None:
        text = f"The empty word reaches the first state, {self._state(0)}."
        if self._tree.root.children:
            text += " The discriminator ε at the root tells states apart by their own answer."
        self._tell("start", text, self._view())

    def refuted(self, word: Codes, start: int | None = None) -> None:
        """With `start`, stored answers from that state are the counterexample."""
        why = self._disagreement(word, self._machine(), start or 0)
        if start is None:
            text = f"Counterexample {self._spell.word(word)}: {why}."
        else:
            text = f"The tree itself refutes the hypothesis: on {self._spell.word(word)} "
            text += f"from {self._state(start)}, {why}."
        access = self._answers.word(self._draft.access[start or 0])
        self._tell("counterexample", text, self._view(), access + word)

    def promoted(self, wrong: WrongTransition, state: int) -> None:
        leaf, self._states = self._tree.leaf[state], state + 1
        text = (
            f"Binary search finds a wrong transition: {self._spell.inputs[wrong.code]} from "
            f"{self._state(wrong.source)} does not lead to {self._state(leaf.states[0])}, as the "
            f"suffix {self._spell.word(wrong.suffix)} shows. It leads to a new state, "
            f"{self._state(state)}, which shares that leaf for now."
        )
        self._tell("new_state", text, self._view([leaf]))

    def split(self, node: Node) -> None:
        answers = ", and ".join(
            f"{self._response(response)} from {' and '.join(map(self._state, leaf.states))}"
            for response, leaf in node.children.items()
        )
        word = self._spell.word(node.discriminator)
        text = f"The discriminator {word} splits the leaf: it gives {answers}."
        self._tell("split", text, self._view([node, *node.children.values()]))

    def sifted(self) -> None:
        earlier, self._rows = self._rows, list(self._draft.rows)
        found, self._states = range(self._states, len(self._rows)), len(self._rows)
        moves = [
            (source, code, target)
            for source, row in enumerate(self._rows)
            for code, target in enumerate(row)
            if source >= len(earlier) or earlier[source][code] != target
        ]
        listed = [
            f"{self._spell.inputs[code]} from {self._state(source)} reaches {self._state(target)}"
            for source, code, target in moves[:_LISTED]
        ]
        if len(moves) > _LISTED:
            listed.append(f"and {len(moves) - _LISTED:,} more")
        text = f"Transitions are sifted down the tree: {'; '.join(listed) or 'none moves'}."
        if found:
            names = ", ".join(map(self._state, found))
            text += f" An answer that had no branch yet is a new state: {names}."
        self._tell("sift", text, self._view([self._tree.leaf[state] for state in found]))

    def proposed(self) -> None:
        size = counted(len(self._draft), "state")
        text = f"Every transition has reached a leaf, which gives a hypothesis of {size}."
        self._tell("hypothesis", text, self._view())

    def _access(self) -> list[int]:
        return self._draft.access

    def _machine(self) -> Machine:
        return self._draft.machine()

    def _response(self, response: Any) -> str:
        return self._spell.answer(response if isinstance(response, tuple) else [response])

    def _view(self, changed: Collection[Node] = ()) -> drawing.Diagram:
        queue, nodes, edges = [self._tree.root], [], []
        for number, node in enumerate(queue):
            inner = bool(node.children)
            lines = [self._spell.word(node.discriminator)]
            lines = lines if inner else [" ".join(map(self._state, node.states))]
            nodes.append(
                drawing.Node(number, tuple(lines), highlighted=node in changed, junction=inner)
            )
            for response in sorted(node.children, key=self._response):
                edges.append(drawing.Edge(number, len(queue), (self._response(response),)))
                queue.append(node.children[response])
        return drawing.Diagram(tuple(nodes), tuple(edges), (), (_LEGEND,), is_tree=True)
