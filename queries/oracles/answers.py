"""Oracles that are functions of one word go through a gateway, which stores and counts answers."""

from contextlib import suppress

from querist.automata.errors import UsageError
from querist.automata.symbols import Outputs, Symbol
from querist.queries.budget import Meter
from querist.queries.freezing import frozen
from querist.queries.gateway import Gateway


class _RichAnswers(Outputs):
    def __init__(self, known: Outputs, meter: Meter | None, freeze: bool) -> None:
        self._meter, self._freeze = meter, freeze
        super().__init__(known.values)

    def code(self, value: Symbol) -> int:
        if self._freeze and type(value) not in (str, float):
            with suppress(TypeError):  # Then `Outputs` names what cannot be stored.
                value = frozen(value)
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
    # A journal sees answers before the tree does. Better to refuse a list than not to record it.
    freeze = gateway._courier.scribe is None
    tree = gateway.tree
    tree.outputs = _RichAnswers(tree.outputs, gateway.meter if words else None, freeze)
