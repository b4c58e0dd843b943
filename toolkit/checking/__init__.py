"""Testing a live system against a saved model, and a model against properties."""

from querist.checking.conformance import check
from querist.checking.export import export_pytest
from querist.checking.outcome import Check, Verdict

__all__ = ["Check", "Verdict", "check", "export_pytest"]
