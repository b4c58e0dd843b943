"""The constants of the learners for systems that choose. Evidence is in nats, cost in inputs."""

MAX_STATES = 1000
"""Time and memory grow with the square of the number of states."""

# The score of a model
STATE_COST = 9.0
"""The evidence that one more state must have."""
OUTCOME_COST = 3.0
"""The same for one more outcome of an input."""
LEAST_GAIN = 0.5
"""A change must improve the score by this much."""

# Rival targets
REFUTED = 3.5
"""A rival that explains an edge's continuations worse by this much is no longer tested for."""
USES, LOOKAHEAD = 16, 8
"""Rivals are compared on about so many uses of an edge, for so many steps."""
CONTEXT = 6
"""The most steps before a choice that are searched for an influence on its frequencies."""

# Experiments
LEAST_ODDS = 0.04
"""A trace that is less likely than this is not replayed."""
REPEATS = 5
"""Of two outputs that the system chooses between elsewhere, one is certain after so many tries."""
COMMON = 3
"""An output that is chosen in so many states, as a loss is, needs no replay in the others."""
MAX_SURPRISES = 6
"""A batch of tests ends after so many outcomes that the model lacked."""
WALK = 50
"""A walk takes on no further task after so many steps."""
OUT_OF_REACH = 600
"""A state that chance delays by more inputs than this is only sampled in passing."""
STEERED = 6
"""With more delay than this, one walk that steers is better than workers' walks that cannot."""
LUCK = 20
"""With this delay, half of what it took to find a state is put down to reaching it."""
TAIL = 0.6
"""The mean number of random stretches after a test, for each doubling of the run."""
REPLAY, RARE_EDGE = 0.3, 0.4
"""The share of those that repeat what exposed a state, and of the rest that visit a rare edge."""

# Stopping, at effort 1
TIMES_NEEDED = 3
"""Testing goes on for this multiple of what it cost to find the states,"""
AT_LEAST, PER_TRANSITION, MOST_PER_TRANSITION = 2800, 80, 2000
"""within these bounds."""
REPEATING_EFFORT = 0.5
"""From this effort on, the second half of testing begins by repeating inputs."""
REPEAT_AGAIN = 1.2
"""What a changed model adds to that waits until the run has cost so many times more."""
SAMPLES, SAMPLES_IF_CERTAIN = 29, 10
"""Of each transition: 29 show an outcome of probability 0.1 with 95% confidence. Fewer are taken
of a system that has never been seen to choose."""
MISSED = 0.05
"""Transitions with one outcome are sampled until so few, by the look of the others, have more."""
PER_CHOICE, MOST_FOR_CHOICES = 7000, 170_000
"""What may go into the probabilities: for each transition with several outcomes, and in all."""
STANDARD_ERROR = 0.003
"""They are precise enough when no greatest probability of an output has a larger one,"""
HORIZON = 24
"""within any number of steps up to this."""
