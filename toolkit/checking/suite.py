"""The systematic tests of a saved model, which may be partial."""

from itertools import pairwise

from querist.automata.errors import ModelError
from querist.automata.machines import DFA, UNDEFINED, Machine
from querist.automata.machines.separation import Separators, access_codes
from querist.automata.symbols import NO_LABEL, Codes


def specification(model: object) -> Machine:
    """The minimal machine of what `model` says. Steps whose output it never learned are open."""
    if not isinstance(model, Machine):
        kind = type(model).__name__
        raise ModelError(f"only a DFA, Moore or Mealy machine can be checked, not a {kind}")
    if isinstance(model, DFA):
        return model.complete().minimize()
    rows = [
        tuple([UNDEFINED if model.trace((c,), s) == [NO_LABEL] else t for c, t in enumerate(row)])
        for s, row in enumerate(model.transitions)
    ]
    first = model.labels[model.initial]
    if set(first) <= {NO_LABEL}:
        raise ModelError("the model predicts nothing, so there is nothing to check")
    known = model.from_codes(model.alphabet, rows, model.labels, model.values, model.initial)
    return known.minimize()


def systematic_tests(machine: Machine) -> list[Codes]:
    """The Wp method without extra states: every transition, and the state that it leads to.

    For a function of whole words, each word that is extended is also a test. Shortest come first.
    """
    separators, words = Separators(machine), []
    for state, access in access_codes(machine).items():
        words += [access + suffix for suffix in ((), *separators.words)]
        for code, target in enumerate(machine.transitions[state]):
            if target != UNDEFINED:
                words += [(*access, code, *end) for end in ((), *separators.identifiers[target])]
    return sorted(dict.fromkeys(defined_part(machine, word) for word in words), key=len)


def defined_part(machine: Machine, word: Codes) -> Codes:
    return word if machine.is_complete else word[: len(machine.trace(word, machine.initial))]


def without_prefixes(words: list[Codes]) -> list[Codes]:
    """A live system answers a word's prefixes on the way."""
    covered = {a for a, b in pairwise(sorted(words)) if b[: len(a)] == a}
    return [word for word in words if word not in covered]
