"""Learning distributions over words from probability queries."""

from querist.learners.probabilistic.next_symbol import NextSymbolLearner
from querist.learners.probabilistic.pdfa import PDFALearner
from querist.learners.probabilistic.weighted import WeightedLearner

__all__ = ["NextSymbolLearner", "PDFALearner", "WeightedLearner"]
