"""Symbols as JSON values, and back with the same types.

Strings, integers, finite floats, Booleans and None stand for themselves. A tuple is an array, as
no symbol can be a list. Anything else is an object with one key, which names its type.

Decoding never imports or calls what a file names. An enumeration member or a named tuple comes
back as itself if its class is already imported, and otherwise as a `StandIn`.
"""

import json
import math
import sys
from collections.abc import Hashable
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from querist.automata.errors import FormatError, LimitError
from querist.automata.symbols import UNKNOWN, Symbol

Json: TypeAlias = Any

MAX_NESTING = 100

_NUMPY_TYPES = {"bool", "str_", "float16", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


class StandIn(NamedTuple):
    """A stored value whose class is not imported. It prints, and is saved, as the original."""

    tag: str
    owner: str
    content: Hashable

    def __repr__(self) -> str:
        if self.tag == "enum":
            return str(self.content)
        return f"{self.owner.partition(':')[2]}{self.content!r}"


def encode_symbol(symbol: Symbol, depth: int = 0) -> Json:
    kind: Any = type(symbol)
    if symbol is None or kind in (str, int, bool):
        return symbol
    _check_depth(depth)
    if kind is tuple:
        return [encode_symbol(part, depth + 1) for part in symbol]
    if kind is float:
        return symbol if math.isfinite(symbol) else {"float": repr(symbol)}
    if kind is bytes:
        return {"bytes": symbol.hex()}
    if kind is frozenset:
        return {"set": sorted([encode_symbol(part, depth + 1) for part in symbol], key=repr)}
    if symbol is UNKNOWN:
        return {"unknown": None}
    if kind is StandIn:
        return {symbol.tag: [symbol.owner, encode_symbol(symbol.content, depth)]}
    owner = f"{kind.__module__}:{kind.__qualname__}"
    if isinstance(symbol, Enum) and symbol.name in kind.__members__:
        return {"enum": [owner, symbol.name]}
    if isinstance(symbol, tuple) and hasattr(kind, "_fields"):
        return {"namedtuple": [owner, encode_symbol(tuple(symbol), depth)]}
    if owner == "fractions:Fraction":
        return {"fraction": [symbol.numerator, symbol.denominator]}
    if kind.__module__ == "numpy" and kind.__name__ in _NUMPY_TYPES:
        return {"numpy": [kind.__name__, encode_symbol(symbol.item())]}
    raise FormatError(
        f"cannot store {symbol!r:.60} of type {kind.__name__}; "
        "use strings, numbers, bytes, enumerations, or tuples of these"
    )


def decode_symbol(value: Json, depth: int = 0) -> Symbol:
    if not isinstance(value, list | dict):
        return value
    _check_depth(depth)
    if isinstance(value, list):
        return tuple([decode_symbol(part, depth + 1) for part in value])
    try:
        [(tag, content)] = value.items()
        return _decode_tagged(tag, content, depth)
    except (ValueError, TypeError, ArithmeticError):
        raise FormatError(f"{value!r:.60} is not a symbol") from None


def _decode_tagged(tag: str, content: Json, depth: int) -> Symbol:
    match tag, content:
        case "unknown", None:
            return UNKNOWN
        case "float", "nan" | "inf" | "-inf":
            return float(content)
        case "bytes", str():
            return bytes.fromhex(content)
        case "set", list():
            return frozenset(decode_symbol(content, depth))
        case "fraction", [int(numerator), int(denominator)]:
            from fractions import Fraction

            return Fraction(numerator, denominator)
        case "numpy", [str(name), str() | int() | float() | {"float": _} as item] if (
            name in _NUMPY_TYPES
        ):
            import numpy

            return getattr(numpy, name)(decode_symbol(item))
        case "enum", [str(owner), str(name)]:
            kind = _imported_class(owner, Enum)
            return kind[name] if kind and name in kind.__members__ else StandIn(tag, owner, name)
        case "namedtuple", [str(owner), list(items)]:
            kind, parts = _imported_class(owner, tuple), decode_symbol(items, depth)
            if hasattr(kind, "_fields") and len(kind._fields) == len(parts):
                return tuple.__new__(kind, parts)
            return StandIn(tag, owner, parts)
    raise ValueError(tag)


def _imported_class(owner: str, base: type) -> Any:
    module, _, path = owner.partition(":")
    found = sys.modules.get(module)
    for name in path.split("."):  # Not getattr, which lets a lazy module import.
        found = getattr(found, "__dict__", {}).get(name)
    return found if isinstance(found, type) and issubclass(found, base) else None


def _check_depth(depth: int) -> None:
    if depth >= MAX_NESTING:
        raise LimitError(f"a symbol is nested deeper than the limit of {MAX_NESTING} levels")


def json_text(value: Json, **layout: Any) -> str:
    """`json.dumps`, with our errors."""
    try:
        return json.dumps(value, ensure_ascii=False, check_circular=False, **layout)
    except ValueError as error:  # Python refuses to print an integer of thousands of digits.
        raise FormatError(str(error)) from None


def parse_json(text: str) -> Json:
    """`json.loads`, with our errors."""
    try:
        return json.loads(text)
    except ValueError as error:
        raise FormatError(f"not valid JSON: {error}") from None
    except RecursionError:
        raise LimitError(f"JSON nested deeper than the limit of {MAX_NESTING} levels") from None
