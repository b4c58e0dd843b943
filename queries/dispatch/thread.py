"""An instance of a system in a thread of its own.

The instance is made, used and closed in that thread, as objects such as SQLite connections demand.
Whoever waits for it keeps the time, and can leave a hung step behind.
"""

import queue
import threading
from collections.abc import Callable
from dataclasses import replace

from querist.automata.errors import QueristError
from querist.queries.budget import Stop, StopReason
from querist.queries.dispatch.instance import Instance
from querist.queries.dispatch.jobs import Job, Reply
from querist.queries.dispatch.watchdog import GRACE, Stall
from querist.queries.errors import SystemFault
from querist.queries.systems.source import DEFAULT_STEP_TIMEOUT, Source


class InstanceThread:
    def __init__(self, source: Source, index: int, limit: float, halted: threading.Event) -> None:
        self.index = index
        self._source, self._halted = source, halted
        self._instance = Instance(source.shape, limit, self._check)
        self._failure: QueristError | None = None
        self._stuck = False
        self._tasks: queue.SimpleQueue[tuple[Callable[[], object], threading.Event] | None]
        self._tasks = queue.SimpleQueue()
        threading.Thread(target=self._serve, name=f"querist worker {index}", daemon=True).start()
        self._opened = self._give(self._open)

    def ready(self) -> None:
        """Wait until the instance exists."""
        if not self._wait(self._opened):
            raise SystemFault.hung(self._instance.limit, ())
        if self._failure is not None:
            raise self._failure

    def run(self, job: Job) -> Reply:
        reply = Reply(job)
        try:
            self.ready()
        except QueristError as error:
            return Reply(job, failure=error)
        if self._wait(self._give(lambda: self._instance.run(reply))):
            return reply
        word = tuple(self._instance.word() if self._source.shape == "steps" else job.inputs)
        self._failure = SystemFault.hung(self._instance.limit, word)
        symbols = reply.symbols or min(len(reply.outputs) + reply.was_reset, len(job.inputs))
        return replace(reply, outputs=reply.outputs.copy(), symbols=symbols, failure=self._failure)

    def close(self) -> None:
        seconds = min(self._instance.limit, DEFAULT_STEP_TIMEOUT)
        if self._stuck:  # Its own thread will never get to it, and closing may be what frees it.
            closer = threading.Thread(target=self._close, daemon=True)
            closer.start()
            closer.join(seconds)
        else:
            self._give(self._close).wait(seconds)
        self._tasks.put(None)

    def _open(self) -> None:
        try:
            self._instance.open(lambda: self._source.spawn(self.index))
        except QueristError as error:
            self._failure = error

    def _close(self) -> None:
        if self._instance.system is not self._source.system:  # What all workers share outlives one.
            self._instance.close()

    def _check(self) -> None:
        if self._halted.is_set() or self._stuck:
            raise Stop(StopReason.INTERRUPTED, "interrupted")

    def _give(self, task: Callable[[], object]) -> threading.Event:
        done = threading.Event()
        self._tasks.put((task, done))
        return done

    def _serve(self) -> None:
        for task, done in iter(self._tasks.get, None):
            try:
                task()
            finally:
                done.set()

    def _wait(self, done: threading.Event) -> bool:
        stall = Stall(self._instance.limit)
        while not done.wait(stall.interval):
            limit = GRACE if self._halted.is_set() else self._instance.limit
            if stall.look(self._instance.progress()) >= limit:
                self._stuck = True
                return False
        return True
