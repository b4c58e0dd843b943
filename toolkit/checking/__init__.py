"""Testing a live system against a saved model, and a model against properties and logs."""

from querist.checking.dispatch import check
from querist.checking.export import export_pytest
from querist.checking.junit import write_junit
from querist.checking.outcome import Check, Verdict

__all__ = ["Check", "Verdict", "check", "export_pytest", "write_junit"]
