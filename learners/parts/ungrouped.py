"""Tests of the inputs that seem to affect nothing.

Such an input most likely belongs to some part, where it matters in a few states only. That part's
own tests lack it, so these try it in every state of every part, whatever the size of the product.
"""

import math
from collections.abc import Collection, Iterator

from querist.automata.machines import Mealy
from querist.automata.machines.separation import Separators, access_codes
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Codes
from querist.learners.parts import constants
from querist.learners.walker.constants import REPEATS


def ungrouped_tests(product: MealyProduct, inputs: Collection[int]) -> Iterator[Codes]:
    """Each input in each state, followed by each word that identifies that state."""
    for part in product.parts:
        codes, identifiers = product.alphabet.encode(part.alphabet), Separators(part).identifiers
        for state, access in access_codes(part).items():
            for ending in identifiers[state]:
                before, after = ([codes[code] for code in word] for word in (access, ending))
                yield from ((*before, code, *after) for code in inputs if code not in codes)


def ungrouped_repetitions(
    product: MealyProduct, inputs: Collection[int], effort: float
) -> Iterator[Codes]:
    """Each input many times over, with all parts in their deepest states, and then their inputs.

    A wrong password is such an input for as long as no test has reached its lock-out.
    """
    ways = [_deepest_first(part) for part in product.widened]
    turns = min(max(map(len, ways)), constants.REPEATED_IN_STATES * effort)
    for turn in range(math.ceil(turns)):
        before = [code for words in ways for code in words[turn % len(words)]]
        after = [
            code
            for part, wide in zip(product.parts, product.widened)
            for code in _loops_first(wide, before, product.alphabet.encode(part.alphabet))
            if code not in inputs
        ]
        yield from ((*before, *[code] * REPEATS, *after) for code in inputs)


def _deepest_first(machine: Mealy) -> list[Codes]:
    """The access words of the states that are no sinks."""
    rows, access = machine.transitions, access_codes(machine)
    return [word for state, word in access.items() if set(rows[state]) != {state}][::-1] or [()]


def _loops_first(machine: Mealy, word: list[int], codes: Codes) -> list[int]:
    """The inputs that loop in the state after `word`, then the others, deepest target first."""
    state, access = machine.follow(word, machine.initial), access_codes(machine)
    row = machine.transitions[state]
    return sorted(codes, key=lambda code: (row[code] != state, -len(access[row[code]])))
