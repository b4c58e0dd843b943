"""Seeded random tree automata."""

import random
from itertools import product

from querist.automata.errors import LimitError, UsageError
from querist.automata.trees.automaton import TreeAutomaton
from querist.automata.trees.tree import Arities, ranked

MAX_RULES = 1_000_000
_ATTEMPTS = 200


def random_tree_automaton(
    states: int, alphabet: Arities, *, density: float = 1.0, seed: int = 0
) -> TreeAutomaton:
    """A minimal automaton with exactly `states` states. A rule exists with chance `density`."""
    inputs, rng = ranked(alphabet), random.Random(seed)
    if sum(states**symbol.arity for symbol in inputs) > MAX_RULES:
        raise LimitError(f"such an automaton has more than the limit of {MAX_RULES:,} rules")
    for _ in range(_ATTEMPTS if states > 0 else 0):
        rules = {
            (code, *children): rng.randrange(states)
            for code, symbol in enumerate(inputs)
            for children in product(range(states), repeat=symbol.arity)
            if not children or rng.random() < density
        }
        accepting = [state for state in range(states) if rng.random() < 0.5]
        automaton = TreeAutomaton.from_codes(inputs, states, rules, accepting).minimize()
        if len(automaton) == states:
            return automaton
    raise UsageError(f"found no automaton over this alphabet that needs {states} states")
