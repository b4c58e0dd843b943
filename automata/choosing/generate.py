"""Random MDPs, for tests and benchmarks."""

import random

from querist.automata.choosing.core import Outcome
from querist.automata.choosing.mdp import MDP
from querist.automata.errors import UsageError
from querist.automata.machines import Mealy


def with_second_outcomes(
    machine: Mealy, count: int, chances: tuple[float, float] = (0.1, 0.5), seed: int = 0
) -> MDP:
    """`machine`, in which `count` random transitions get a second outcome.

    Its output is any other of the machine's, its target any state, and its probability lies
    between the two `chances`.
    """
    rng, certain = random.Random(f"second outcomes {seed}"), MDP.from_mealy(machine)
    edges, labels = list(certain.edges()), list(certain.shown_outputs())
    if count > len(edges) or len(labels) < 2:
        raise UsageError(f"the machine needs two outputs and at least {count} transitions")
    rows = [[list(cell) for cell in row] for row in certain.outcomes]
    for state, code, first in rng.sample(edges, count):
        label = rng.choice([label for label in labels if label != first.label])
        second = Outcome(label, rng.randrange(len(machine)), rng.uniform(*chances))
        rows[state][code] = [first._replace(chance=1 - second.chance), second]
    return MDP.from_codes(machine.alphabet, rows, machine.values, machine.initial).minimize()


def with_loss(machine: Mealy, chance: float) -> MDP:
    """`machine` behind a link that drops an input with this probability, and then says "lost"."""
    certain = MDP.from_mealy(machine)
    edges = []
    for state, code, outcome in certain.edges():
        symbol, output = machine.alphabet[code], certain.values[outcome.label]
        edges.append((state, symbol, output, outcome.target, 1 - chance))
        edges.append((state, symbol, "lost", state, chance))
    return MDP.from_edges(edges, certain.initial)
