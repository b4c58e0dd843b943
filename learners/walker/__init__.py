"""The default learner for systems that answer step by step: guess, then verify.

Like L#, it keeps a basis of states that stored answers prove distinct. Unlike L#, it does not pay
to identify each transition before it forms a hypothesis. It guesses (`prior`), runs every stored
trace through the guesses (`model`), and spends its queries on long walks through whatever is most
in doubt (`agenda`, `planner`). A walk stops at its first surprise, which is then traced to one
transition (`repair`). Learning and testing are thus one activity, and each answer serves both.

Throughout, an *edge* is the number ``state * width + input`` of a transition, and a *surprise* is
an output that the hypothesis did not predict. All tuning constants are in `constants`.
"""

from querist.learners.walker.learner import Walker
from querist.learners.walker.repair import NoPattern

__all__ = ["NoPattern", "Walker"]
