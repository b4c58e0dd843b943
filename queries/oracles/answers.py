"""Oracles that are functions of one word go through a gateway, which stores and counts answers."""

from querist.automata.errors import UsageError
from querist.automata.symbols import Outputs, Symbol
from querist.queries.budget import Meter
from querist.queries.freezing import FrozenOutputs
from querist.queries.gateway import Gateway


class _MeasuredWords(FrozenOutputs):
    def __init__(self, known: Outputs, meter: Meter) -> None:
        self._meter = meter
        super().__init__(known.values)

    def code(self, value: Symbol) -> int:
        code = super().code(value)
        if isinstance(word := self.values[code], str | bytes | tuple):
            self._meter.note_answer(len(word))
        return code


def expect_whole_answers(gateway: Gateway, *, words: bool) -> None:
    """Refuse a system that answers by steps. Of `words`, the meter keeps the longest."""
    if gateway.stepwise or gateway.labels_edges:
        raise UsageError(
            f"{gateway.meter.kind} queries need a function of a whole word, "
            "not a system that answers step by step"
        )
    if words:
        gateway.tree.outputs = _MeasuredWords(gateway.tree.outputs, gateway.meter)
