"""A Python object, learned by calling its methods."""

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from querist.automata.errors import QueristError, UsageError
from querist.automata.formats import encode_symbol
from querist.automata.symbols import Symbol
from querist.queries.systems.asynchronous import EventLoop
from querist.queries.systems.calls import Call, Results, public_calls
from querist.queries.systems.skipping import SKIPPED


class Methods:
    """A Python object, learned by calling its methods.

    Each input is a call, and its output is the result or the name of the exception.
    """

    def __init__(
        self,
        subject: object,
        calls: Iterable[str] | Mapping[Symbol, str | Callable[[Any], Any]] | None = None,
        *,
        remember: Mapping[str, int] | None = None,
    ) -> None:
        """Each query gets a new object by calling `subject` or, if it is not callable, copying it.

        A call is text such as ``"seek(0)"``. ``"key = add(1)"`` keeps its result, and
        ``"remove(key)"`` passes it on; `remember` says how many results a name keeps. In a mapping
        from inputs to calls, a call may also be a function of the object. Without `calls`, the
        inputs are the public methods that need no argument.
        """
        if isinstance(calls, str):
            raise UsageError(f"calls is a list: write [{calls!r}]")
        self._subject, self._remember = subject, dict(remember or {})
        self._object: object = None
        self._loop = EventLoop()
        self._results = Results([], {})
        self._checked = False
        kind: Any = subject if hasattr(subject, "__qualname__") else type(subject)
        self._asynchronous = inspect.iscoroutinefunction(subject) or _has_coroutines(kind)
        if calls is None:
            calls = self._public_calls()
        named = calls if isinstance(calls, Mapping) else {text: text for text in calls}
        if not all(isinstance(call, str) or callable(call) for call in named.values()):
            raise UsageError("a call is text such as 'seek(0)', or a function of the object")
        self._given = named
        self._calls = {k: Call.parse(c) if isinstance(c, str) else c for k, c in named.items()}
        parsed = [call for call in self._calls.values() if isinstance(call, Call)]
        self._results = Results(parsed, self._remember)
        self._asynchronous |= any(map(inspect.iscoroutinefunction, self._calls.values()))
        self.alphabet = tuple(named)
        self.fingerprint = f"methods of {kind.__module__}.{kind.__qualname__}"
        if self._remember:
            self.fingerprint += f" remembering {sorted(self._remember.items())}"

    def _public_calls(self) -> list[str]:
        subject = self._subject
        if isinstance(subject, type) or not callable(subject):
            return public_calls(subject if isinstance(subject, type) else type(subject))
        try:
            self._make()  # Only its product shows what a function makes.
            return public_calls(type(self._object))
        finally:
            self.close()

    def spawn(self, index: int) -> "Methods":
        return Methods(self._subject, self._given, remember=self._remember)

    def reset(self) -> None:
        self._discard()
        self._make()
        if not self._checked:  # Or a misspelt name would be learned as an AttributeError.
            for call in self._calls.values():
                if isinstance(call, Call) and not _has(self._object, call.name):
                    raise UsageError(f"a {type(self._object).__name__} has no {call.name!r}")
            self._checked = True

    def _make(self) -> None:
        subject, was_asynchronous = self._subject, self._asynchronous
        self._object = self._run(subject if callable(subject) else lambda: copy.deepcopy(subject))
        self._asynchronous |= _has_coroutines(type(self._object))
        if self._asynchronous and not was_asynchronous:  # It may be tied to its thread or loop.
            self._asynchronous = False
            self._discard()
            self._asynchronous = True
            self._make()

    def step(self, symbol: Symbol) -> Symbol:
        call = self._calls[symbol]
        if isinstance(call, Call) and not self._results.allow(call):
            return SKIPPED
        try:
            if isinstance(call, Call):
                result = self._run(call, self._object, self._results)
            else:
                result = self._run(call, self._object)
        except Exception as error:
            return type(error).__name__
        if isinstance(call, Call) and call.target and result is not None and result is not False:
            self._results.keep(call.target, result)
            return f"<{call.target}>"
        return _as_output(result, self._results.name_of)

    def _run(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Even the plain methods of an asynchronous object may need its loop to be running."""
        if self._asynchronous:
            return self._loop.call(function, *arguments)
        result = function(*arguments)
        return self._loop.run(result) if inspect.isawaitable(result) else result

    def _discard(self) -> None:
        finished, self._object = self._object, None
        self._results.clear()
        with suppress(Exception):  # The calls may have left it in any state, such as closed.
            if close := getattr(finished, "close", None) or getattr(finished, "aclose", None):
                self._run(close)

    def close(self) -> None:
        self._discard()
        self._loop.close()


def _has(target: object, name: str) -> bool:
    return name in dir(target) or hasattr(target, name)


def _has_coroutines(kind: object) -> bool:
    bases = kind.__mro__ if isinstance(kind, type) else ()
    return any(inspect.iscoroutinefunction(each) for base in bases for each in vars(base).values())


def _as_output(value: Any, name_of: Callable[[object], str | None]) -> Symbol:
    """A snapshot of `value` that can be compared and stored, with kept results by their names."""
    kind: Any = type(value)
    if (name := name_of(value)) is not None:
        return f"<{name}>"
    if value is None or kind in (str, int, bool):
        return value
    if kind in (list, tuple) or isinstance(value, dict | set | frozenset):
        parts = (_as_output(part, name_of) for part in getattr(value, "items", lambda: value)())
        return frozenset(parts) if isinstance(value, set | frozenset) else tuple(parts)
    with suppress(QueristError):
        encode_symbol(value)
        return value
    # An object that is equal only to itself would make every query look different.
    return f"<{kind.__name__}>" if kind.__eq__ is object.__eq__ else repr(value)
