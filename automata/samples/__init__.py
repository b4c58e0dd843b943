"""Samples of words, and the files that hold them."""

from querist.automata.samples.reader import parse_sample, read_sample
from querist.automata.samples.sample import Sample

__all__ = ["Sample", "parse_sample", "read_sample"]
