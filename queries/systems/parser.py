"""A function that refuses a word by raising an exception."""

from collections.abc import Callable
from typing import Any


class Parser:
    """Accepts a word unless `function` raises one of `rejects`. Any other exception is a fault."""

    def __init__(self, function: Callable[[Any], object], *rejects: type[Exception]) -> None:
        self._function, self._rejects = function, rejects or (ValueError,)
        self.alphabet = getattr(function, "alphabet", None)
        self.fingerprint = " ".join(
            f"{getattr(each, '__module__', '')}.{getattr(each, '__qualname__', '')}"
            for each in (function, *self._rejects)
        )

    def __call__(self, word: Any) -> bool:
        try:
            self._function(word)
        except self._rejects:
            return False
        return True
