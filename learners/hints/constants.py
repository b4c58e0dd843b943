"""How far hints are followed. None of these decides whether a result is right."""

FREE_FAILURES, FAILURES_PER_SUCCESS = 4, 2
"""A hint is set aside once so many of its words, and so many more for each that was a
counterexample, have shown nothing."""
TRIES_PER_STATE = 2
"""How often to look for one earlier state before taking it to be gone."""
COMPARED_MODELS = 6
"""The next word that tells earlier models apart is chosen among the differences of so many."""
INFERRED_STEPS, INFERRED_STATES = 20_000, 200
"""The most recorded steps from which a model is inferred, and the most states that it gets."""
STEPS_PER_TARGET, STEPS_PER_STATE = 3, 2.0
"""Of that model, a target counts if so many steps take its transition, and a state if it is visited
so often for each input."""
ASKED_PER_DEVIATION = 3
"""How many sessions that leave the model at one transition, in one way, are run at the end."""
LISTED = 5
"""How many changes, and how many contradicted sessions, the evidence spells out."""
