"""`read_traces`: recorded sessions, from logs or from lists."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike
from querist.automata.samples.logs import LOG_FORMATS, Log, read_log
from querist.automata.samples.traces import Trace, of_lists

TRACE_FORMATS = (*LOG_FORMATS, "har")
TraceSource: TypeAlias = PathLike | Iterable[Any]


def read_traces(
    source: TraceSource,
    format: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    system: object = None,
) -> list[Trace]:
    """Recorded sessions, each with its `case`, `inputs` and `outputs`.

    Args:
        source: The path of a log, a list of paths, or a list of sessions. A session is a list of
            ``(input, output)`` steps, or of inputs alone.
        format: "csv", "jsonl", "xes" or "har", if neither suffix nor content shows it.
        columns: The column that holds the "case", "input", "output" or "time", if its name is
            not a usual one. "a+b" joins two, and "" means that there is none.
        system: For HAR, the `Http` connector or its description, whose inputs and masks apply.
    """
    if isinstance(source, str | os.PathLike):
        source = [source]
    if not isinstance(source, Iterable):
        raise UsageError(f"traces are a file or a list of sessions, not a {type(source).__name__}")
    items = list(source)
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return of_lists(items)
    traces: list[Trace] = []
    for path in items:
        log = open_log(path, format, columns, system)
        for doubt in log.doubts:
            warnings.warn(f"{path}: {doubt}", stacklevel=2)
        prefix = f"{Path(path).name}:" if len(items) > 1 else ""
        traces += [Trace(prefix + case, inputs, outputs) for case, inputs, outputs in log.traces]
    return traces


def open_log(
    path: PathLike, format: str | None, columns: Mapping[str, str] | None, system: object
) -> Log:
    """The sessions of one file, and how it was read."""
    format = format and format.lower()
    if format != "har" and (format or Path(path).suffix.lower() != ".har"):
        return read_log(path, format, columns)
    if system is None:
        raise UsageError(
            f"{path}: a HAR recording is read through a description's inputs; name it as the "
            f"system (--system FILE.toml), or make one with: querist init {path} -o FILE.toml"
        )
    # The connectors take a while to import.
    from querist.queries.systems.connectors import connect
    from querist.queries.systems.connectors.http.sessions import har_sessions

    described: Any = connect(system) if isinstance(system, str | os.PathLike) else system
    named = har_sessions(path, described)
    traces = of_lists(steps for _, steps in named)
    return Log([trace._replace(case=name) for trace, (name, _) in zip(traces, named)], {})
