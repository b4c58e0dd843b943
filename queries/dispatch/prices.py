"""What a reset and each input cost, in ordinary inputs.

Timings differ from run to run, and the queries of a run should not. So a price leaves 1 only on
clear evidence, and is a power of four.
"""

import math
from collections import deque
from collections.abc import Hashable
from statistics import median

from querist.automata.symbols import Symbol, identity
from querist.queries.dispatch.jobs import Reply

_SLOW_RESET, _SLOW_STEP = 0.01, 0.2  # Seconds. Less may be the doing of a busy machine.
_RESETS = 9  # The price of a reset is settled after so many.
_SHORTEST_STEP = 1e-4
_MOST = 4**5


class Stopwatch:
    def __init__(self, reset_cost: float | None) -> None:
        self.reset = 1.0 if reset_cost is None else float(reset_cost)
        self.version = 0
        """Changes whenever a price does."""
        self._resets: list[float] | None = [] if reset_cost is None else None
        self._steps: deque[float] = deque(maxlen=200)
        self._slow: dict[Hashable, list[float]] = {}
        self._inputs: dict[Hashable, float] = {}

    def price(self, symbol: Symbol) -> float:
        """What an input costs where it is slow."""
        return self._inputs.get(identity(symbol), 1.0)

    def note(self, reply: Reply) -> None:
        steps = (reply.seconds or [])[reply.was_reset :]
        self._steps += steps
        if reply.was_reset and reply.seconds and self._resets is not None:
            self._resets.append(reply.seconds[0])
            if len(self._resets) >= _RESETS and self._steps:
                if min(self._resets[1:]) >= _SLOW_RESET:  # The first may have had less to do.
                    self.reset = self._in_inputs(median(self._resets))
                    self.version += 1
                self._resets = None
        for symbol, seconds in zip(reply.job.inputs, steps):
            if seconds >= _SLOW_STEP and identity(symbol) not in self._inputs:
                times = self._slow.setdefault(identity(symbol), [])
                times.append(seconds)
                if len(times) >= 2 and (price := self._in_inputs(median(times[-3:]))) > 4:
                    self._inputs[identity(symbol)] = price
                    self.version += 1

    def _in_inputs(self, seconds: float) -> float:
        ratio = seconds / max(median(self._steps), _SHORTEST_STEP)
        return float(min(4 ** round(math.log(max(ratio, 1), 4)), _MOST))
