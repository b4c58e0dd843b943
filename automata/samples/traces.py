"""Recorded sessions: the inputs that a system received, and the outputs that it gave."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from querist.automata.errors import UsageError
from querist.automata.symbols import UNKNOWN, Alphabet, Symbol, Word, identity, show, show_word


class Trace(NamedTuple):
    """One session, from the system's initial state."""

    case: str
    """What the log calls it."""
    inputs: Word
    outputs: Word
    """One for each input; `UNKNOWN` where none was recorded."""

    @property
    def steps(self) -> list[tuple[Symbol, Symbol]]:
        return list(zip(self.inputs, self.outputs))

    @property
    def has_outputs(self) -> bool:
        return self.outputs.count(UNKNOWN) < len(self.outputs)


def is_pair(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2


def of_lists(sessions: Iterable[Any]) -> list[Trace]:
    """Traces from lists of ``(input, output)`` steps, or of inputs alone. Cases count from 1."""
    listed = [_listed(session, number) for number, session in enumerate(sessions, 1)]
    plain = [session for session in listed if not isinstance(session, Trace)]
    paired = set(map(is_pair, chain.from_iterable(plain)))
    traces = []
    for number, session in enumerate(listed, 1):
        if isinstance(session, Trace):
            traces.append(session)
        elif True not in paired:
            traces.append(Trace(str(number), tuple(session), (UNKNOWN,) * len(session)))
        elif all(map(is_pair, session)):
            inputs, outputs = (tuple([step[at] for step in session]) for at in (0, 1))
            traces.append(Trace(str(number), inputs, outputs))
        else:
            odd = next(step for step in session if not is_pair(step))
            raise UsageError(f"session {number}: {odd!r:.60} is not a step (input, output)")
        try:
            hash(traces[-1])
        except TypeError as error:
            raise UsageError(f"session {number}: symbols must be hashable: {error}") from None
    return traces


def _listed(session: Any, number: int) -> Sequence[Any]:
    if isinstance(session, dict) or not isinstance(session, Iterable):
        raise UsageError(f"session {number} is not a list of steps: {session!r:.60}")
    return session if isinstance(session, tuple | list) else list(session)


def describe_conflict(traces: Iterable[Trace]) -> str | None:
    """Two sessions that give different outputs for the same inputs, if there are any."""
    codes: dict[Hashable, int] = {}
    keyed = [
        ([codes.setdefault(key, len(codes)) for key in map(identity, trace.inputs)], trace)
        for trace in traces
        if trace.has_outputs
    ]
    keyed.sort(key=itemgetter(0))  # Sessions with a common start become neighbours.
    before: list[int] = []
    known: list[tuple[Symbol, str]] = []  # An output and its case, for each step of `before`.
    for word, trace in keyed:
        shared = next((n for n, (a, b) in enumerate(zip(before, word)) if a != b), len(before))
        for step, (output, (other, case)) in enumerate(zip(trace.outputs, known[:shared])):
            if other is UNKNOWN:
                known[step] = output, trace.case
            elif output is not UNKNOWN and identity(output) != identity(other):
                return (
                    f"{show_word(trace.inputs[: step + 1]):.200} gives {show(other):.60} in "
                    f"session {case:.40} but {show(output):.60} in session {trace.case:.40}"
                )
        before, known[shared:] = word, zip(trace.outputs[shared:], repeat(trace.case))
    return None


def respelled(
    traces: Iterable[Trace], inputs: Iterable[Symbol], outputs: Iterable[Symbol] = ()
) -> list[Trace]:
    """Replace each symbol that only prints like a given one, as a file's ``"200"`` does 200."""
    as_input, as_output = _speller(Alphabet(inputs)), _speller(Alphabet(outputs))
    return [
        Trace(trace.case, tuple(map(as_input, trace.inputs)), tuple(map(as_output, trace.outputs)))
        for trace in traces
    ]


def _speller(known: Alphabet) -> Callable[[Symbol], Symbol]:
    shown = {show(symbol): symbol for symbol in known if symbol is not UNKNOWN}

    def spell(symbol: Symbol) -> Symbol:
        return symbol if symbol is UNKNOWN or symbol in known else shown.get(show(symbol), symbol)

    return spell
