"""Every tuning constant of learning in parts. Amounts of testing are resets and inputs."""

FIRST_LOOK, LOOK_AGAIN = 16, 1.4
"""Groups are looked for at so many states, and whenever there are so many times more."""
SURVEY_LENGTH = 20
"""How many inputs of a stored word are asked again group by group."""
SURVEY_PER_INPUT = 4
"""The survey ends after so many steps for each input have shown no new dependence."""

ROUGH_EFFORT = 0.1
"""The share of its testing that a part gets before the groups are put to the test."""
ROUGH_PER_INPUT = 8
"""How long that first test of the groups is, for each input."""
ROUGH_RANDOM = 0.4
"""The share of the random walks that all such tests together have besides."""

WHOLE_PRODUCT = 5000
"""A product with at most so many transitions could be learned undivided, so all are tested."""
ALL_PAIRS = 40_000
"""With at most so many pairs of consecutive transitions, all those are tested too."""
MAX_SCALE = 10
"""Effort scales those two limits, by at most this."""
PER_TRANSITION = 45
"""In any case, independence is tested for this much for each transition of a part."""
WALK_LENGTH = 100
"""A test of independence takes up no new transition after so many steps."""
MAX_COMBINATIONS = 20_000
"""Of two parts' combined states, so many can be where a test begins."""
RANDOM_PER_TRANSITION, RANDOM_PER_INPUT = 15, 100
"""Random walks over all inputs get so much for each transition of a part, and for each input."""
RANDOM_LENGTH = 100
COSTLY_STEP = 0.1
"""The chance that such a walk takes a step that it has drawn, if that undoes its progress."""
REPEATED_IN_STATES = 6
"""An input that seems to affect nothing is repeated in so many states of each part."""
SEPARATORS = 2
"""How many separating words follow a part's cases."""
