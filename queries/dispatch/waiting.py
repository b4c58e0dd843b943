"""Waiting for a system that is down, and slowing down for one that limits its rate."""

import time
from collections import deque

from querist.queries.budget import Meter

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 30.0
_LEAST_PATIENCE, _MOST_PATIENCE = 15.0, 900.0
"""An outage may last as long as the run has so far, within these numbers of seconds."""
_OUTAGES, _WITHIN = 3, 3000  # So many outages within so many inputs suggest a rate limit.
_HALF_LIFE = 5000  # Inputs.
_SHORTEST_GAP, _LONGEST_GAP = 0.001, 2.0


class Backoff:
    """Ever longer pauses while a system is down."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._patience = min(max(meter.seconds, _LEAST_PATIENCE), _MOST_PATIENCE)
        self.waited = 0.0

    def pause(self, asked: float | None = None) -> bool:
        """Wait, or say False if the outage has lasted too long. The system may have `asked`."""
        if self.waited >= self._patience or (asked or 0) > _MOST_PATIENCE:
            return False
        seconds = max(asked or 0, min(max(self.waited, _FIRST_PAUSE), _LONGEST_PAUSE))
        self.waited += seconds
        time.sleep(min(seconds, self._meter.seconds_left))
        self._meter.check_time()
        return True


class Throttle:
    """Spreads the time that frequent outages take over the inputs between them.

    Waiting alone would never get a walk through that is longer than a rate limit allows.
    """

    def __init__(self, meter: Meter) -> None:
        self._meter, self._gap, self._since = meter, 0.0, 0
        self._outages: deque[tuple[int, float]] = deque(maxlen=_OUTAGES)

    @property
    def gap(self) -> float:
        """The seconds to leave between inputs. It shrinks again, in case the limit has gone."""
        gap: float = self._gap * 0.5 ** ((self._meter.symbols - self._since) / _HALF_LIFE)
        return gap if gap >= _SHORTEST_GAP else 0.0

    def note_outage(self, waited: float) -> None:
        now, outages = self._meter.symbols, self._outages
        outages.append((now, waited))
        if len(outages) == _OUTAGES and 0 < (inputs := now - outages[0][0]) <= _WITHIN:
            lost = sum(seconds for _, seconds in outages) - outages[0][1]
            self._gap, self._since = min(self.gap + lost / inputs, _LONGEST_GAP), now
            outages.clear()
