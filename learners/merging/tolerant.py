"""A machine from a sample in which some labels are wrong."""

import math
from dataclasses import replace

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.samples import Sample

_BRIEF = 0.1
_TRIAL_SYMBOLS = 50_000
"""A larger sample is searched only if a part of this size gives a small enough machine."""


class Tolerant:
    """Chooses the machine that, with the labels that it overrules, is shortest to describe."""

    def __init__(self, *, effort: float = 1.0, seed: int = 0) -> None:
        """`effort` scales how long the search may go on."""
        if not 0 <= effort < math.inf:
            raise UsageError(f"effort is a finite number, 0 or more, not {effort}")
        self._effort, self._seed = effort, seed

    def infer(self, sample: Sample) -> Machine:
        from querist.learners.merging.tolerant_search import Search  # It imports NumPy.

        return Search(sample, self._effort, self._seed).run()


def smaller_machine(sample: Sample, exact: Machine) -> Machine | None:
    """One that describes the sample better with at most half the states, from a brief search."""
    from querist.learners.merging.tolerant_search import Search

    if (stride := sum(map(len, sample.answers)) // _TRIAL_SYMBOLS) > 1:
        part = {word: sample.answers[word] for word in sorted(sample.answers)[::stride]}
        if 2 * len(Search(replace(sample, answers=part), 0, 0, exact).run()) > len(exact):
            return None
    search = Search(sample, _BRIEF, 0, exact)
    found = search.run()
    shorter = search.length < search.descriptions.length(len(exact), 0)
    return found if shorter and 2 * len(found) <= len(exact) else None
