"""The induced-distribution oracle: a labelled sample from a region that the learner names."""

from querist.queries.induced.distributions import Empirical, Product, Sampler, Uniform
from querist.queries.induced.oracle import InducedOracle
from querist.queries.induced.region import Distribution, NoMass, Region
from querist.queries.induced.shapes import Box, Polygon, Shape
from querist.queries.induced.space import Axis, Point, Space

__all__ = [
    "Axis",
    "Box",
    "Distribution",
    "Empirical",
    "InducedOracle",
    "NoMass",
    "Point",
    "Polygon",
    "Product",
    "Region",
    "Sampler",
    "Shape",
    "Space",
    "Uniform",
]
