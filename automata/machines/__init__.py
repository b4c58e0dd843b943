"""DFAs, Moore machines and Mealy machines on one core."""

from querist.automata.machines.core import UNDEFINED
from querist.automata.machines.dfa import DFA
from querist.automata.machines.generate import random_dfa, random_mealy, random_moore
from querist.automata.machines.machine import Machine
from querist.automata.machines.mealy import Mealy
from querist.automata.machines.moore import Moore

__all__ = [
    "DFA",
    "UNDEFINED",
    "Machine",
    "Mealy",
    "Moore",
    "random_dfa",
    "random_mealy",
    "random_moore",
]
