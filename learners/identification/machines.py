"""Input words for the outputs of a state machine, whether it is known or a black box."""

import random

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import NO_LABEL, Codes
from querist.learners.base import Learner
from querist.learners.identification.goal import Goal
from querist.learners.identification.result import Witnesses
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Gateway
from querist.queries.tree import ObservationTree


def shortest_witnesses(machine: Machine) -> Witnesses:
    """For each output that `machine` can give, a shortest word that ends in it."""
    if not isinstance(machine, Machine):
        kind = type(machine).__name__
        raise UsageError(f"shortest witnesses need a Mealy machine, Moore machine or DFA: {kind}")
    words = {}
    for state, access in sorted(machine.access_words().items(), key=lambda item: len(item[1])):
        for probe, label in zip(machine.probes, machine.labels[state]):
            if label != NO_LABEL and label not in words:
                words[label] = access + machine.alphabet.decode(probe)
    return Witnesses((machine.values[label], word) for label, word in words.items())


def observed_witnesses(tree: ObservationTree) -> Witnesses:
    """For each output that the system gave, the shortest word on which it did."""
    depth = [0] * len(tree)
    nearest: dict[int, int] = {}
    for node, (parent, label) in enumerate(zip(tree.parent, tree.label)):
        depth[node] = depth[parent] + 1
        if label != NO_LABEL and (label not in nearest or depth[node] < depth[nearest[label]]):
            nearest[label] = node
    return Witnesses(
        (tree.outputs.values[label], tree.alphabet.decode(tree.word(node)))
        for label, node in nearest.items()
    )


class UntilSeen(Learner):
    """Another learner, stopped by the very answer that meets a goal, in learning or in testing."""

    def __init__(self, learner: Learner, goal: Goal) -> None:
        self._learner, self._goal = learner, goal

    def teacher(self, target: Model) -> object:
        return self._learner.teacher(target)

    def route(self, gateway: Gateway) -> Gateway:
        return self._learner.route(gateway)

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        tree = gateway.tree
        seen = dict.fromkeys([NO_LABEL, *tree.label])

        def met() -> bool:
            return self._goal.met([tree.outputs.values[label] for label in seen if label])

        resumed = met()  # A journal may hold them all.

        def notice(label: int) -> None:
            if resumed or label not in seen:
                seen[label] = None
                if met():
                    raise Stop(StopReason.REQUESTED, "every wanted outcome was found")

        gateway.watch(notice)
        self._learner.start(gateway, rng)
        notice(NO_LABEL)

    def refine(self, counterexample: Codes) -> None:
        self._learner.refine(counterexample)

    def hypothesis(self) -> Model:
        return self._learner.hypothesis()

    def default_equivalence(self) -> Equivalence:
        return self._learner.default_equivalence()
