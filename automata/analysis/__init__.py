"""What models alone can tell: how two differ, whether one keeps a property, and what stands out."""

from querist.automata.analysis.audit import Findings, findings
from querist.automata.analysis.comparing import diff
from querist.automata.analysis.differences import Cause, Diff
from querist.automata.analysis.properties import LTL, Always, Frequency, Never, Property, Violation
from querist.automata.analysis.property_files import read_properties
from querist.automata.analysis.traces import Step, Trace
from querist.automata.analysis.verdicts import Verdict

__all__ = [
    "LTL",
    "Always",
    "Cause",
    "Diff",
    "Findings",
    "Frequency",
    "Never",
    "Property",
    "Step",
    "Trace",
    "Verdict",
    "Violation",
    "diff",
    "findings",
    "read_properties",
]
