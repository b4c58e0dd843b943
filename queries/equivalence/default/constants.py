"""The default tester's constants. `benchmarks/validators.py tuning` measures them."""

from typing import NamedTuple

# How much is tested at effort 1


class Amounts(NamedTuple):
    tests: tuple[float, float, float, float, float]
    """Directed tests: a constant, and so many for each doubling of the number of inputs, for the
    square root of the number of transitions, for each transition, and for each beyond `SMALL`."""
    series: float
    """Each finite series may add this share of a stage's tests."""
    level_one: float
    """The complete suite for k extra states is run if it has at most this many tests, over k
    squared, for each directed one. That for no extra state is always run."""
    replaced: float
    """Complete suites and short words replace up to this share of the directed tests."""


STEPS = Amounts((333, 0, 133, 0.67, 0), series=1 / 15, level_one=2, replaced=0)
WORDS = Amounts((30, 400, 40, 0.5, 5), series=1 / 3, level_one=2.3, replaced=0.6)
"""For a system that answers by steps, whose tests each show and cost more; and for a function."""
SUITE_PER_QUERY = 1.5
"""A function's suites are also run with up to so many tests for each word asked so far."""
ALIKE_TESTS = 2400
"""Further tests of a function, times the share of its inputs that act just like another."""
PATIENCE, MOST_PATIENCE = 2, 3
"""The tests rise to this many times what the hardest counterexample took, but at most so far."""
FIRST_SHARE = 0.25
"""Of the first stage. Each later stage doubles it."""

# What is tried

STEP_MIX = "short pair tour probe mutant pair noise short pair tour probe mutant pump"
WORD_MIX = (
    "branch pair tour keyword short branch probe keyword branch mutant pair "
    "keyword branch noise keyword branch pump branch pair keyword"
)
"""The methods of `Generators` that take turns. A large hypothesis always gets the first."""
KEYWORD, FEW_INPUTS, SHORT_WORDS = (3, 6), 3, 1110
"""A function is asked every word up to the first length, or the second over so few inputs, but
no more than so many."""
REPEATS = 66
"""How often each input is repeated, to pass any threshold up to 64."""
LONGEST_PUMP = 150
"""The length of the longest random repetition."""
LONGEST_VARIED = 150
"""Longer examples and counterexamples are not varied systematically."""

# The weights of unknown branches

STOP = 4
"""Of taking no further step, where an input that leads to the sink weighs 1."""
RUN = 1 / 3, 1, 1
"""The last input again, after one, two and three of it, as a share of a known transition."""
QUOTE = 0.7
"""The same for the first input as the third, which closes what it opened."""
SAME_TARGET = 20
"""The factor of an ending that suits a state to which the last step's input leads elsewhere."""
NEARBY = 4
"""That of the empty ending, and of one that suits the branch's first state or its last."""
MOST_ENDINGS = 30
"""The endings of the states nearest the start are tried, up to this many."""

# Time

SMALL = 500
"""The transitions of a hypothesis that takes no noticeable time to analyse."""
TRANSITIONS_PER_BLIND_TEST = 40
"""A larger one is first given uniform random words, which need no analysis."""
NODES_PER_TEST = 300
"""The stored answers that can be checked in the time that it takes to draw a test."""
