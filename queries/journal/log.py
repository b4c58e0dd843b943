"""A run's replies, cost and latest model as entries of a journal, and back."""

import json
import logging
import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

from querist.automata.errors import FormatError, LimitError, QueristError
from querist.automata.formats import envelope
from querist.automata.formats.codec import StandIn
from querist.automata.model import Model
from querist.automata.symbols import UNKNOWN, Symbol, identity
from querist.queries.budget import Cost, Meter
from querist.queries.errors import JournalError
from querist.queries.journal.store import START, Journal, as_json
from querist.queries.outputs import frozen

_ORACLE = -1  # What an answer of an oracle other than the system follows.

_log = logging.getLogger("querist")


class Exchange(NamedTuple):
    """Inputs, and the outputs that they gave."""

    inputs: Any
    outputs: Sequence[Symbol]
    """One for each input, after that of the reset if it gives one. A function gives just one."""
    follows: int = START
    """The `number` of the exchange that this one goes on from, or 0 after a reset."""
    number: int = 0


class ReplyLog:
    def __init__(self, journal: Journal, meter: Meter, stepwise: bool) -> None:
        self.journal, self._meter, self._stepwise = journal, meter, stepwise
        self._lock = threading.RLock()
        self._texts: dict[Hashable, str] = {}
        self._warned = self._restored = False
        self.earlier_cost = self._cost_so_far()
        """What the run's earlier legs spent."""

    def exchanges(self) -> Iterator[Exchange]:
        """Every reply so far, repeats included, each after the one that it follows."""
        whole = {START}
        for number, follows, question, answer in self.journal.entries():
            outputs = answer if self._stepwise else (answer,)
            if not (isinstance(outputs, tuple | str) and isinstance(question, tuple | str)):
                raise JournalError(f"entry {number} of the journal {self.journal.path} is damaged")
            if follows in whole and _is_genuine(outputs):
                whole.add(number)
                yield Exchange(question, outputs, follows, number)

    def write(self, inputs: Any, outputs: Sequence[Symbol], follows: int = START) -> int | None:
        """Record an `Exchange`, in any thread, and give its number if it could be stored."""
        try:
            question = json.dumps(inputs) if isinstance(inputs, str) else self._array(inputs)
            answer = self._array(outputs) if self._stepwise else self._text(frozen(outputs[0]))
        except TypeError:  # Unhashable, as the gateway is about to say.
            return None
        except (FormatError, LimitError) as error:
            if not self._warned:
                _log.warning("a resumed run will ask for some answers again: %s", error)
            self._warned = True
            return None
        with self._lock:
            return self.journal.append(question, answer, follows)

    def withdraw(self, number: int | None) -> None:
        if number is not None:
            with self._lock:
                self.journal.withdraw(number)

    def replace(self, exchanges: Iterable[tuple[Any, Sequence[Symbol]]]) -> None:
        """Let these stand in place of all replies so far, which stay in the file."""
        with self._lock, self.journal.together():
            self.journal.update(first=self.journal.newest() + 1, model=None)
            for inputs, outputs in exchanges:
                self.write(inputs, outputs)
            self._write_cost()

    # Other oracles

    def oracle_answer(self, question: Symbol) -> Symbol:
        return self._oracle_answers.get(identity(question), UNKNOWN)

    def write_oracle_answer(self, question: Symbol, answer: Symbol) -> None:
        with self._lock, suppress(FormatError, LimitError):
            self.journal.append(as_json(question), as_json(answer), _ORACLE)

    @cached_property
    def _oracle_answers(self) -> dict[Hashable, Symbol]:
        entries = (entry for entry in self.journal.entries() if entry.follows == _ORACLE)
        return {identity(e.question): e.answer for e in entries if _is_genuine(e.answer)}

    # The run

    @cached_property
    def earlier_model(self) -> Model | None:
        """The best model of the run's earlier legs."""
        with suppress(QueristError):
            return envelope.loads(self.journal.run.model or "")
        return None

    def write_model(self, model: Model) -> None:
        with self._lock, suppress(QueristError):
            text = envelope.dumps(model).encode(errors="backslashreplace").decode()
            self.journal.update(model=text)

    def restore(self) -> None:
        """Leave the journal as this leg found it."""
        with self._lock:
            self.journal.restore()
        self._restored = True

    def close(self) -> None:
        if not self._restored:
            with suppress(JournalError):
                self._write_cost()

    def _write_cost(self) -> None:
        cost = asdict(self.earlier_cost + self._meter.cost()) | {"entry": self.journal.newest()}
        self.journal.update(cost=json.dumps(cost))

    def _cost_so_far(self) -> Cost:
        """A leg that was killed wrote no cost, so the walks in its entries are counted."""
        try:
            fields = json.loads(self.journal.run.cost or "{}")
            lengths, followed = dict[int, int](), set[int]()
            for number, follows, question, _ in self.journal.entries(after=fields.pop("entry", 0)):
                lengths[number] = lengths.get(follows, 0) + (follows >= START and len(question))
                followed.add(follows)
            walks = [length for number, length in lengths.items() if number not in followed]
            return Cost(**fields) + Cost(len(walks), sum(walks))
        except (ValueError, TypeError, AttributeError) as error:
            raise JournalError(f"the journal {self.journal.path} is damaged: {error}") from None

    def _array(self, symbols: Iterable[Symbol]) -> str:
        texts = self._texts
        parts = [(type(s) is str and texts.get(s)) or self._text(s) for s in symbols]
        return f"[{','.join(parts)}]"

    def _text(self, symbol: Symbol) -> str:
        key = symbol if type(symbol) is str else identity(symbol)
        return self._texts.get(key) or self._texts.setdefault(key, as_json(symbol))


def _is_genuine(value: Symbol) -> bool:
    """A stand-in for a value of a class that is not imported would never equal a live answer."""
    if isinstance(value, StandIn):
        return False
    return not isinstance(value, tuple | frozenset) or all(map(_is_genuine, value))
