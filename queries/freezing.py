"""Answers that come as lists, arrays or mappings, in a form that can be stored."""

from collections.abc import Mapping

from querist.automata.symbols import Symbol


def frozen(answer: Symbol) -> Symbol:
    """A list or an array as a tuple, and a mapping as the frozen set of its items."""
    if isinstance(answer, Mapping):
        return frozenset((key, _plain(value)) for key, value in answer.items())
    answer = _plain(answer)
    return tuple(answer) if isinstance(answer, list | bytearray) else answer


def _plain(value: Symbol) -> Symbol:
    return value.tolist() if hasattr(value, "tolist") else value
