"""A time limit on the steps of a system that runs in the caller's own thread.

Steps pay nothing for it. Another thread looks at the counters now and then, and if they stand
still while the system is busy, it throws `Hung` into the step. In the main thread of a POSIX
process a signal does that, which also ends a blocking call. Anywhere else the exception arrives
only when the step next runs Python code.
"""

import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from querist.queries.budget import Meter
from querist.queries.workers.player import Hung, Player

_GRACE = 1.0  # Seconds for which a step may overrun the end of the whole run.


class Stall:
    """Times a count that stands still. It adds up looks, so a suspended process is not hung."""

    def __init__(self, limit: float) -> None:
        self.interval = min(limit / 4, 0.25)
        self.seconds = 0.0
        self.count: int | None = None

    def look(self, count: int | None) -> float:
        """Call once every `interval`, with None while there is nothing to wait for."""
        still = count is not None and count == self.count
        self.count, self.seconds = count, self.seconds + self.interval if still else 0.0
        return self.seconds


@contextmanager
def watchdog(player: Player, meter: Meter) -> Iterator[None]:
    if player.limit == math.inf and not meter.timed:
        yield
        return
    caller, stall = threading.get_ident(), Stall(player.limit)
    finished, alarm = threading.Event(), threading.Event()

    def progress() -> int | None:
        return meter.total + player.ticks if player.busy else None

    def on_signal(*_: object) -> None:
        if alarm.is_set():
            alarm.clear()
            if progress() == stall.count is not None:
                raise Hung

    def watch() -> None:
        while not finished.wait(stall.interval):
            seconds = stall.look(progress())
            if seconds >= player.limit or (seconds >= _GRACE and meter.expired):
                stall.seconds = 0.0
                if previous is None:
                    _throw(caller)
                else:
                    alarm.set()
                    signal.pthread_kill(caller, signal.SIGURG)

    # Hardly any program uses SIGURG, and one that arrives late is ignored by default.
    previous = None
    if hasattr(signal, "pthread_kill") and threading.current_thread() is threading.main_thread():
        previous = signal.signal(signal.SIGURG, on_signal) or signal.SIG_DFL
    thread = threading.Thread(target=watch, name="querist watchdog", daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        if previous is not None:
            signal.signal(signal.SIGURG, previous)


def _throw(thread: int) -> None:
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Hung))
