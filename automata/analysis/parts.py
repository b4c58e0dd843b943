"""How two models differ when one of them, at least, is a product. Neither is tabulated."""

from dataclasses import replace

from querist.automata.analysis.causes import diff_machines
from querist.automata.analysis.differences import Cause, Diff, shared_inputs
from querist.automata.errors import ModelError
from querist.automata.machines import Machine, Mealy
from querist.automata.model import Model
from querist.automata.parts import MealyProduct, divide
from querist.automata.symbols import Codes


class _ProductDiff(Diff):
    def _machines(self) -> tuple[Machine, Machine]:
        left, right = map(_as_product, self.models)
        witnesses = [cause.witness.word for cause in self.causes]
        return left.along(witnesses), right.along(witnesses)


def diff_products(first: Model, second: Model, names: tuple[str, str]) -> Diff:
    """Each output comes from one part on either side, so it is enough to compare such pairs."""
    left, right = _as_product(first), _as_product(second)
    shared, unshared = shared_inputs(left, right)
    if not shared:
        raise ModelError("the models share no input")
    numbers = [left.holders[left.alphabet.code(symbol)][0] + 1 for symbol in shared]
    left, right = left.with_alphabet(shared), right.with_alphabet(shared)
    causes: dict[Codes, Cause] = {}
    for (one, two), codes in left.counterparts(right).items():
        inputs = [*left.parts[one].alphabet, *right.parts[two].alphabet]
        old, new = (side.with_alphabet(inputs).flatten() for side in (left, right))
        for cause in diff_machines(old, new, names).causes:
            described = replace(cause, description=f"Part {numbers[codes[0]]}: {cause.description}")
            causes.setdefault(shared.encode(cause.witness.word), described)
    shortest_first = tuple(causes[word] for word in sorted(causes, key=len))
    return _ProductDiff(names, shortest_first, unshared, (left, right))


def _as_product(model: Model) -> MealyProduct:
    if isinstance(model, MealyProduct):
        return model
    if not (isinstance(model, Mealy) and model.is_complete):
        raise ModelError("a product can only be compared with another or a complete Mealy machine")
    return divide(model)
