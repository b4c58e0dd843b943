"""Automata that give each word a number: probabilistic ones, and weighted ones in general."""

from querist.automata.probabilistic.distances import (
    cross_entropy,
    euclidean_distance,
    kl_divergence,
    total_variation,
)
from querist.automata.probabilistic.generate import random_pfa, uniform_pfa
from querist.automata.probabilistic.models import END, PFA, EmptyLanguageError, WeightedAutomaton

__all__ = [
    "END",
    "PFA",
    "EmptyLanguageError",
    "WeightedAutomaton",
    "cross_entropy",
    "euclidean_distance",
    "kl_divergence",
    "random_pfa",
    "total_variation",
    "uniform_pfa",
]
