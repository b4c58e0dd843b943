"""Learners that merge the states of a sample's prefix tree."""

from querist.learners.merging.alergia import Alergia
from querist.learners.merging.base import SampleLearner
from querist.learners.merging.consistent import EDSM, OSTIA, RPNI, InformedRPNI, TextRPNI

__all__ = ["EDSM", "OSTIA", "RPNI", "Alergia", "InformedRPNI", "SampleLearner", "TextRPNI"]
