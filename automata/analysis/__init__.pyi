from .audit import Findings as Findings, findings as findings
from .comparing import diff as diff
from .differences import Cause as Cause, Diff as Diff
from .properties import (
    LTL as LTL,
    Always as Always,
    Frequency as Frequency,
    Never as Never,
    Property as Property,
    Violation as Violation,
)
from .property_files import read_properties as read_properties
from .traces import Step as Step, Trace as Trace
from .verdicts import Verdict as Verdict
