"""The constants of the default tester of trees. `benchmarks/passive.py trees` measures them."""

DRAWS_PER_RULE = 10
"""Samples of a known target for each rule of the hypothesis, besides `RandomTrees.tests`."""
LONGER = 5
"""The longest search for a grammar's missing rules, as a multiple of `guesses`."""
FEW_ACCEPTED = 50
"""It is lengthened while fewer accepted trees have been seen, or a terminal is unused."""
SMALL_GRAMMAR = 5
"""It is also lengthened in proportion to the states of a grammar beyond this many."""
MOST_EFFORT = 100
"""A greater effort lengthens it no more, so that the other tests get their turn."""
UNUSED_COST = 0.1
"""A leaf that no rule uses probably belongs somewhere, so chains that have one come early."""
FEW_RULES = 6
"""A hypothesis this small has told little apart, so each rule's tree stands for itself."""
SPARSE = 2.6
"""Up to this many rules for each state, hidden states are sought behind three and more rules."""
HIDDEN = 8, 16
"""The most tests for hidden states, as a multiple of `guesses`; and while few are accepted."""
LONGEST_CHAIN = 16
LARGEST_SMALL_TREE = 16
