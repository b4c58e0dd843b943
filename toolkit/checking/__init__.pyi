from .dispatch import check as check
from .export import export_pytest as export_pytest
from .junit import write_junit as write_junit
from .outcome import Check as Check, Verdict as Verdict
