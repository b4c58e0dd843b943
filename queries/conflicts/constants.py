"""The constants of the conflict policy. docs/benchmarks/long-runs.md shows what each rule earns."""

# The lead over every other answer that an answer needs, by what it would cause.
UNPREDICTED_LEAD = 2
SURPRISING_LEAD = 3

FALSE_SURPRISES = 0.1
"""How many wrong answers a run may expect to accept as surprises, while true ones are frequent."""
FALSE_SURPRISES_WHEN_CALM = 0.005
"""The same once true surprises are rare: more votes then cost little, and a false one most."""
CALM_AFTER = 200
"""New answers since the last surprise."""
SHAKY_FOR = 100
"""New answers after a surprise for which even a predicted one needs a second vote."""
PRIOR_ANSWERS = 100
"""Keeps the first conflict from looking like a high rate of noise."""

CONFIRM_ALL_WITHIN = 5000
"""If the first conflict comes within so many answers, they are all asked again."""
LONGEST_NOISY_WALK = 6
"""Each doubt repeats a walk from its reset, so a longer one is not continued."""
EVIDENCE_PER_STATE = 3
"""The answers behind a state that are confirmed. More objections mean a poor hypothesis."""

# Past each of these, noise of a few percent is no longer a plausible explanation.
MAX_STREAK, MAX_NOISY_STREAK = 5, 7
"""Answers in a row against one label; more after passing noise, which may have given its lead."""
MAX_DISSENT, MAX_SHARE = 8, 1 / 4
"""Answers against one label, and their share of all that its word got."""
MAX_WRONG, MAX_RATE = 20, 1 / 5
"""The same, over all words."""
MAX_CHANGES, QUIET, QUIET_AT_END = 2, 1500, 200
"""Answers that changed for good, among so many repeated ones with no passing noise."""
CHANCE_TRIES, CHANCE_SHARE = (60, 120), 1 / 10
"""A step at which wrong answers gather chooses if so many differ after each number of tries."""

# Before any conflict: answers that are asked again because nothing else would repeat them.
SPOT_CHECKS, QUERIES_PER_SPOT_CHECK = 8, 10
"""Of an earlier run's answers, at the start, as the budget allows."""
UNIQUE_OUTPUTS = 8
"""So many outputs that occur only once suggest a timestamp."""
FIRST_DOUBT, DOUBTS, QUERIES_PER_DOUBT = 33, 8, 1000
"""At so many states of a function and at each doubling: counterexamples, as the budget allows."""
LONG_CHAIN = 4
"""States in a row with one way in, past which the last may rest on one wrong answer.

While states are added, the word behind a chain of twice as many is repeated, and at each doubling.
"""

CONTROLS = 2
"""Known words that must all fail before the system counts as down; one more if there is one."""
RECENT = 50
"""Among so many last answers, those that look like an outage are dropped with it."""
REFUSALS = 3
"""An answer that looks like an earlier outage is believed when it outlasts so many pauses."""

LISTENED_STATES = 48
"""The most states of the final model on entering which to listen."""
LISTENED_STEPS = 4
"""The last steps of a doubted word after which to listen."""
SHIFTS = 2
"""How many stored replies may turn out to belong to an earlier step before hurrying ends."""
CORRECTIONS = 8
"""How often a connector may adapt its waiting, and so start the run afresh."""
