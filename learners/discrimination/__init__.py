"""Learners on a discrimination tree."""

from querist.learners.discrimination.kearns_vazirani import KearnsVazirani
from querist.learners.discrimination.ttt import TTT

__all__ = ["TTT", "KearnsVazirani"]
