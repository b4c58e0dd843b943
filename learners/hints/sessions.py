"""Recorded sessions as hints: the model that they suggest, and where a hypothesis leaves them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from querist.automata.machines import UNDEFINED, Machine
from querist.automata.parts import MealyProduct
from querist.automata.samples.traces import Trace, respelled
from querist.automata.symbols import UNKNOWN, Alphabet, Codes, show
from querist.learners.hints import constants
from querist.learners.hints.models import step_texts
from querist.queries.tree import ROOT, ObservationTree


class _TooLargeError(Exception):
    pass


class Sessions:
    """Each session counts up to its first input outside the alphabet."""

    def __init__(self, traces: Sequence[Trace], alphabet: Alphabet) -> None:
        self._tree = tree = ObservationTree(alphabet)  # Of recorded outputs, as they print.
        self._inferred_from: ObservationTree | None = None
        for trace in respelled(traces, alphabet) if traces else ():
            node = ROOT
            for symbol, output in takewhile(lambda step: step[0] in alphabet, trace.steps):
                node = tree.child(node, alphabet.code(symbol))
                if output is not UNKNOWN and not tree.label[node]:  # The first session to say.
                    tree.label[node] = tree.outputs.code(output)
            if self._inferred_from is None and len(tree) > constants.INFERRED_STEPS:
                self._inferred_from = tree.copy(alphabet)

    def __len__(self) -> int:
        return len(self._tree) - 1

    def model(self, on_edges: bool) -> Machine | None:
        """What merging states makes of the sessions, if they have outputs."""
        if not any(self._tree.label):
            return None
        from querist.learners.merging.edsm import CautiousMerger

        merger = CautiousMerger.of_tree(self._inferred_from or self._tree, on_edges)

        def watch(states: int, _: object) -> None:
            if states > constants.INFERRED_STATES:
                raise _TooLargeError

        with suppress(_TooLargeError):
            merger.run(watch)
        return self._supported(merger.model().minimize())

    def _supported(self, machine: Machine) -> Machine:
        """The machine without the states and targets that rest on few steps: many are wrong."""
        tree, rows = self._inferred_from or self._tree, machine.transitions
        states, steps = [machine.initial], Counter[tuple[int, int]]()
        for parent, code in zip(tree.parent[1:], tree.symbol[1:]):
            source = states[parent]
            steps[source, code] += 1
            states.append(UNDEFINED if source == UNDEFINED else rows[source][code])
        visits, least = Counter(states), constants.STEPS_PER_STATE * len(tree.alphabet)
        kept = [
            [
                to
                if steps[state, code] >= constants.STEPS_PER_TARGET and visits[to] >= least
                else UNDEFINED
                for code, to in enumerate(row)
            ]
            for state, row in enumerate(rows)
        ]
        return machine.from_codes(
            machine.alphabet, map(tuple, kept), machine.labels, machine.values, machine.initial
        ).minimize()

    def deviations(self, hypothesis: Machine | MealyProduct) -> Iterator[list[Codes]]:
        """The sessions up to their first output that the hypothesis does not give.

        Those that deviate at one transition, with one output, come together. Short ones come first.
        """
        tree = self._tree
        if isinstance(hypothesis, MealyProduct):
            leaves = (node for node, below in enumerate(tree.children) if not below)
            hypothesis = hypothesis.along(tree.alphabet.decode(tree.word(node)) for node in leaves)
        rows, texts = hypothesis.transitions, step_texts(hypothesis)
        recorded = list(map(show, tree.outputs.values))
        groups: dict[tuple[int, int, int], list[int]] = {}
        queue = [(ROOT, hypothesis.initial)]
        for node, state in queue:
            for code, child in tree.children[node].items():
                if (label := tree.label[child]) and recorded[label] != texts[state][code]:
                    groups.setdefault((state, code, label), []).append(child)
                elif rows[state][code] >= 0:
                    queue.append((child, rows[state][code]))
        for nodes in groups.values():
            yield [tree.word(node) for node in nodes[: constants.ASKED_PER_DEVIATION]]

    def unanswered(self) -> Iterator[Codes]:
        """The sessions whose last output was not recorded. Only asking can compare them."""
        tree = self._tree
        leaves = (node for node in range(1, len(tree)) if not tree.children[node])
        return (tree.word(node) for node in leaves if not tree.label[node])
