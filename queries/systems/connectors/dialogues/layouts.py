"""The notation for bytes, which builds messages, finds where frames end and names replies.

``10 varint( len16('MQTT') 04 02 u16(60) len16('{{fresh}}') )`` builds a message.
``20 varint( ?? code:u8 )`` matches a reply, and gives its fields.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, TypeAlias

from querist.queries.systems.connectors.variables import REFERENCE

Fill: TypeAlias = Callable[[str], str]
"""Replaces the variables in a text."""

_GRAMMAR = r"""
start: _item*
_item: HEX | TEXT | NUMBER | FIELD | REST | group
group: LENGTH _item* ")"
LENGTH.2: /(len(8|16|24|32)(le)?|varint)([+-]\d+)?\(/
NUMBER.2: /u(8|16|24|32|64)(le)?\([^()]*\)/
FIELD.2: /\w+:(u(16|24|32|64)le|u[1-9]\d?|(text|hex)([1-9]\d{0,5})?)\b/
HEX: /([0-9a-fA-F?]|\{\{[^{}]*\}\})+/
TEXT: /'[^']*'|"[^"]*"/
REST: "..."
%ignore /\s+|#.*/
"""
_MAX_VARINT_BYTES = 10
_MAX_DEPTH = 50


class Incomplete(Exception):
    """The data fits so far, and would have to reach `needed` bytes."""

    def __init__(self, needed: int) -> None:
        self.needed = needed


class Mismatch(Exception):
    """The data does not fit at the byte `offset`."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


@dataclass(frozen=True)
class _Constant:
    kind: Literal["hex", "text", "number"]
    source: str
    size: int = 0
    order: Literal["big", "little"] = "big"

    def digits(self, fill: Fill) -> str:
        """Hexadecimal digits, with ``?`` for any."""
        return self._spelled(fill(self.source)) if "{{" in self.source else self._fixed

    @cached_property
    def _fixed(self) -> str:
        return self._spelled(self.source)

    def _spelled(self, text: str) -> str:
        if self.kind == "text":
            return text.encode(errors="surrogateescape").hex()
        if self.kind == "hex":
            if not re.fullmatch(r"[0-9a-fA-F?\s]*", text):
                raise ValueError(f"{self.source} is not hexadecimal; put text in quotes")
            return "".join(text.lower().split())
        with suppress(ValueError, OverflowError):
            # A variable that nothing has been captured for is empty.
            number = int(text.strip() or "0", 16 if "x" in text else 10)
            return number.to_bytes(self.size, self.order).hex()
        raise ValueError(f"{self.source} is not a number from 0 to {256**self.size - 1}")


@dataclass(frozen=True)
class _Field:
    name: str
    kind: Literal["big", "little", "text", "hex"]
    bits: int | None
    """None for all up to the next constant, or else to the end."""


@dataclass(frozen=True)
class _Group:
    """Items preceded by their length in bytes, plus `excess`."""

    size: int | None
    """The bytes that the length takes. None for a varint: 7 bits each, the lowest first."""
    order: Literal["big", "little"]
    excess: int
    items: "list[_Item]"


_Item: TypeAlias = _Constant | _Field | _Group
_REST = _Field("...", "hex", None)


class Layout:
    def __init__(self, source: str) -> None:
        """Raises `ValueError`, with the column at fault."""
        import lark

        try:
            self._items = _items(_parser().parse(source).children)
        except lark.UnexpectedCharacters as error:
            raise ValueError(
                f"character {(error.pos_in_stream or 0) + 1} is not hexadecimal, quoted text, a "
                "length such as len16(…), a number such as u16(60), or a field such as code:u8"
            ) from None
        except lark.UnexpectedInput:
            raise ValueError("the parentheses do not match") from None

    def build(self, fill: Fill, body: bytes | None = None) -> bytes:
        """The message, with `body` in place of ``...``. Raises `ValueError`."""
        return _build(self._items, fill, body)

    def check_message(self, body: bytes | None = None) -> None:
        self.build(_without_variables, body)

    def check_pattern(self, open_ended: bool) -> None:
        """Only an `open_ended` pattern may take all the bytes that are left."""
        _check_pattern(self._items, open_ended)

    def measure(self, data: bytes) -> int:
        """The length of the first frame in `data`. Raises `Incomplete` or `Mismatch`."""
        return _Reader(data, str).read(self._items, None)

    def fields(self, frame: bytes, fill: Fill) -> list[tuple[str, str]] | None:
        """The names and values of the fields, if the whole of `frame` matches."""
        reader = _Reader(frame, fill)
        try:
            reader.read(self._items, len(frame))
        except Mismatch:
            return None
        return reader.fields

    def body(self, frame: bytes) -> bytes:
        """What stands for ``...`` in a frame that matches."""
        reader = _Reader(frame, str)
        reader.read(self._items, len(frame))
        return reader.body


@cache
def _parser() -> Any:
    import lark

    return lark.Lark(_GRAMMAR, parser="lalr")


def _items(nodes: list[Any], depth: int = 0) -> list[_Item]:
    if depth > _MAX_DEPTH:
        raise ValueError(f"lengths are nested more than {_MAX_DEPTH} deep")
    return [_token(node) if isinstance(node, str) else _group(node, depth) for node in nodes]


