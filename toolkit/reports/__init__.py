"""The outcome of `learn`, `diff` or `check`, for people (HTML) and for programs (JSON).

Every command imports this package, so whatever builds a page is imported when one is written.
"""

from querist.reports.documents import as_json
from querist.reports.page import report

__all__ = ["as_json", "report"]
