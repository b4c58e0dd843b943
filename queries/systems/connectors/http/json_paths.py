"""Paths to single values in a JSON document, written as in JSONPath: ``$.items[0].id``."""

import json
import re
from collections.abc import Iterator
from typing import Any

JsonPath = tuple[str | int, ...]

_NAME = r"[\w-]+"
_PART = rf'\.({_NAME})|\[(-?\d{{1,9}}|"(?:[^"\\]|\\.)*")\]'


def parse_path(text: str) -> JsonPath:
    if not re.fullmatch(rf"\$(?:{_PART})*", text):
        raise ValueError('write a JSON path like $.items[0].id or $["a key"]')
    return tuple(name or json.loads(other) for name, other in re.findall(_PART, text))


def format_path(path: JsonPath) -> str:
    return "$" + "".join(
        f".{part}" if type(part) is str and re.fullmatch(_NAME, part) else f"[{json.dumps(part)}]"
        for part in path
    )


def parse_json(text: str) -> Any:
    """The document, or None if `text` is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def text_at(document: Any, path: JsonPath) -> str | None:
    """The string or number at `path`, if there is one."""
    for part in path:
        if not isinstance(document, dict | list):
            return None
        try:
            document = document[part]  # type: ignore[index]
        except (LookupError, TypeError):
            return None
    return str(document) if type(document) in (str, int, float) else None


def leaves(document: Any, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Any]]:
    """Each value that is neither an object nor an array, with its path."""
    if isinstance(document, dict | list):
        for key, part in document.items() if isinstance(document, dict) else enumerate(document):
            yield from leaves(part, (*path, key))
    else:
        yield path, document
