"""Shortening a counterexample, and finding the transition that it shows to be wrong."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.learners.bisection import last_holding
from querist.queries.gateway import Gateway

_LONG, _LONG_PER_STATE = 64, 4
"""A counterexample longer than this, plus so many inputs for each state, is shortened."""
_CUTS = 24
"""Shortening ends after this many cuts in a row have failed."""


class WrongTransition(NamedTuple):
    """`suffix` separates where `code` really leads from `source` and where it was thought to."""

    source: int
    code: int
    suffix: Codes


def find_wrong_transition(
    gateway: Gateway, hypothesis: Machine, access: Sequence[int], word: Codes, start: int = 0
) -> WrongTransition:
    """Rivest and Schapire's binary search. `access` has the tree node of each state.

    The hypothesis is wrong about the last answer to `word`, asked from the state `start`.

    Replacing a prefix of the word by the access word of the state it reaches changes nothing for
    the hypothesis. The system disagrees when nothing is replaced and agrees when everything is,
    so somewhere one more step makes the difference.
    """
    states = [start]
    for code in word:
        states.append(hypothesis.transitions[states[-1]][code])
    predicted = hypothesis.trace(word[-1:], states[-2])[0]

    def differs(replaced: int) -> bool:
        end = gateway.ask(word[replaced:], access[states[replaced]])
        return gateway.tree.label[end] != predicted

    at = last_holding(0, len(word) - hypothesis.labels_edges, differs)
    return WrongTransition(states[at], word[at], word[at + 1 :])


def shorten(gateway: Gateway, hypothesis: Model, word: Codes, rng: random.Random) -> Codes:
    """Cut stretches out of a counterexample that is far longer than the hypothesis warrants.

    Some learners take time quadratic in the length of a counterexample, and the others would keep
    a long suffix of it and pay for that in every later query.
    """
    failures = 0
    while len(word) > _LONG + _LONG_PER_STATE * len(hypothesis) and failures < _CUTS:
        size = rng.randint(len(word) // 4, len(word) * 3 // 4)
        start = rng.randint(0, len(word) - size)
        shorter = gateway.refute(hypothesis, word[:start] + word[start + size :])
        word, failures = (word, failures + 1) if shorter is None else (shorter, 0)
    return word
