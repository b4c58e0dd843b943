"""Samples of words, recorded sessions, and the files that hold them."""

from querist.automata.samples.reader import parse_sample, read_sample
from querist.automata.samples.sample import Sample
from querist.automata.samples.traces import Trace

__all__ = ["Sample", "Trace", "parse_sample", "read_sample"]
