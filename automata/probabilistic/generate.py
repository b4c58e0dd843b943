"""Ready-made distributions over words."""

import random
from collections.abc import Iterable

from querist.automata.errors import UsageError
from querist.automata.machines.generate import random_transitions
from querist.automata.probabilistic.models import PFA
from querist.automata.symbols import Alphabet, Symbol


def uniform_pfa(alphabet: Iterable[Symbol], mean_length: float = 10) -> PFA:
    """Equally likely inputs, and a geometric length."""
    inputs = Alphabet(alphabet)
    stop = _stopping(mean_length) if inputs else 1.0
    return PFA(inputs, [(0, symbol, (1 - stop) / len(inputs), 0) for symbol in inputs], [stop])


def random_pfa(
    states: int,
    alphabet: Iterable[Symbol],
    *,
    branching: int = 1,
    density: float = 1.0,
    mean_length: float = 10,
    seed: int = 0,
) -> PFA:
    """A random PFA in which every state is reachable.

    Args:
        branching: The most initial states, and the most transitions of a state on one input.
            With 1, the PFA is deterministic.
        density: The chance of each transition and each ending that the PFA could do without.
        mean_length: Roughly, the mean length of a word.
    """
    inputs, rng, stop = Alphabet(alphabet), random.Random(seed), _stopping(mean_length)
    if states < 1 or branching < 1 or not inputs or not 0 <= density <= 1:
        raise UsageError("a random PFA needs a state, an input, branching and a density in [0, 1]")

    def shares(first: int) -> dict[int, float]:
        others = rng.choices(range(states), k=rng.randrange(branching))
        return {state: 0.05 + rng.expovariate(1) for state in (first, *others)}

    edges, final, reached = [], [], {0}
    for state, row in enumerate(random_transitions(states, len(inputs), rng)):
        leaving, descends = [], False
        for symbol, target in zip(inputs, row):
            needed = target not in reached
            if needed or rng.random() < density:
                leaving += [(symbol, share, t) for t, share in shares(target).items()]
                reached.add(target)
                descends |= needed
        # Following the first edges into states always leads to one that ends words.
        ends = not descends or rng.random() < density
        final.append(min(0.99, stop * rng.uniform(0.2, 1.8)) * ends if leaving else 1.0)
        total = sum(share for _, share, _ in leaving)
        edges += [(state, a, share / total * (1 - final[-1]), t) for a, share, t in leaving]
    start = shares(0)
    return PFA(inputs, edges, final, {s: w / sum(start.values()) for s, w in start.items()})


def _stopping(mean_length: float) -> float:
    if not 0 < mean_length < 1e9:
        raise UsageError(f"mean_length must be a positive number, not {mean_length!r}")
    return 1 / (mean_length + 1)
