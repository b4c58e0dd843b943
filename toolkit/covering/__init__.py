"""Finding an input for every outcome of a function or a state machine."""

from querist.covering.finite import cover_binary, separation_dimension
from querist.covering.functions import cover
from querist.covering.machines import cover_outputs
from querist.covering.plot import plot_coverage
from querist.learners.identification import Coverage
from querist.learners.identification.machines import shortest_witnesses
from querist.queries.induced import Empirical, Product, Sampler, Uniform

__all__ = [
    "Coverage",
    "Empirical",
    "Product",
    "Sampler",
    "Uniform",
    "cover",
    "cover_binary",
    "cover_outputs",
    "plot_coverage",
    "separation_dimension",
    "shortest_witnesses",
]
