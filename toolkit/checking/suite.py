"""The systematic tests of a saved model, which may be partial."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import TypeAlias

from querist.automata.errors import ModelError
from querist.automata.machines import DFA, UNDEFINED, Machine
from querist.automata.machines.separation import Separators, access_codes
from querist.automata.parts import MealyProduct
from querist.automata.symbols import NO_LABEL, Codes
from querist.queries.equivalence.complete import Suite

Tested: TypeAlias = Machine | MealyProduct

_MOST_REPEATS = 65
_REPEATED_INPUTS = 400
"""With one more for each transition: the inputs that all repetitions share at effort 1."""
_ONWARD_STEPS = 3


def specification(model: object) -> Machine:
    """What `model` says about a system. Steps whose output it never learned are undefined."""
    if not isinstance(model, Machine):
        kind = type(model).__name__
        raise ModelError(f"only a DFA, Moore or Mealy machine can be checked, not a {kind}")
    if isinstance(model, DFA):
        return model.complete()
    rows = [
        tuple([UNDEFINED if model.trace((c,), s) == [NO_LABEL] else t for c, t in enumerate(row)])
        for s, row in enumerate(model.transitions)
    ]
    first = model.labels[model.initial]
    if set(first) <= {NO_LABEL}:
        raise ModelError("the model predicts nothing, so there is nothing to check")
    return model.from_codes(model.alphabet, rows, model.labels, model.values, model.initial)


def systematic_tests(machine: Tested, stepwise: bool) -> list[Codes]:
    """Every transition and the state that it leads to, by the cheapest method that applies.

    The tests expose any system that differs and has no more states than the minimal machine.
    Shortest come first.
    """
    if isinstance(machine, MealyProduct):
        return _for_each_part(machine, lambda part: systematic_tests(part, stepwise))
    minimal = machine.minimize()
    suites = [list(Suite.hybrid(minimal, stepwise).level(0))] if minimal.is_complete else []
    if stepwise or not suites:
        suites.append(_wp_method(minimal, stepwise))
    words = min(suites, key=lambda suite: sum(len(w) + 1 for w in without_prefixes(suite)))
    if len(minimal) < len(machine.reachable()):  # The system may have the redundant states too.
        words += _wp_method(machine, stepwise)
    words = sorted(dict.fromkeys(words), key=len)
    return without_prefixes(words) if stepwise else words


def _wp_method(machine: Machine, stepwise: bool) -> list[Codes]:
    """Without extra states. A function of whole words must be asked each step's word itself."""
    separators = Separators(machine)
    words: list[Codes] = []

    def add(start: Codes, ends: Iterable[Codes]) -> None:
        for end in ((), *ends):
            lengths = range(len(end) if stepwise else 0, len(end) + 1)
            words.extend(defined_part(machine, start + end[:length]) for length in lengths)

    for state, access in access_codes(machine).items():
        add(access, separators.words)
        for code, target in enumerate(machine.transitions[state]):
            if target != UNDEFINED:
                add((*access, code), separators.identifiers[target])
    return list(dict.fromkeys(words))


def repetition_tests(machine: Tested, effort: float) -> list[Codes]:
    """Repeat one loop for each input and output, then go on: that finds a new lock-out or limit."""
    if isinstance(machine, MealyProduct):
        return _for_each_part(machine, lambda part: repetition_tests(part, effort))
    access, rows = access_codes(machine), machine.transitions
    loops: dict[tuple[int, int], int] = {}
    for state in access:
        if set(rows[state]) - {state, UNDEFINED} or len(access) == 1:
            for code in (code for code, target in enumerate(rows[state]) if target == state):
                loops.setdefault((code, machine.trace((code,), state)[0]), state)
    allowance = effort * (_REPEATED_INPUTS + len(rows) * len(machine.alphabet))
    times = int(min(_MOST_REPEATS * max(1, min(effort, 16)), allowance / max(1, len(loops))))
    words = []
    for (code, _), state in loops.items():
        start = access[state]
        behind = (word for word in reversed(access.values()) if word[: len(start)] == start)
        leaving = [(c,) for c, target in enumerate(rows[state]) if target not in (state, UNDEFINED)]
        onward = next(behind)[len(start) :] or next(iter(leaving), ())
        words.append(start + (code,) * times + onward[:_ONWARD_STEPS])
    return words


def _for_each_part(product: MealyProduct, tests: Callable[[Machine], list[Codes]]) -> list[Codes]:
    encode = product.alphabet.encode
    return [encode(part.alphabet.decode(word)) for part in product.parts for word in tests(part)]


def defined_part(machine: Tested, word: Codes) -> Codes:
    if isinstance(machine, MealyProduct) or machine.is_complete:
        return word
    return word[: len(machine.trace(word, machine.initial))]


def without_prefixes(words: list[Codes]) -> list[Codes]:
    """A live system answers a word's prefixes on the way."""
    covered = {a for a, b in pairwise(sorted(words)) if b[: len(a)] == a}
    return [word for word in words if word not in covered]
