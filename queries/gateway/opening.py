"""Putting a gateway together."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.symbols import Alphabet, Symbol
from querist.queries.budget import Meter
from querist.queries.dispatch import Dispatcher, DispatchSettings, open_dispatcher
from querist.queries.gateway.answers import Gateway
from querist.queries.gateway.base import GatewaySetup
from querist.queries.gateway.steps import StepGateway
from querist.queries.gateway.words import WordGateway
from querist.queries.outputs import StepOutputs, WordOutputs
from querist.queries.route import StepRoute, WordRoute
from querist.queries.systems.source import Source
from querist.queries.tree import ObservationTree


def answer_gateway(dispatcher: Dispatcher, setup: GatewaySetup) -> Gateway:
    """The gateway of a deterministic system, with the answers of the journal and of the setup."""
    measure = dispatcher.meter.note_answer if setup.answers_are_words else None
    outputs = StepOutputs() if dispatcher.stepwise else WordOutputs(measure)
    if setup.known is None:
        tree = ObservationTree(setup.alphabet, outputs)
    elif isinstance(setup.known, ObservationTree):
        tree = setup.known.copy(setup.alphabet, outputs)
    else:
        raise UsageError("the resumed result is of a system that chooses; name its learner again")
    if dispatcher.stepwise:
        return StepGateway(StepRoute(dispatcher, tree, setup.text), setup)
    return WordGateway(WordRoute(dispatcher, tree, setup.text), setup)


def takes_text(source: Source, alphabet: object) -> bool:
    """Whether the system is a function that is given strings and not tuples."""
    return source.shape != "steps" and (
        isinstance(alphabet, str) or getattr(alphabet, "spells_text", False)
    )


@contextmanager
def open_gateway(
    system: object, alphabet: Iterable[Symbol], meter: Meter | None = None, **settings: Any
) -> Iterator[Gateway]:
    """A gateway to `system`, which is closed at the end. `settings` are `DispatchSettings`."""
    source, chosen = Source.of(system), DispatchSettings(**settings)
    setup = GatewaySetup(
        Alphabet(alphabet), chosen.labels_edges(source), takes_text(source, alphabet)
    )
    with open_dispatcher(source, meter or Meter(), chosen) as dispatcher:
        gateway = answer_gateway(dispatcher, setup)
        try:
            yield gateway
        finally:
            gateway.drain(patient=False)
