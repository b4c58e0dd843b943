"""The outcome of `learn`, `diff` or `check`, for people (HTML) and for programs (JSON)."""

from querist.reports.documents import as_json
from querist.reports.page import report

__all__ = ["as_json", "report"]
