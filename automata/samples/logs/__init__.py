"""Logs with one record for each step, in CSV, JSON Lines or XES.

A reader only finds the cells of the columns that may matter. `roles` says what each column means,
and `sessions` groups the steps by case and puts them in order, in the same way for every format.
"""

from querist.automata.samples.logs.reader import LOG_FORMATS, parse_log, read_log
from querist.automata.samples.logs.roles import NotALogError
from querist.automata.samples.logs.sessions import Log

__all__ = ["LOG_FORMATS", "Log", "NotALogError", "parse_log", "read_log"]
