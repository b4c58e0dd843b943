"""Output identification: finding an input for every outcome of a function.

After Fine and Mansour, "Active Sampling for Multiple Output Identification".
"""

from querist.learners.identification.auto import Auto
from querist.learners.identification.bisection import Bisection
from querist.learners.identification.consistency import Consistency
from querist.learners.identification.driver import identify
from querist.learners.identification.goal import Goal
from querist.learners.identification.monomials import Monomial, Monomials
from querist.learners.identification.result import Coverage
from querist.learners.identification.search import RandomSampling, Search
from querist.learners.identification.transductive import Transductive

__all__ = [
    "Auto",
    "Bisection",
    "Consistency",
    "Coverage",
    "Goal",
    "Monomial",
    "Monomials",
    "RandomSampling",
    "Search",
    "Transductive",
    "identify",
]
