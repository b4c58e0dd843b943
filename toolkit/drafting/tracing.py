"""Finding the earlier reply that gave a recorded request one of its values."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from querist.drafting import names
from querist.queries.systems.connectors.concealing import DISTINCTIVE
from querist.queries.systems.connectors.http.har import Exchange
from querist.queries.systems.connectors.http.json_paths import format_path, leaves, parse_json
from querist.queries.systems.connectors.http.retrying import SAFE_METHODS


class Source(NamedTuple):
    exchange: Exchange
    capture: str
    """A JSON path or a pattern that takes the value from the reply."""


class Replies:
    """The replies so far."""

    def __init__(self) -> None:
        self._replies: list[tuple[Exchange, str]] = []

    def add(self, exchange: Exchange) -> None:
        self._replies.append((exchange, exchange.response.text))

    def source(self, name: str, value: str, in_path: bool) -> Source | None:
        """`name` is the value's field or, in a path, what the segment before it holds."""
        secret = names.is_credential(name) and not in_path
        keyed = names.is_id(name) or secret
        if not value or not (keyed or re.search(r"\d", value) or names.looks_random(value)):
            # A word in a path is an id only if a reply calls it so, as with a slug.
            return self._first(value, name, by_key=True) if in_path and value else None
        if len(value) >= DISTINCTIVE:
            return self._first(
                value,
                name,
                by_key=not (
                    keyed
                    or in_path
                    or names.looks_random(value)
                    or bool(names.UUID.fullmatch(value))
                ),
            )
        if not (in_path or keyed):
            return None
        # A small number occurs by chance, so only a request that made something can give it.
        thing = names.snake(name).removesuffix("_id")
        found = [
            Source(exchange, capture)
            for exchange, text in reversed(self._replies)
            if exchange.method not in SAFE_METHODS and value in text
            for capture in _captures(exchange, text, value, name, by_key=True)
        ]
        related = [
            each for each in found if thing in names.snake(each.exchange.url.path + each.capture)
        ]
        made = [each for each in related if f"/{value}/" not in f"{each.exchange.url.path}/"]
        # The request to /orders made the order; one to /orders/1/items made something else.
        return min(
            made, key=lambda each: each.exchange.url.path.rstrip("/").count("/"), default=None
        )

    def _first(self, value: str, name: str, by_key: bool) -> Source | None:
        for exchange, text in self._replies:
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
    occurrences = re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text)
    for found, _ in zip(occurrences, range(20)):
        before = text[max(0, found.start() - 300) : found.start()]
        line, after = before.rpartition("\n")[2], text[found.end() : found.end() + 300]
        if segment := re.fullmatch(r"location: \S*?(/[A-Za-z_-]*/|[?&][\w-]+=)", line):
            yield rf"(?m)^location: \S*{_escape(segment[1])}([^/?&#\s]+)"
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
            if value.isdigit():
                yield rf"{_escape(word[0])}(\d+)"
            elif names.UUID.fullmatch(value) or re.fullmatch("[0-9a-f]{8,}", value):
                yield rf"{_escape(word[0])}([0-9a-fA-F-]{{8,}})"
            yield rf"""{_escape(word[0])}([^\s"'<>;,&{_escape(after[:1].strip())}]+)"""


def _escape(text: str) -> str:
    """Less than `re.escape`, so that the pattern stays readable."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
