"""Tests of the inputs that seem to affect nothing.

Such an input most likely belongs to some part, where it matters in a few states only. That part's
own tests lack it, so these try it in every state of every part, whatever the size of the product.
"""

from collections.abc import Collection, Iterator

from querist.automata.machines.separation import Separators, access_codes
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Codes


def ungrouped_tests(product: MealyProduct, inputs: Collection[int]) -> Iterator[Codes]:
    """Each input in each state, followed by each word that identifies that state."""
    for part in product.parts:
        codes, identifiers = product.alphabet.encode(part.alphabet), Separators(part).identifiers
        for state, access in access_codes(part).items():
            for ending in identifiers[state]:
                before, after = ([codes[code] for code in word] for word in (access, ending))
                yield from ((*before, code, *after) for code in inputs if code not in codes)
