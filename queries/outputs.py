"""Tables of a live system's outputs, and answers in a form that they can store."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress

from querist.automata.errors import UsageError
from querist.automata.symbols import ACCEPT, REJECT, Outputs, Symbol

_OWN_KEYS = {str, int}


class StepOutputs(Outputs):
    """The outputs of steps, which come many at a time."""

    def code(self, value: Symbol) -> int:
        if type(value) is bool and len(self.values) > ACCEPT:  # Not while the table is begun.
            return ACCEPT if value else REJECT
        if type(value) in _OWN_KEYS and value in self._codes:
            return self._codes[value]
        size, code = len(self.values), super().code(value)
        if code == size and inspect.isawaitable(value):
            getattr(value, "close", lambda: None)()
            raise UsageError("the system returned an awaitable; define it with `async def`")
        return code

    def codes(self, values: list[Symbol]) -> list[int]:
        if _OWN_KEYS.issuperset(map(type, values)):
            with_codes = self._codes
            try:
                return [with_codes[value] for value in values]
            except KeyError:
                pass
        return list(map(self.code, values))


class WordOutputs(StepOutputs):
    """The answers of a function, which may be lists, arrays or mappings."""

    def __init__(self, on_length: Callable[[int], None] | None = None) -> None:
        """`on_length` is told the length of each answer that is a word."""
        self._on_length = on_length
        super().__init__()

    def code(self, value: Symbol) -> int:
        value = frozen(value)
        if self._on_length is not None and isinstance(value, str | bytes | tuple):
            self._on_length(len(value))
        return super().code(value)


def frozen(answer: Symbol) -> Symbol:
    """A list or an array as a tuple, and a mapping as the frozen set of its items."""
    if type(answer) in (str, float, bool):
        return answer
    if isinstance(answer, Mapping):
        with suppress(TypeError):  # Then `Outputs` names what cannot be stored.
            return frozenset((key, _plain(value)) for key, value in answer.items())
    answer = _plain(answer)
    return tuple(answer) if isinstance(answer, list | bytearray) else answer


def _plain(value: Symbol) -> Symbol:
    return value.tolist() if hasattr(value, "tolist") else value
