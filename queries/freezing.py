"""Answers that come as lists, arrays or mappings, in a form that can be stored."""

from collections.abc import Mapping
from contextlib import suppress

from querist.automata.symbols import Outputs, Symbol


class FrozenOutputs(Outputs):
    """The answers to queries other than membership, which are often lists or mappings."""

    def code(self, value: Symbol) -> int:
        return super().code(frozen(value))


def frozen(answer: Symbol) -> Symbol:
    """A list or an array as a tuple, and a mapping as the frozen set of its items."""
    if type(answer) in (str, float):
        return answer
    if isinstance(answer, Mapping):
        with suppress(TypeError):  # Then `Outputs` names what cannot be stored.
            return frozenset((key, _plain(value)) for key, value in answer.items())
    answer = _plain(answer)
    return tuple(answer) if isinstance(answer, list | bytearray) else answer


def _plain(value: Symbol) -> Symbol:
    return value.tolist() if hasattr(value, "tolist") else value
