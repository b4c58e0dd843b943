"""Active learners for systems that choose their outputs: `nondeterministic` and `mdp`.

There is no table of repeated queries. Every stored step is laid over one hypothesis, and counts for
its transition wherever it was taken (`model`). Changes that explain the counts better are kept
(`rivals`, `repair`), and replays tell chance from a hidden state (`experiments`, `apartness`). New
walks go where a surprise is cheapest (`agenda`), or where a probability matters most (`precision`),
and steer by the outputs that they meet (`steering`, `planner`). `learner` decides when to stop.
"""

from querist.learners.choosing.learner import MDPLearner, NondeterministicLearner

__all__ = ["MDPLearner", "NondeterministicLearner"]
