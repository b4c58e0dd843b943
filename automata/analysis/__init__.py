"""What can be learned from models alone: how two differ, and whether one keeps a property."""

from querist.automata.analysis.differences import Cause, Diff, diff
from querist.automata.analysis.properties import Always, Never, Property, Violation
from querist.automata.analysis.traces import Step, Trace

__all__ = ["Always", "Cause", "Diff", "Never", "Property", "Step", "Trace", "Violation", "diff"]
