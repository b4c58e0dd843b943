"""Every constant of the budgeted learner.

They were fitted on random DFAs, and accuracy changes little near any of them.
``benchmarks/zulu_heuristics.py`` switches each heuristic off here, and measures what it earns.
"""

# The table

FEWEST_SUFFIXES, MOST_SUFFIXES, LONGEST_SUFFIX = 60, 160, 8
"""The short suffixes that are the table's first columns."""

# Beliefs

SWEEPS = 2
"""Sweeps of belief propagation in a round."""
MESSAGE_CERTAINTY = 0.02
"""A transition passes its answers on to its likeliest target if that has this probability."""
WEAKEST_MESSAGE = 0.4
"""Messages that shift the log-odds of an answer by less go no further."""
COLUMN_SMOOTHING = 50
"""The weight, in states, of an answer's overall rate in its rate for one suffix."""

# The prior

FEWEST_HIDDEN = 0.1
"""The least number of states that are assumed not to have been found."""
RANDOM_ODDS = 1.0
"""The prior odds that transitions are uniformly random, against all patterns together."""

# Planning

TRANSITION_COST = 3.5
"""The queries that settling a transition is reckoned to take."""
SURELY_NEW = 0.92
"""A row that is this likely to be a new state is asked what would prove it."""
LENGTH_PENALTY = 0.25
"""A long suffix says less about the children of a state that proves new."""
ONWARD_CREDIT, ONWARD_POWER = 0.45, 6
"""The credit for the further transitions that a suffix takes from a likely target."""
BALANCE_POWER = 0.3
"""The preference for cells whose answers are evenly in doubt."""
REPEAT_TOLERANCE = 0.5
"""The uses of one suffix on transitions into one state that halve its gain for the next."""
OVERLAP = 0.2
"""Two queries of a round may not share a transition that makes up this much of their gain."""
WALK_CREDIT = 0.65
"""The weight of a walk's gain against a cell's. A walk checks many transitions by one query."""
WALK_CERTAINTY, WALK_SUCCESS = 0.94, 0.3
"""The least probability of each transition of a walk, and of all of them together."""
WALK_LOOKAHEAD, WALK_DISCOUNT = 4, 0.85
"""How many steps a walk looks ahead for doubtful transitions, and the discount for each."""
FEWEST_CHECKS, LONGEST_WALK = 6, 40
"""The least number of doubtful transitions in a walk, and the most steps."""

# Rounds

ROUND_SHARE = 0.02
"""The share of the queries so far that one round asks."""
LAST_ROUNDS = 16
"""A round asks at most the remaining budget divided by this, so that what it begins is finished."""
TYPICAL_WORDS = 4
"""Where transitions follow patterns, typical words get their full share of the queries once the
budget divided by this is spent."""
SETTLED = 0.005
"""Rounds end when as many queries again promise less accuracy than this."""
SHOW_GROWTH = 1.3
"""A hypothesis is shown whenever the queries have grown by this factor."""

# Fitting

CERTAIN = 0.9
"""A transition whose likeliest target is less probable goes to the state that fits best."""
LONG_WORD_CREDIT = 0.25
"""The accuracy that a right target adds to words that go on past the short suffixes."""

# When TTT takes over

MAX_ANSWERS = 16
MAX_PAIRS = 20_000_000
"""Pairs of a transition and a possible target."""
SLOW_ROUND, AMPLE_BUDGET = 5_000_000, 50
"""A round takes this many operations, and the budget left is this many times what was spent."""
SURPRISES, RESTART_BUDGET = 4, 2
"""This many counterexamples were not foreseen, and this many times what was spent is left."""
