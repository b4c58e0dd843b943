"""Putting fixed words to a system. Exported tests depend on this module, so it must stay."""

import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle, islice
from typing import Literal, Self

from querist.automata.analysis import Trace, Violation
from querist.automata.errors import UsageError
from querist.automata.formats.codec import Json, decode_symbol
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Codes, Symbol, identity, show
from querist.automata.text import is_characters
from querist.queries.gateway import Gateway, open_gateway
from querist.queries.systems.source import Source

_PROBE = 19
_LEAST_TURNS = 5
_LOOPED_STEPS = 70
"""A short loop is turned more often, since a system may leave it after counting to 64."""


def inputs_for(system: object, machine: Model, alphabet: Iterable[Symbol] | None) -> str | Alphabet:
    """The inputs to test with: as a string if a function is to receive strings."""
    own = getattr(system, "alphabet", None)
    inputs = machine.alphabet if alphabet is None else Alphabet(alphabet)
    for whose, offered in (("model", machine.alphabet), ("system", own)):
        known = inputs if offered is None else Alphabet(offered)
        for symbol in inputs:
            if symbol not in known:
                raise UsageError(f"the {whose} has no input {symbol!r}")
    given = own if alphabet is None else alphabet
    text = isinstance(given, str) or (given is None and is_characters(inputs))
    return "".join(inputs) if text else inputs


def untested_inputs(model: Model, system: object, tested: Alphabet) -> list[str]:
    """A note for the evidence, if the model or the system has inputs beyond those `tested`."""
    offered = Alphabet([*model.alphabet, *(getattr(system, "alphabet", None) or ())])
    untested = ", ".join(show(symbol) for symbol in offered if symbol not in tested)
    return [f"These inputs were not tested: {untested}."] if untested else []


def observed(gateway: Gateway, word: Codes, *, each_step: bool) -> list[Symbol]:
    """The system's output at each step of `word`, or only at its end."""
    tree, end = gateway.tree, gateway.ask(word)
    if not (each_step and word):
        return [tree.outputs.values[tree.label[end]]]
    nodes = [gateway.ask(word[:length]) for length in range(1, len(word) + 1)]
    return [tree.outputs.values[tree.label[node]] for node in nodes]


def answers_every_step(gateway: Gateway) -> bool:
    """Whether the system is a function that returns all of a word's outputs, not just the last."""
    if gateway.stepwise or not gateway.alphabet:
        return False
    word = tuple(islice(cycle(range(len(gateway.alphabet))), _PROBE))
    [long] = gateway.sample(word)
    sized = isinstance(long, tuple | str) and len(long) == _PROBE
    return sized and gateway.sample(word[:3]) == [long[:3]]


def giving_traces(system: object) -> Source:
    """A function for which `answers_every_step` holds."""
    return replace(Source.of(system), shape="traces")


def replayed(gateway: Gateway, violation: Violation) -> tuple[Violation, Codes | None]:
    """Try a violation on the system. If it is not confirmed, also give the word that deviates."""
    steps, loop = violation.trace.steps, violation.trace.loop
    turns = loop and max(_LEAST_TURNS, math.ceil(_LOOPED_STEPS / loop))
    steps += steps[-loop:] * (turns - 1)
    word = gateway.alphabet.encode(symbol for step in steps for symbol in step.inputs)
    if gateway.stepwise:
        gateway.ask(word)  # One query answers every step.
    for length, step in enumerate(steps, 1):
        [output] = observed(gateway, word[:length], each_step=False)
        if identity(step.outputs[0]) != identity(output):
            return replace(violation, confirmed=False), word[:length]
    return replace(violation, confirmed=True, turns=turns), None


class Replay:
    """Symbols are encoded as in a model file."""

    def __init__(
        self,
        system: object,
        alphabet: str | Sequence[Json],
        outputs_on: Literal["states", "transitions"],
    ) -> None:
        inputs = alphabet if isinstance(alphabet, str) else list(map(decode_symbol, alphabet))
        self._stack = ExitStack()
        self._gateway = self._stack.enter_context(
            open_gateway(system, inputs, outputs_on=outputs_on)
        )
        if self._gateway.labels_edges and answers_every_step(self._gateway):
            self._gateway = self._stack.enter_context(open_gateway(giving_traces(system), inputs))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def verify(self, inputs: Sequence[Json], outputs: Sequence[Json]) -> None:
        """Fail as a test does unless the system gives `outputs`: one a step, or just the last."""
        __tracebackhide__ = True
        word, gateway = tuple(map(decode_symbol, inputs)), self._gateway
        live = observed(gateway, gateway.alphabet.encode(word), each_step=len(outputs) > 1)
        trace = Trace.of(word, {"model": list(map(decode_symbol, outputs)), "system": live})
        for index, step in enumerate(trace.steps):
            if step.differs:
                shown = Trace(trace.sides, trace.steps[: index + 1])
                raise AssertionError(f"the system differs from the model:\n{shown}")
