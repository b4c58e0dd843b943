"""Learners on an observation table."""

from querist.learners.table.lstar import LStar, MalerPnueli, RivestSchapire
from querist.learners.table.table import ObservationTable
from querist.learners.table.view import Step

__all__ = ["LStar", "MalerPnueli", "ObservationTable", "RivestSchapire", "Step"]
