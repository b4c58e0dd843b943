"""Calls of methods written as text, and the results that one call leaves for another."""

import ast
import copy
import inspect
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from querist.automata.errors import UsageError


class _Reference(NamedTuple):
    """An argument that is an earlier result: ``key``, ``key.pop()`` or ``key[0]``."""

    name: str
    place: int = -1
    pops: bool = False


@dataclass(frozen=True)
class Call:
    """A call whose arguments are literals or earlier results. It is never run as code."""

    name: str
    arguments: tuple[Any, ...] = ()
    keywords: tuple[tuple[str, Any], ...] = ()
    bare: bool = False
    """Written without brackets: a method without arguments, or an attribute to read."""
    target: str = ""
    """The name under which its result is kept."""

    @classmethod
    def parse(cls, text: str) -> "Call":
        with suppress(SyntaxError, ValueError, TypeError, RecursionError):
            match ast.parse(text.strip()).body:
                case [ast.Expr(value)]:
                    return cls._of(value)
                case [ast.Assign([ast.Name(target)], value)]:
                    return replace(cls._of(value), target=target)
        raise UsageError(
            f"{text!r:.80} is not a call with literal arguments or earlier results, such as "
            "seek(0), key = add(1) or remove(key)"
        )

    @classmethod
    def _of(cls, node: ast.expr) -> "Call":
        match node:
            case ast.Name(name):
                return cls(name, bare=True)
            case ast.Call(ast.Name(name), given, named) if all(each.arg for each in named):
                keywords = [(str(each.arg), _argument(each.value)) for each in named]
                return cls(name, tuple(map(_argument, given)), tuple(keywords))
        raise ValueError

    @property
    def references(self) -> list[_Reference]:
        values = *self.arguments, *(value for _, value in self.keywords)
        return [value for value in values if isinstance(value, _Reference)]

    def __call__(self, target: object, results: "Results") -> Any:
        member = getattr(target, self.name)
        if self.bare:
            return member() if callable(member) else member
        earlier = results.take(self.references)

        def value(argument: Any) -> Any:  # The object may keep and change a list that it is given.
            return earlier[argument] if type(argument) is _Reference else copy.deepcopy(argument)

        return member(*map(value, self.arguments), **{k: value(v) for k, v in self.keywords})


def _argument(node: ast.expr) -> Any:
    match node:
        case ast.Name(name):
            return _Reference(name)
        case ast.Call(ast.Attribute(ast.Name(name), "pop"), [] | [_] as index, []):
            return _Reference(name, _index(index[0]) if index else -1, pops=True)
        case ast.Subscript(ast.Name(name), place):
            return _Reference(name, _index(place))
    return ast.literal_eval(node)


def _index(node: ast.expr) -> int:
    return range(-1000, 1000).index(ast.literal_eval(node)) - 1000


class Results:
    """For each name, a list of the latest results that were kept under it, oldest first."""

    def __init__(self, calls: Collection[Call], remember: Mapping[str, int]) -> None:
        self._bounds = {call.target: remember.get(call.target, 1) for call in calls if call.target}
        for name in (*remember, *(each.name for call in calls for each in call.references)):
            if name not in self._bounds:
                raise UsageError(
                    f"no call keeps a result as {name}: write '{name} = method()', or put "
                    "quotes around a string"
                )
        if not all(type(bound) is int and bound > 0 for bound in self._bounds.values()):
            raise UsageError("remember: give each name a number of results, from 1")
        for each in (each for call in calls for each in call.references):
            if not -self._bounds[each.name] <= each.place < self._bounds[each.name]:
                raise UsageError(f"{each.name}[{each.place}] is beyond what `remember` keeps")
        self._values: dict[str, list[Any]] = {name: [] for name in self._bounds}
        self._seen: list[tuple[str, Any]] = []

    def clear(self) -> None:
        for values in (*self._values.values(), self._seen):
            values.clear()

    def allow(self, call: Call) -> bool:
        """Whether every result that `call` needs is there."""
        return all(
            -len(self._values[each.name]) <= each.place < len(self._values[each.name])
            for each in call.references
        )

    def keep(self, name: str, result: object) -> None:
        self._values[name].append(result)
        del self._values[name][: -self._bounds[name]]
        if _is_distinctive(result):
            self._seen.append((name, result))

    def take(self, references: Collection[_Reference]) -> dict[_Reference, Any]:
        found = {each: self._values[each.name][each.place] for each in references}
        for name in {each.name for each in references if each.pops}:
            values = self._values[name]
            gone = {each.place % len(values) for each in found if each.pops and each.name == name}
            values[:] = [value for place, value in enumerate(values) if place not in gone]
        return found

    def name_of(self, value: object) -> str | None:
        """The name under which `value` was kept, if it is an id or a token."""
        for name, kept in self._seen:
            if value is kept or (type(value) is type(kept) and _is_plain(kept) and value == kept):
                return name
        return None


def _is_plain(value: object) -> bool:
    """Whether it is compared by value, as a string or a UUID is and an array is not."""
    return type(value).__hash__ is not None


def _is_distinctive(value: object) -> bool:
    """A small number or a short string turns up in other results by chance."""
    return not isinstance(value, int | float | str | bytes | tuple) or len(str(value)) >= 6


def public_calls(kind: type) -> list[str]:
    """A call for each public method of `kind` that can do without arguments."""
    calls, others = [], []
    for name in dir(kind):
        member = inspect.getattr_static(kind, name, None)
        unbound = isinstance(member, staticmethod | classmethod)
        if name.startswith("_") or unbound or not inspect.isroutine(member) or not callable(member):
            continue
        try:
            inspect.signature(member).bind(None)
        except TypeError:
            others.append(name)
            continue
        except ValueError:  # A built-in without a signature; a TypeError will show in the model.
            pass
        calls.append(f"{name}()")
    if not calls:
        hint = f"; name calls with their arguments, such as '{others[0]}(1)'" if others else ""
        raise UsageError(f"{kind.__name__} has no public method that needs no argument{hint}")
    return calls
