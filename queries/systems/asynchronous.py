"""Systems written with ``async def``."""

import inspect
import threading
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")


class EventLoop:
    """An event loop in a thread of its own, started on first use.

    It keeps running between steps, as a system's background tasks expect, and does not disturb
    a loop that the caller is running, as a notebook is.
    """

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None

    def run(self, awaitable: Awaitable[T]) -> T:
        """Wait for the result. If the wait is interrupted, the awaitable is cancelled."""
        import asyncio

        async def outcome() -> tuple[Any, SystemExit | None]:
            try:
                return await awaitable, None
            except SystemExit as request:  # It would stop the loop.
                return None, request

        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            threading.Thread(target=_serve, args=[self._loop], daemon=True).start()
        future = asyncio.run_coroutine_threadsafe(outcome(), self._loop)
        try:
            result: T
            result, request = future.result()
        finally:
            future.cancel()
        if request is not None:
            raise request
        return result

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function inside the loop, and await its result if that is awaitable."""

        async def called() -> Any:
            result = function(*arguments)
            return await result if inspect.isawaitable(result) else result

        return self.run(called())

    def close(self) -> None:
        """Cancel the tasks that are left, and end the thread."""
        loop, self._loop = self._loop, None
        if loop is not None:
            loop.call_soon_threadsafe(loop.stop)


class Awaited:
    """A system or a function that has ``async def``, called inside an event loop of its own."""

    def __init__(self, system: Any, stepwise: bool) -> None:
        self._loop = EventLoop()
        self._system = self._loop.call(system) if stepwise and isinstance(system, type) else system

    def __call__(self, *arguments: Any) -> Any:
        return self._loop.call(self._system, *arguments)

    def reset(self) -> Any:
        return self._loop.call(self._system.reset)

    def step(self, symbol: Any) -> Any:
        return self._loop.call(self._system.step, symbol)

    def close(self) -> None:
        try:
            self._loop.call(getattr(self._system, "close", lambda: None))
        finally:
            self._loop.close()


def is_asynchronous(system: object) -> bool:
    methods = (getattr(system, name, None) for name in ("__call__", "reset", "step", "close"))
    return any(map(inspect.iscoroutinefunction, (system, *methods)))


def _serve(loop: "asyncio.AbstractEventLoop") -> None:
    import asyncio

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
