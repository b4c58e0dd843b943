"""Finding the earlier reply that gave a recorded request one of its values."""

import re
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from querist.drafting import names
from querist.queries.systems.connectors.concealing import DISTINCTIVE
from querist.queries.systems.connectors.http.har import Exchange
from querist.queries.systems.connectors.http.json_paths import format_path, leaves, parse_json
from querist.queries.systems.connectors.http.retrying import SAFE_METHODS

_SHAPES = r"\d+\b", r"[0-9a-fA-F-]{8,}"
_SEGMENT = r"[^/?&#\s]+"


class Source(NamedTuple):
    exchange: Exchange
    capture: str
    """A JSON path or a pattern that takes the value from the reply."""


class Replies:
    """The replies so far."""

    def __init__(self) -> None:
        self._replies: list[tuple[Exchange, str]] = []
        self._searched: dict[Hashable, tuple[int, Source | None]] = {}
        """For each search, how many replies it has been through, and what it found."""

    def add(self, exchange: Exchange) -> None:
        self._replies.append((exchange, exchange.response.text))

    def source(self, name: str, value: str, in_path: bool) -> Source | None:
        """`name` is the value's field or, in a path, what the segment before it holds."""
        keyed = not in_path and (names.is_id(name) or names.is_credential(name))
        random = names.looks_random(value) or names.UUID.fullmatch(value) is not None
        if not value:
            return None
        if len(value) >= DISTINCTIVE:
            # A word in a path, or a value of any other field, counts if a reply calls it an id.
            plain = keyed or random or (in_path and re.search(r"\d", value) is not None)
            return self._search(_first, value, name, not plain)
        return self._search(_maker, value, name) if in_path or keyed else None

    def _search(self, find: Callable[..., Source | None], *question: Hashable) -> Source | None:
        """Requests repeat their words, so each search goes only through the replies since."""
        count, found = self._searched.get((find, question), (0, None))
        if found is None or find is _maker:
            found = find(self._replies[count:], *question) or found
        self._searched[find, question] = len(self._replies), found
        return found


def _maker(replies: list[tuple[Exchange, str]], value: str, name: str) -> Source | None:
    """A short value occurs by chance, so only the last request that made the thing can give it."""
    thing = names.snake(name).removesuffix("_id")
    for exchange, text in reversed(replies):
        if value not in text or exchange.method in SAFE_METHODS:
            continue
        path = f"{exchange.url.path}/"
        if not re.search(rf"{thing[:-1]}\w*/{re.escape(value)}/", path.replace("-", "_")):
            for capture in _captures(exchange, text, value, name, by_key=True):
                where = path + capture if capture.startswith("$") else capture
                if thing.removesuffix("y") in names.snake(where):
                    return Source(exchange, capture)
    return None


def _first(
    replies: list[tuple[Exchange, str]], value: str, name: str, by_key: bool
) -> Source | None:
    for exchange, text in replies:
        if value in text or "\\" in text:
            for capture in _captures(exchange, text, value, name, by_key):
                if not (by_key and exchange.method in SAFE_METHODS):
                    return Source(exchange, capture)
    return None


def _captures(exchange: Exchange, text: str, value: str, name: str, by_key: bool) -> Iterator[str]:
    """Ways to take `value` from a reply. With `by_key`, only where the reply calls it an id."""
    thing = names.snake(name).removesuffix("_id")
    found = [
        path
        for path, leaf in leaves(parse_json(exchange.response.body))
        if type(leaf) in (str, int) and str(leaf) == value
        if not by_key
        or (path and (names.is_id(str(path[-1])) or names.snake(str(path[-1])) == thing))
    ]
    if found and exchange.response.status < 400:
        yield format_path(min(found, key=len))
    if by_key and not value.isdigit():
        return
    for pattern in _patterns(text, value, by_key):
        if (match := re.search(pattern, text)) and match[1] == value:
            yield pattern


def _patterns(text: str, value: str, in_location: bool) -> Iterator[str]:
    """Patterns made of what stands around each occurrence of `value`."""
    shape = next((each for each in _SHAPES if re.fullmatch(each, value)), "")
    occurrences = re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text)
    for found, _ in zip(occurrences, range(20)):
        before = text[max(0, found.start() - 300) : found.start()]
        line, after = before.rpartition("\n")[2], text[found.end() : found.end() + 300]
        if segment := re.fullmatch(r"location: \S*?(/[A-Za-z_-]*/|[?&][\w-]+=)", line):
            # A redirect to a login often repeats the request's path in its query.
            start = r"[^?\s]*" if segment[1].startswith("/") else r"\S*"
            yield rf"(?m)^location: {start}{_escape(segment[1])}({shape or _SEGMENT})"
        if in_location:
            continue
        if cookie := re.fullmatch(r"set-cookie: ([\w.-]+)=", line):
            yield rf"(?m)^set-cookie: {_escape(cookie[1])}=([^;\n]+)"
        if tag := re.search(r"""<(\w+)\s([^<>]*?)([\w-]+)=(["']?)$""", before):
            label = re.search(
                r"""\b(?:name|id)=["']?[\w.\[\]-]+["']?""", tag[2] + after.partition(">")[0]
            )
            if label:
                rest = f"[^{tag[4]}]+" if tag[4] else r"[^\s>]+"
                yield rf"<{tag[1]}(?=[^>]*{_escape(label[0])})[^>]*\s{tag[3]}={tag[4]}({rest})"
        if word := re.search(r"(?<![\w-])[A-Za-z_-]{2,30}[^\w\n]{1,5}$", before):
            if shape:
                yield f"{_escape(word[0])}({shape})"
            yield rf"""{_escape(word[0])}([^\s"'<>;,&{_escape(after[:1].strip())}]+)"""


def _escape(text: str) -> str:
    """Less than `re.escape`, so that the pattern stays readable."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
