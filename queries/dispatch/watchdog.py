"""A time limit on the calls of an instance that runs in the caller's own thread.

Calls pay nothing for it. The instance's progress is looked at now and then, and if it stands still
`Hung` is thrown into the call. In the main thread of a POSIX process signals do that: one from a
watching thread, which also ends a blocking call, and one from a timer of processor time, for code
such as `re` that lets no other thread run. Anywhere else the exception arrives only when the call
next runs Python code.
"""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from querist.queries.budget import Meter
from querist.queries.dispatch.instance import Hung, Instance

GRACE = 1.0  # Seconds for which a step may overrun the end of the whole run.


class Stall:
    """Times a value that stands still. It adds up looks, so a suspended process is not hung."""

    def __init__(self, limit: float) -> None:
        self.interval = min(limit / 4, 0.25)
        self.seconds = 0.0
        self.value: object = None

    def look(self, value: object) -> float:
        """Call once every `interval`, with None while there is nothing to wait for."""
        still = value is not None and value == self.value
        self.value, self.seconds = value, self.seconds + self.interval if still else 0.0
        return self.seconds


@contextmanager
def watchdog(instance: Instance, meter: Meter) -> Iterator[None]:
    if instance.limit == math.inf and not meter.timed:
        yield
        return
    caller, finished, alarm = threading.get_ident(), threading.Event(), threading.Event()
    waiting, computing = Stall(instance.limit), Stall(instance.limit)
    looked = [time.monotonic()]
    signals = hasattr(signal, "setitimer") and caller == threading.main_thread().ident

    def overdue(stall: Stall) -> bool:
        seconds = stall.look(instance.progress())
        if seconds < instance.limit and not (seconds >= GRACE and meter.expired):
            return False
        waiting.seconds = computing.seconds = 0.0
        return True

    def on_alarm(*_: object) -> None:
        if alarm.is_set():
            alarm.clear()
            if instance.progress() == waiting.value is not None:
                raise Hung

    def on_timer(*_: object) -> None:
        # Many threads may use processor time together, and faster than the clock runs.
        if time.monotonic() >= looked[0] + 0.9 * computing.interval:
            looked[0] = time.monotonic()
            if overdue(computing):
                raise Hung

    def watch() -> None:
        while not finished.wait(waiting.interval):
            if not overdue(waiting):
                continue
            if signals:
                alarm.set()
                signal.pthread_kill(caller, signal.SIGURG)
            else:
                _throw(caller)

    with ExitStack() as stack:
        if signals:  # Hardly any program uses these two, and one that comes late does no harm.
            for number, handler in ((signal.SIGURG, on_alarm), (signal.SIGVTALRM, on_timer)):
                previous = signal.signal(number, handler) or signal.SIG_DFL
                harmless = number == signal.SIGURG or previous != signal.SIG_DFL
                stack.callback(signal.signal, number, previous if harmless else signal.SIG_IGN)
            timer = signal.setitimer(signal.ITIMER_VIRTUAL, computing.interval, computing.interval)
            stack.callback(signal.setitimer, signal.ITIMER_VIRTUAL, *timer)
        thread = threading.Thread(target=watch, name="querist watchdog", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(finished.set)
        yield


def _throw(thread: int) -> None:
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Hung))
