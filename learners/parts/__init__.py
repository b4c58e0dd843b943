"""Learning a system part by part, when its inputs fall into independent groups.

The system is first learned as a whole. If that grows large while its stored answers show no
dependence between some groups of inputs (`survey`), each group gets a learner of its own (`part`).
Independence is only a guess, so the product is then tested on words that mix the groups
(`independence`). A word that it gets wrong either corrects one part, or proves a dependence, which
changes the groups. When only one group is left, learning goes on as a whole.
"""

from querist.learners.parts.independence import IndependenceTests
from querist.learners.parts.learner import Dividing

__all__ = ["Dividing", "IndependenceTests"]
