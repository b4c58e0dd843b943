"""Finding the parts of a known Mealy machine, and judging which are worth keeping apart."""

from collections.abc import Iterator
from itertools import combinations

from querist.automata.machines import Mealy
from querist.automata.machines.refinement import equivalence_classes
from querist.automata.parts.dependencies import Dependencies, Group
from querist.automata.parts.product import MealyProduct


def divide(machine: Mealy) -> MealyProduct:
    """A complete machine as a product. It has one part if several would have more states."""
    inputs, minimal = machine.alphabet, machine.minimize()
    dependencies, rows = Dependencies(len(inputs)), minimal.transitions
    for effect in range(len(inputs)):
        block = equivalence_classes(rows, tuple((row[effect],) for row in minimal.labels))
        for cause in range(len(inputs)):
            if any(block[state] != block[row[cause]] for state, row in enumerate(rows)):
                dependencies.add(cause, effect)
    while len(dependencies.groups()) > 1:
        alphabets = (inputs.decode(sorted(group)) for group in dependencies.cover())
        product = MealyProduct((minimal.with_alphabet(own).minimize() for own in alphabets), inputs)
        if (pair := next(entangled(product, len(dependencies.groups())), None)) is None:
            product = product.reduced()
            return product if len(product) <= len(minimal) else MealyProduct([machine])
        dependencies.join(pair)
    return MealyProduct([machine])


def entangled(product: MealyProduct, parts: int) -> Iterator[Group]:
    """Among so many first parts, the inputs of each two that are no larger as one machine."""
    for one, other in combinations(product.parts[:parts], 2):
        pair = MealyProduct([one, other])
        if pair.shared and pair.has_at_most(len(one) + len(other) - 2):
            yield Group(product.alphabet.encode(pair.alphabet))
