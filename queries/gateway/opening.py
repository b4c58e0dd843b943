"""From whatever a user brings to a gateway that copes with its faults."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from typing import Literal

from querist.automata.errors import UsageError
from querist.automata.symbols import Alphabet, Symbol
from querist.queries.budget import Meter
from querist.queries.gateway.base import Gateway
from querist.queries.gateway.steps import StepGateway
from querist.queries.gateway.words import WordGateway
from querist.queries.systems.source import Source
from querist.queries.tree import ObservationTree


@contextmanager
def open_gateway(
    system: object,
    alphabet: Iterable[Symbol],
    meter: Meter | None = None,
    *,
    outputs_on: Literal["states", "transitions"] | None = None,
    known: ObservationTree | None = None,
    journal: str | os.PathLike[str] | None = None,
    reuse_answers: bool = False,
    workers: int = 1,
    executor: Executor | str | None = None,
    step_timeout: float | None = None,
) -> Iterator[Gateway]:
    """A gateway to `system`, which is closed once at the end. The options are those of `learn`."""
    source, inputs, meter = Source.of(system), Alphabet(alphabet), meter or Meter()
    outputs_on = outputs_on or getattr(system, "outputs_on", None)
    if outputs_on not in (None, "states", "transitions"):
        raise UsageError(f"outputs_on is 'states' or 'transitions', not {outputs_on!r}")
    on_edges = source.stepwise if outputs_on is None else outputs_on == "transitions"
    tree = ObservationTree(inputs) if known is None else known.copy(inputs)

    gateway: Gateway
    if source.stepwise:
        gateway = StepGateway(source.open(), tree, meter, labels_edges=on_edges)
    else:
        text = isinstance(alphabet, str)
        gateway = WordGateway(source.open(), tree, meter, labels_edges=on_edges, text=text)
    with closing(gateway):
        yield gateway
