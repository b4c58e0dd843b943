"""What queries can and cannot do for a finite class of languages."""

from querist.learners.limits.elimination import Elimination, eliminate
from querist.learners.limits.fingerprints import FingerprintAdversary, matching_halves
from querist.learners.limits.halving import Halving, halve, majority
from querist.learners.limits.locks import LockAdversary, locks

__all__ = [
    "Elimination",
    "FingerprintAdversary",
    "Halving",
    "LockAdversary",
    "eliminate",
    "halve",
    "locks",
    "majority",
    "matching_halves",
]
