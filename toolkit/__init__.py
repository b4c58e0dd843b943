"""Learn models of black-box systems by asking them questions."""

from querist.automata.errors import FormatError, LimitError, ModelError, QueristError, UsageError
from querist.automata.formats import load, save
from querist.automata.machines import DFA, Mealy, Moore, random_dfa, random_mealy, random_moore
from querist.automata.symbols import UNKNOWN
from querist.learners.result import Result
from querist.learning import learn
from querist.queries.budget import StopReason
from querist.queries.equivalence import ExactEquivalence, PACEquivalence, RandomWp
from querist.queries.errors import NondeterminismError, SystemFault

__all__ = [
    "DFA",
    "UNKNOWN",
    "ExactEquivalence",
    "FormatError",
    "LimitError",
    "Mealy",
    "ModelError",
    "Moore",
    "NondeterminismError",
    "PACEquivalence",
    "QueristError",
    "RandomWp",
    "Result",
    "StopReason",
    "SystemFault",
    "UsageError",
    "learn",
    "load",
    "random_dfa",
    "random_mealy",
    "random_moore",
    "save",
]
