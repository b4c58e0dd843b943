"""Input words for the outputs of a state machine, whether it is known or a black box."""

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.symbols import NO_LABEL
from querist.learners.identification.result import Witnesses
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
