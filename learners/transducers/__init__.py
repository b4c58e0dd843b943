"""Learning transducers from translation queries."""

from querist.learners.transducers.vilar import Vilar

__all__ = ["Vilar"]
