"""A Python object, learned by calling its methods."""

import ast
import copy
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from querist.automata.errors import QueristError, UsageError
from querist.automata.formats import encode_symbol
from querist.automata.symbols import Symbol


@dataclass(frozen=True)
class _Call:
    name: str
    arguments: tuple[Any, ...] = ()
    keywords: tuple[tuple[str, Any], ...] = ()
    bare: bool = False
    """Written without brackets: a method without arguments, or an attribute to read."""

    @classmethod
    def parse(cls, text: str) -> "_Call":
        with suppress(SyntaxError, ValueError, TypeError, RecursionError):
            match ast.parse(text.strip(), mode="eval").body:
                case ast.Name(name):
                    return cls(name, bare=True)
                case ast.Call(ast.Name(name), given, named) if all(each.arg for each in named):
                    keywords = [(str(each.arg), ast.literal_eval(each.value)) for each in named]
                    return cls(name, tuple(map(ast.literal_eval, given)), tuple(keywords))
        raise UsageError(f"{text!r:.80} is not a call with literal arguments, such as seek(0)")

    def __call__(self, target: object) -> Any:
        member = getattr(target, self.name)
        if self.bare:
            return member() if callable(member) else member
        # The object may keep and change a list that it is given.
        arguments, keywords = copy.deepcopy((self.arguments, self.keywords))
        return member(*arguments, **dict(keywords))


class Methods:
    """Each input is a call, and its output is the result or the name of the exception."""

    def __init__(
        self, subject: object, calls: Iterable[str] | Mapping[Symbol, str | Callable[[Any], Any]]
    ) -> None:
        """Each query gets a new object by calling `subject` or, if it is not callable, copying it.

        A call is text such as ``"seek(0)"``. In a mapping from inputs to calls, it may also be a
        function of the object.
        """
        if isinstance(calls, str):
            raise UsageError(f"calls is a list: write [{calls!r}]")
        named = calls if isinstance(calls, Mapping) else {text: text for text in calls}
        if not all(isinstance(call, str) or callable(call) for call in named.values()):
            raise UsageError("a call is text such as 'seek(0)', or a function of the object")
        self._subject = subject
        self._calls = {k: _Call.parse(c) if isinstance(c, str) else c for k, c in named.items()}
        self._object: object = None
        self._checked = False
        self.alphabet = tuple(named)
        kind: Any = subject if hasattr(subject, "__qualname__") else type(subject)
        self.fingerprint = f"methods of {kind.__module__}.{kind.__qualname__}"

    def spawn(self, index: int) -> "Methods":
        return Methods(self._subject, self._calls)

    def reset(self) -> None:
        self.close()
        subject = self._subject
        self._object = subject() if callable(subject) else copy.deepcopy(subject)
        if not self._checked:  # Or a misspelt name would be learned as an AttributeError.
            for call in self._calls.values():
                if isinstance(call, _Call) and not _has(self._object, call.name):
                    raise UsageError(f"a {type(self._object).__name__} has no {call.name!r}")
            self._checked = True

    def step(self, symbol: Symbol) -> Symbol:
        call = self._calls[symbol]
        try:
            result = call(self._object)
        except Exception as error:
            return type(error).__name__
        return _as_output(result)

    def close(self) -> None:
        finished, self._object = self._object, None
        with suppress(Exception):  # The calls may have left it in any state, such as closed.
            getattr(finished, "close", lambda: None)()


def _has(target: object, name: str) -> bool:
    return name in dir(target) or hasattr(target, name)


def _as_output(value: Any) -> Symbol:
    """A snapshot of `value` that can be compared and stored."""
    kind: Any = type(value)
    if value is None or kind in (str, int, bool):
        return value
    if kind in (list, tuple):
        return tuple(map(_as_output, value))
    if isinstance(value, dict):
        return tuple(map(_as_output, value.items()))
    if isinstance(value, set | frozenset):
        return frozenset(map(_as_output, value))
    with suppress(QueristError):
        encode_symbol(value)
        return value
    # An object that is equal only to itself would make every query look different.
    return f"<{kind.__name__}>" if kind.__eq__ is object.__eq__ else repr(value)
