"""A function that refuses a word by raising an exception."""

import inspect
from collections.abc import Callable
from typing import Any

from querist.queries.systems.asynchronous import EventLoop


class Parser:
    """Accepts a word unless `function` raises one of `rejects`. Any other exception is a fault."""

    def __init__(self, function: Callable[[Any], object], *rejects: type[Exception]) -> None:
        self._function, self._rejects = function, rejects or (ValueError,)
        self._loop = EventLoop()
        self.alphabet = getattr(function, "alphabet", None)
        names = (
            getattr(each, "fingerprint", None)
            or f"{getattr(each, '__module__', '')}.{getattr(each, '__qualname__', '')}"
            for each in (function, *self._rejects)
        )
        self.fingerprint = " ".join(map(str, names))

    @property
    def spawn(self) -> Callable[[int], "Parser"]:
        """Only if the function has it."""
        spawn = self._function.spawn  # type: ignore[attr-defined]
        return lambda index: Parser(spawn(index), *self._rejects)

    def __call__(self, word: Any) -> bool:
        try:
            result = self._function(word)
            if inspect.isawaitable(result):
                self._loop.run(result)
        except self._rejects:
            return False
        return True

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loop": EventLoop()}

    def close(self) -> None:
        self._loop.close()
        getattr(self._function, "close", lambda: None)()
