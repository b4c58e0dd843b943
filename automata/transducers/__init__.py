"""Subsequential transducers: functions from words to words."""

from querist.automata.transducers.generate import random_transducer
from querist.automata.transducers.transducer import Transducer

__all__ = ["Transducer", "random_transducer"]
