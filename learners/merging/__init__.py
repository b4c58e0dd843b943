"""Learners that merge the states of a sample's prefix tree."""

from querist.learners.merging.alergia import Alergia
from querist.learners.merging.base import SampleLearner
from querist.learners.merging.consistent import EDSM, OSTIA, RPNI, InformedRPNI, TextRPNI
from querist.learners.merging.ioalergia import IOAlergia
from querist.learners.merging.ktails import KTails
from querist.learners.merging.tolerant import Tolerant

__all__ = [
    "EDSM",
    "OSTIA",
    "RPNI",
    "Alergia",
    "IOAlergia",
    "InformedRPNI",
    "KTails",
    "SampleLearner",
    "TextRPNI",
    "Tolerant",
]
