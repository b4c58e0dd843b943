"""Preconditions and pacing: whether an input is sent, and when."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from querist.automata.errors import UsageError
from querist.queries.systems.connectors.control_settings import ControlSettings
from querist.queries.systems.connectors.pacing import RateLimit
from querist.queries.systems.connectors.variables import Variables
from querist.queries.systems.skipping import SKIPPED


class _Switch(NamedTuple):
    """A step whose output matches `outputs` allows or forbids the input `target`."""

    outputs: str
    target: str
    allows: bool


class Control:
    """Follows the steps since the last reset, and holds back inputs that may not be sent."""

    def __init__(
        self, settings: ControlSettings, variables: Variables, inputs: Collection[str]
    ) -> None:
        self._preconditions, self._variables = settings.preconditions, variables
        rate = settings.rate_limit
        self._limit = RateLimit(rate, settings.identity) if rate else None
        self._switches: dict[str, list[_Switch]] = {}
        for target, condition in self._preconditions.items():
            key = f"preconditions.{target}"
            if target not in inputs:
                raise UsageError(f"{key}: there is no such input")
            for name in (*condition.needs, *condition.room):
                if name not in variables.bounds:
                    raise UsageError(f"{key}: nothing captures {name}")
            # A step that both allows and forbids, forbids.
            for allows, steps in ((True, condition.after), (False, condition.until)):
                for step in steps:
                    name, outputs = _parse_step(step, inputs, key)
                    self._switches.setdefault(name, []).append(_Switch(outputs, target, allows))
        self._allowed: dict[str, bool] = {}
        self._sent: Counter[str] = Counter()

    def reset(self) -> None:
        """Forget the steps and the captured values, and draw a new ``{{fresh}}``."""
        self._variables.reset()
        self._allowed.clear()
        self._sent.clear()

    def step(self, symbol: str, send: Callable[[], str]) -> str:
        """The output of `send`, which is called only if the input's precondition holds."""
        self._variables.drop_popped()
        if not self._holds(symbol):
            return SKIPPED
        output = send()
        self._sent[symbol] += 1
        for switch in self._switches.get(symbol, ()):
            if output == switch.outputs or fnmatchcase(output, switch.outputs):
                self._allowed[switch.target] = switch.allows
        return output

    def permitted(self, word: Iterable[str]) -> list[str]:
        """The inputs of `word` that may be sent, for a system that takes a whole word at once."""
        return [symbol for symbol in word if self.step(symbol, str) != SKIPPED]

    def pace(self) -> None:
        """Wait until `rate_limit` allows another message."""
        if self._limit is not None:
            self._limit.wait()

    def close(self) -> None:
        if self._limit is not None:
            self._limit.close()

    def _holds(self, symbol: str) -> bool:
        condition, variables = self._preconditions.get(symbol), self._variables
        if condition is None:
            return True
        initially = not condition.after if condition.initially is None else condition.initially
        return (
            self._allowed.get(symbol, initially)
            and (condition.at_most is None or self._sent[symbol] < condition.at_most)
            and all(variables.captured.get(name) for name in condition.needs)
            and all(
                len(variables.captured.get(name, ())) < variables.bounds[name]
                for name in condition.room
            )
        )


def _parse_step(step: str, inputs: Collection[str], key: str) -> tuple[str, str]:
    """An input, whose name may itself hold a slash, and a pattern for its outputs."""
    if step in inputs:
        return step, "*"
    names = [name for name in inputs if step.startswith(f"{name}/")]
    if not names:
        raise UsageError(f"{key}: {step!r} is neither an input nor input/output")
    name = max(names, key=len)
    return name, step[len(name) + 1 :]
