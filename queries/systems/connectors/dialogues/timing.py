"""How long a dialogue waits, and how it adapts when a reply turns out to be late."""

import threading
from collections.abc import Hashable
from typing import Any

from querist.queries.systems.connectors.dialogues.messages import DialogueSettings

MIN_QUIET, MAX_QUIET, MAX_TIMEOUT = 0.01, 2.0, 10.0
"""The range of corrected waits, in seconds. A longer setting may still grow fourfold."""
DATA_QUIET = 0.02
"""The `quiet` of a description with a connection to a captured port, unless it gives one."""
LISTEN_AGAIN, LISTEN_FIRST, LISTEN_FOR_MISSING = 0.03, 0.1, 0.5
"""The least seconds of listening after a step: that has been listened after before; that has not;
and that has not, and lacks a reply or a greeting that may yet come."""
MAX_LISTEN_FOR_LATENCY = 1.0
MIN_PAUSE = 0.0005
"""The least seconds between a message that nothing answered and the next."""
ROUTINE = 3
"""How often a greeting or a reset must go the same way before it is not waited out."""

_lock = threading.Lock()


class Timing:
    """One is shared by a connector and all the instances that it spawns."""

    def __init__(self, settings: DialogueSettings) -> None:
        messages = [message for _, message in settings.messages()]
        self.greeting = settings.greeting or settings.prompt is not None
        self.quiet = settings.quiet or DATA_QUIET * any(each.port for each in messages)
        self.timeout = settings.timeout
        self._max_quiet = max(MAX_QUIET, 4 * self.quiet)
        self._max_timeout = max(MAX_TIMEOUT, 4 * self.timeout)
        # Listening must end before the timers that inputs are there to show.
        timers = [each.wait or self.timeout for each in messages if each.wait or each.listen]
        self._max_listening = min(timers, default=float("inf")) / 4
        self.continued: set[Hashable] = set()
        """Each input and beginning of an output that, in a model under test, goes on."""
        self._latency = 0.0
        self._listened: set[Hashable] = set()
        self._routines: dict[Hashable, tuple[str | None, int]] | None = {}

    def saw_latency(self, seconds: float) -> None:
        """Follows the usual latency. One slow input, such as a bad password, barely moves it."""
        usual = self._latency or seconds
        self._latency = 0.9 * usual + 0.1 * min(seconds, 3 * usual)

    @property
    def pause(self) -> float:
        """The seconds that the system should need for a message that it does not answer."""
        return min(max(MIN_PAUSE, 2 * self._latency), self.quiet or self.timeout, MAX_QUIET)

    def listening(self, step: Hashable, missing: bool, timed_out: bool) -> float:
        """The seconds to listen after `step`, which may be `missing` a reply."""
        first = step not in self._listened
        self._listened.add(step)
        if first:
            usual = max(self.quiet, self.timeout * timed_out)
            seconds = max(LISTEN_FOR_MISSING if missing else LISTEN_FIRST, 3 * usual)
        else:
            seconds = max(
                LISTEN_AGAIN, self.quiet, min(3 * self.timeout * timed_out, LISTEN_FOR_MISSING)
            )
        seconds = max(seconds, min(4 * self._latency, MAX_LISTEN_FOR_LATENCY))
        return min(seconds, self._max_listening, self._max_timeout)

    def routine(self, key: Hashable) -> str | None:
        """The output that a greeting or a reset message has always had, if it is well known."""
        output, count = (self._routines or {}).get(key, (None, 0))
        return output if count >= ROUTINE else None

    def saw_routine(self, key: Hashable, output: str | None) -> None:
        if (routines := self._routines) is not None:
            usual, count = routines.get(key, (output, 0))
            routines[key] = (usual if usual == output else None), count + 1

    def lengthen_quiet(self, used: float, gap: float) -> bool:
        """Whether `quiet` now covers a `gap` that a wait of `used` seconds did not."""
        return self._lengthen("quiet", used, max(MIN_QUIET, 1.5 * gap), self._max_quiet)

    def lengthen_timeout(self, used: float, delay: float) -> bool:
        return self._lengthen("timeout", used, 1.5 * delay, self._max_timeout)

    def _lengthen(self, name: str, used: float, needed: float, limit: float) -> bool:
        with _lock:
            if self._routines and any(map(self.routine, list(self._routines))):
                self._routines = None  # One of them may have been what was not waited out.
            if used >= limit:
                return False
            current: Any = getattr(self, name)
            setattr(self, name, max(current, min(limit, _rounded_up(max(needed, 2 * used)))))
            return True


def _rounded_up(seconds: float) -> float:
    steps = (digit * 10**power / 1000 for power in range(10) for digit in (1, 2, 3, 5))
    return float(next(step for step in steps if step >= seconds - 1e-9))
