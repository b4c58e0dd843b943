"""The default tester's constants. `benchmarks/validators.py tuning` measures them."""

from typing import NamedTuple

# How much is tested at effort 1


class Amounts(NamedTuple):
    tests: tuple[float, float, float, float]
    """Directed tests: a constant, and so many for the square root of the number of transitions,
    for each transition, and for each one beyond `SMALL`."""
    series: float
    """Each finite series may add this share of a stage's tests."""
    level_one: float
    """The complete suite for k extra states is run if it has at most this many tests, over k
    squared, for each directed one. That for no extra state is always run."""


STEPS = Amounts((333, 133, 0.67, 0), series=1 / 15, level_one=2)
WORDS = Amounts((260, 115, 0.5, 5), series=1 / 3, level_one=2.6)
"""For a system that answers by steps, whose tests each show and cost more; and for a function."""
UNUSED_TESTS = 2400
"""Further tests of a function, times the share of its inputs that have no role yet."""
PATIENCE, MOST_PATIENCE = 2, 3
"""The tests rise to this many times what the hardest counterexample took, but at most so far."""
FIRST_SHARE = 0.25
"""Of the first stage. Each later stage doubles it."""

# What is tried

STEP_MIX = "short pair tour probe mutant pair noise short pair tour probe mutant pump"
WORD_MIX = "branch pair tour branch short pair probe branch noise branch mutant pair branch pump"
"""The methods of `Generators` that take turns. A large hypothesis always gets the first."""
FEW_INPUTS = 3
"""Up to this many, the shortest words get part of the turns of the unknown branches."""
REPEATS = 66
"""How often each input is repeated, to pass any threshold up to 64."""
LONGEST_PUMP = 150
"""The length of the longest random repetition."""
LONGEST_VARIED = 150
"""Longer examples and counterexamples are not varied systematically."""
UNUSED_WEIGHT, REPEAT_WEIGHT = 4, 2
"""How much likelier an unknown branch goes on with an input that has no role yet; and with its
last input, for each of up to three times that this came in a row."""
MOST_ENDINGS = 30
"""An unknown branch may rejoin its own state, or one of this many that are nearest the start."""
CONTINUES = 0.6
"""The chance that an unknown branch has one more input."""

# Time

SMALL = 500
"""The transitions of a hypothesis that takes no noticeable time to analyse."""
TRANSITIONS_PER_BLIND_TEST = 40
"""A larger one is first given uniform random words, which need no analysis."""
NODES_PER_TEST = 300
"""The stored answers that can be checked in the time that it takes to draw a test."""
