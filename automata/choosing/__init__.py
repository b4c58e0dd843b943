"""Models of systems that choose their outputs: non-deterministic Mealy machines and MDPs."""

from querist.automata.choosing.core import ChoosingMachine, NondeterministicMealy, Outcome
from querist.automata.choosing.mdp import MDP
from querist.automata.choosing.strategies import Strategy

__all__ = ["MDP", "ChoosingMachine", "NondeterministicMealy", "Outcome", "Strategy"]
