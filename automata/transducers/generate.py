"""Seeded random transducers."""

import random
from collections.abc import Iterable

from querist.automata.errors import UsageError
from querist.automata.machines.generate import random_transitions
from querist.automata.symbols import Alphabet, Symbol
from querist.automata.transducers.packing import Output
from querist.automata.transducers.transducer import Transducer

_ATTEMPTS = 100


def random_transducer(
    states: int,
    alphabet: Iterable[Symbol],
    outputs: Iterable[Symbol],
    *,
    longest: int = 3,
    final: float = 1.0,
    seed: int = 0,
) -> Transducer:
    """A transducer that needs exactly `states` states, though it is seldom onward.

    Each output has up to `longest` symbols, and each state is final with probability `final`.
    It translates to strings if `outputs` is a string.
    """
    inputs, values, rng = Alphabet(alphabet), Alphabet(outputs), random.Random(seed)
    if states < 1 or not inputs or not values or longest < 0:
        raise UsageError("a random transducer needs a state, an input and an output")

    def output() -> Output:
        word = rng.choices(values, k=rng.randint(0, longest))
        return "".join(word) if isinstance(outputs, str) else tuple(word)

    for _ in range(_ATTEMPTS):
        rows = random_transitions(states, len(inputs), rng)
        written = [[output() for _ in row] for row in rows]
        finals = [output() if rng.random() < final else None for _ in rows]
        transducer = Transducer(inputs, rows, written, finals, output())
        if len(transducer.minimize()) == states:
            return transducer
    raise UsageError(f"the outputs vary too little to tell {states} random states apart")
