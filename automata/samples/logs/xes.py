"""Logs in XES, the XML format of process mining.

A document type is refused, so no entity is ever expanded or fetched.
"""

import sys
from collections.abc import Iterable, Iterator
from xml.parsers import expat

from querist.automata.errors import FormatError
from querist.automata.samples.logs.records import of_records
from querist.automata.samples.logs.roles import Roles
from querist.automata.samples.logs.sessions import Case, Log, sessions

_LOG, _TRACE, _EVENT = 1, 2, 3  # The depth of each element.


def read(chunks: Iterable[bytes | str], roles: Roles) -> Log:
    document = _Document()
    table = of_records(document.events(chunks), roles)
    if not table.lines:
        raise FormatError("the log has no steps")
    if roles.chosen.get("case"):
        return sessions(table, roles)
    # Without a time for every event, the order of the document is all there is.
    untimed = {"time": ""} if None in table.cells.get("time:timestamp", [None]) else {}
    return sessions(table, Roles({"case": ""} | untimed | roles.chosen), document.cases)


class _Document:
    def __init__(self) -> None:
        self.cases: list[tuple[str, Case]] = []
        self._parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = self._refuse
        self._open: list[str] = []
        self._trace: dict[str, str] = {}
        self._event: dict[str, str] = {}
        self._events: list[tuple[int, dict[str, str]]] = []
        """Of the trace that is being read."""
        self._finished: list[tuple[int, dict[str, str]]] = []
        self._count = 0

    def events(self, chunks: Iterable[bytes | str]) -> Iterator[tuple[int, dict[str, str]]]:
        """The line and attributes of each event. Those of its trace start with ``case:``."""
        try:
            for chunk in chunks:
                self._parser.Parse(chunk)
                yield from self._finished
                self._finished.clear()
            self._parser.Parse(b"", True)
            yield from self._finished
        except FormatError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:  # The last two: encodings.
            raise FormatError(f"not valid XML: {error}") from None

    def _refuse(self, *declaration: object) -> None:
        raise FormatError("XES has no <!DOCTYPE>, and a file that has one is not read; remove it")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        path = self._open
        path.append(tag := tag.rpartition(" ")[2])
        depth = len(path)
        if depth == _EVENT + 1:
            if path[1] == "trace" and path[2] == "event" and "value" in attributes:
                self._event[attributes.get("key", "")] = sys.intern(attributes["value"])
        elif depth == _EVENT and path[1] == "trace":
            if tag == "event":
                self._event = {}
                self._events.append((self._parser.CurrentLineNumber, self._event))
            elif "value" in attributes:
                self._trace["case:" + attributes.get("key", "")] = attributes["value"]
        elif depth == _TRACE and tag == "event":
            raise FormatError(f"line {self._parser.CurrentLineNumber}: an event is in no trace")
        elif depth == _LOG and tag != "log":
            raise FormatError(f"this XML is not XES: it starts with <{tag:.40}> and not <log>")

    def _end(self, tag: str) -> None:
        if self._open.pop() == "trace" and len(self._open) == _LOG:
            name = self._trace.get("case:concept:name", str(len(self.cases) + 1))
            self.cases.append((name, list(range(self._count, self._count + len(self._events)))))
            self._count += len(self._events)
            self._finished += [(line, self._trace | event) for line, event in self._events]
            self._trace, self._events = {}, []
