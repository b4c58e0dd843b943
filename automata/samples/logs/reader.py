"""Choosing the reader for a log."""

import gzip
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from querist.automata.errors import FormatError, LimitError, UsageError
from querist.automata.formats.files import PathLike, blaming, read_text
from querist.automata.samples.logs import records, xes
from querist.automata.samples.logs.roles import NotALogError, Roles
from querist.automata.samples.logs.sessions import Log, sessions
from querist.automata.samples.reader import MAX_FILE_BYTES, SUFFIXES

LOG_FORMATS = ("csv", "jsonl", "xes")
MAX_XES_BYTES = 2_000_000_000
"""After decompression. XES is read as a stream."""

_CHUNK = 1 << 23


def read_log(
    path: PathLike, format: str | None = None, columns: Mapping[str, str] | None = None
) -> Log:
    """Read a log. Its suffix, or else its content, shows which of `LOG_FORMATS` it has."""
    name, roles = Path(path).name.lower(), Roles(columns)
    if format == "xes" or (format is None and name.endswith((".xes", ".xes.gz"))):
        with blaming(path):
            return xes.read(_chunks(path), roles)
    text = read_text(path, MAX_FILE_BYTES)
    with blaming(path):
        try:
            return parse_log(text, format or SUFFIXES.get(Path(name).suffix), columns)
        except NotALogError as error:  # `blaming` would make it a plain FormatError.
            cause = str(error)
    raise NotALogError(f"{path}: {cause}")


def parse_log(
    text: str, format: str | None = None, columns: Mapping[str, str] | None = None
) -> Log:
    if format not in (None, *LOG_FORMATS):
        raise UsageError(f"the format of a log is one of {', '.join(LOG_FORMATS)}, not {format!r}")
    roles = Roles(columns)
    if format == "xes" or (format is None and re.match(r"\s*<(\?xml|log\b)", text)):
        return xes.read([text], roles)
    if format == "jsonl" or (format is None and re.match(r"\s*[{[]", text)):
        return records.listed_sessions(text) or sessions(records.of_json(text, roles), roles)
    return sessions(records.of_csv(text, roles), roles)


def _chunks(path: PathLike) -> Iterator[bytes]:
    too_large = LimitError(f"it is larger than the limit of {MAX_XES_BYTES:,} bytes")
    try:
        if Path(path).stat().st_size > MAX_XES_BYTES:
            raise too_large
        with (gzip.open if Path(path).suffix.lower() == ".gz" else open)(path, "rb") as file:
            size = 0
            while chunk := file.read(_CHUNK):
                if (size := size + len(chunk)) > MAX_XES_BYTES:
                    raise too_large
                yield chunk
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
