"""Learners on an observation table."""

from querist.learners.steps import Step
from querist.learners.table.lstar import LStar, MalerPnueli, RivestSchapire
from querist.learners.table.table import ObservationTable

__all__ = ["LStar", "MalerPnueli", "ObservationTable", "RivestSchapire", "Step"]