def _token(token: Any) -> _Item:
    text = str(token)
    if token.type == "HEX":
        return _Constant("hex", text)
    if token.type == "TEXT":
        return _Constant("text", text[1:-1])
    if token.type == "NUMBER":
        kind, _, value = text[:-1].partition("(")
        return _Constant("number", value, _number_in(kind) // 8, _order(kind))
    if token.type == "REST":
        return _REST
    name, _, kind = text.partition(":")
    if kind.startswith("u"):
        return _Field(name, _order(kind), _number_in(kind))
    return _Field(name, "text" if "text" in kind else "hex", 8 * _number_in(kind) or None)


def _group(tree: Any, depth: int) -> _Group:
    opening, *inner = tree.children
    kind, *excess = re.split(r"(?=[+-])", opening[:-1])
    size = _number_in(kind) // 8 or None
    return _Group(size, _order(kind), sum(map(int, excess)), _items(inner, depth + 1))


def _number_in(kind: str) -> int:
    return int(re.sub(r"\D", "", kind) or 0)


def _order(kind: str) -> Literal["big", "little"]:
    return "little" if kind.endswith("le") else "big"


def _without_variables(text: str) -> str:
    return REFERENCE.sub("", text)


def _build(items: list[_Item], fill: Fill, body: bytes | None) -> bytes:
    parts = []
    for item in items:
        if isinstance(item, _Group):
            inner = _build(item.items, fill, body)
            parts += [_length(item, len(inner) + item.excess), inner]
        elif item is _REST and body is not None:
            parts.append(body)
        elif isinstance(item, _Field) or "?" in (digits := item.digits(fill)):
            raise ValueError("a message cannot hold ?, ... or a field; those are for replies")
        elif len(digits) % 2:
            raise ValueError(f"{item.source} has an odd number of hexadecimal digits")
        else:
            parts.append(bytes.fromhex(digits))
    return b"".join(parts)


def _length(group: _Group, value: int) -> bytes:
    if value < 0 or (group.size and value >= 256**group.size):
        raise ValueError(f"the length {value} does not fit its field")
    return value.to_bytes(group.size, group.order) if group.size else bytes(_varint(value))


def _varint(value: int) -> Iterator[int]:
    while value > 0x7F:
        yield value & 0x7F | 0x80
        value >>= 7
    yield value


def _check_pattern(items: list[_Item], open_ended: bool) -> None:
    bits = 0
    for item, following in zip(items, [*items[1:], None]):
        if isinstance(item, _Constant):
            bits += 4 * len(item.digits(_without_variables))
        elif isinstance(item, _Field) and item.bits:
            bits += item.bits
        elif bits % 8:
            break
        elif isinstance(item, _Group):
            _check_pattern(item.items, open_ended=True)
        elif following is None:
            if not open_ended:
                raise ValueError(f"nothing says where {item.name} ends; put it in len16(…) or such")
        elif not isinstance(following, _Constant) or not re.fullmatch(
            r"(\w\w)*", following.digits(_without_variables)
        ):
            raise ValueError(f"{item.name} must come last, or before the bytes that end it")
    if bits % 8:
        raise ValueError("the digits and fields do not add up to whole bytes")


class _Reader:
    """Matches items from left to right, without backtracking."""

    def __init__(self, data: bytes, fill: Fill) -> None:
        self._data, self._fill, self._bit = data, fill, 0
        self.fields: list[tuple[str, str]] = []
        self.body = b""

    def read(self, items: list[_Item], end: int | None) -> int:
        """The offset after `items`, which must be `end` if that is known."""
        for item, following in zip(items, [*items[1:], None]):
            if isinstance(item, _Constant):
                for digit in item.digits(self._fill):
                    if digit not in (f"{self._take(4, end):x}", "?"):
                        raise Mismatch((self._bit - 1) // 8)
            elif isinstance(item, _Group):
                self._read_group(item, end)
            else:
                self._read_field(item, item.bits or 8 * self._distance(following, end), end)
        if end is not None and self._bit != 8 * end:
            raise Mismatch(self._bit // 8)
        return self._bit // 8

    def _read_group(self, group: _Group, end: int | None) -> None:
        start = self._bit // 8
        if group.size:
            length = int.from_bytes(
                self._take(8 * group.size, end).to_bytes(group.size), group.order
            )
        else:
            length = 0
            for place in range(_MAX_VARINT_BYTES):
                byte = self._take(8, end)
                length |= (byte & 0x7F) << 7 * place
                if byte < 0x80:
                    break
            else:
                raise Mismatch(start)
        if length < group.excess:
            raise Mismatch(start)
        self.read(group.items, self._reach(self._bit + 8 * (length - group.excess), end))

    def _read_field(self, field: _Field, bits: int, end: int | None) -> None:
        number = self._take(bits, end)
        data = number.to_bytes(-(-bits // 8))
        if field is _REST:
            self.body = data
        elif field.name != "_":
            if field.kind == "text":
                value = data.decode(errors="backslashreplace")
            else:
                value = data.hex() if field.kind == "hex" else str(int.from_bytes(data, field.kind))
            self.fields.append((field.name, value))

    def _distance(self, following: _Item | None, end: int | None) -> int:
        """The bytes from here to the constant that follows, or else to `end`."""
        here = self._bit // 8
        if not isinstance(following, _Constant):
            assert end is not None
            return end - here
        found = self._data.find(bytes.fromhex(following.digits(self._fill)), here, end)
        if found < 0:
            raise Incomplete(len(self._data) + 1) if end is None else Mismatch(here)
        return found - here

    def _take(self, bits: int, end: int | None) -> int:
        first, last = self._bit // 8, self._reach(self._bit + bits, end)
        self._bit += bits
        return int.from_bytes(self._data[first:last]) >> -self._bit % 8 & (1 << bits) - 1

    def _reach(self, bit: int, end: int | None) -> int:
        """The number of bytes up to `bit`, which must be there."""
        needed = -(-bit // 8)
        if end is None and needed > len(self._data):
            raise Incomplete(needed)
        if end is not None and needed > end:
            raise Mismatch(end)
        return needed
