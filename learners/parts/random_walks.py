"""Long random words over the inputs of all parts.

The systematic tests of independence look one transition deep. But an input may change another
part in a way that shows only several steps later, as a limit on its next deliveries does. One
random walk tries that for every input and every part at once.
"""

import random
from collections.abc import Iterator
from itertools import accumulate

from querist.automata.machines.separation import access_codes
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Codes
from querist.learners.parts import constants


def random_walks(
    product: MealyProduct, rng: random.Random, effort: float, taken: int = 0
) -> Iterator[Codes]:
    """Each word favours other inputs, and begins in other states. `taken` inputs count as done."""
    transitions = sum(len(part) * len(part.alphabet) for part in product.parts)
    total: float = constants.RANDOM_PER_TRANSITION * transitions
    total = (total + constants.RANDOM_PER_INPUT * len(product.alphabet)) * effort - taken
    if total <= 0:
        return
    access = [[*access_codes(part).values()] for part in product.widened]
    codes, costly = range(len(product.alphabet)), _costly_steps(product)
    while total > 0:
        word = [code for words in rng.sample(access, len(access)) for code in rng.choice(words)]
        states = list(product.initial)
        for code in word:
            product.advance(states, code)
        weights = list(accumulate(rng.expovariate(1) for _ in codes))
        length = len(word) + min(total, constants.RANDOM_LENGTH)
        while len(word) < length:
            [code] = rng.choices(codes, cum_weights=weights)
            is_costly = any((part, states[part], code) in costly for part in product.holders[code])
            if not is_costly or rng.random() < constants.COSTLY_STEP:
                product.advance(states, code)
                word.append(code)
        total -= len(word)
        yield tuple(word)


def _costly_steps(product: MealyProduct) -> set[tuple[int, int, int]]:
    """Each part, state and input that ends in a sink, or takes the part back with others."""
    steps = set()
    for number, part in enumerate(product.widened):
        rows, access = part.transitions, access_codes(part)
        sinks = {state for state in access if set(rows[state]) == {state} and len(access) > 1}
        for state, word in access.items():
            for code, to in enumerate(rows[state]):
                if to in sinks or (len(product.holders[code]) > 1 and len(access[to]) < len(word)):
                    steps.add((number, state, code))
    return steps
