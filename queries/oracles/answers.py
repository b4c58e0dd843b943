"""Oracles that are functions of one word go through a gateway, which stores and counts answers."""

from collections.abc import Mapping

from querist.automata.errors import UsageError
from querist.automata.symbols import Outputs, Symbol
from querist.queries.budget import Meter
from querist.queries.gateway import Gateway


class FrozenAnswers(Outputs):
    """Stores lists and arrays as tuples, and mappings as frozen sets of their items."""

    def __init__(self, known: Outputs, meter: Meter | None) -> None:
        self._meter = meter
        super().__init__(known.values)

    def code(self, value: Symbol) -> int:
        if type(value) is not str and type(value) is not float:
            value = _frozen(value)
        if self._meter is not None and isinstance(value, str | bytes | tuple):
            self._meter.note_answer(len(value))
        return super().code(value)


def expect_whole_answers(gateway: Gateway, *, words: bool) -> None:
    """Prepare `gateway` for rich answers. If they are `words`, the meter keeps the longest."""
    if gateway.stepwise or gateway.labels_edges:
        raise UsageError(
            f"{gateway.meter.kind} queries need a function of a whole word, "
            "not a system that answers step by step"
        )
    gateway.tree.outputs = FrozenAnswers(gateway.tree.outputs, gateway.meter if words else None)


def _frozen(value: Symbol) -> Symbol:
    if isinstance(value, Mapping):
        return frozenset((key, _plain(item)) for key, item in value.items())
    value = _plain(value)
    return tuple(value) if isinstance(value, list | bytearray) else value


def _plain(value: Symbol) -> Symbol:
    return value.tolist() if hasattr(value, "tolist") else value
