"""Mealy machines that divide into independent parts."""

from querist.automata.parts.dependencies import Dependencies, Group, project
from querist.automata.parts.division import divide, entangled
from querist.automata.parts.product import Joint, MealyProduct, explore

__all__ = [
    "Dependencies",
    "Group",
    "Joint",
    "MealyProduct",
    "divide",
    "entangled",
    "explore",
    "project",
]
