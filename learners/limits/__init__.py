"""What queries can and cannot do for a finite class of languages."""

from querist.learners.limits.elimination import Elimination
from querist.learners.limits.halving import Halving, halve, majority
from querist.learners.limits.locks import LockAdversary, locks

__all__ = ["Elimination", "Halving", "LockAdversary", "halve", "locks", "majority"]
