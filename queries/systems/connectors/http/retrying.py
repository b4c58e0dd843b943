"""What to do about a 429 or 503 that says when to come back."""

import re
import time
from email.utils import parsedate_to_datetime

from querist.queries.errors import SystemFault, Unavailable
from querist.queries.systems.connectors.http.settings import Request
from querist.queries.systems.connectors.http.wire import Response

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "TRACE"})
DEFAULT_MAX_WAIT = 60.0
"""Rate limits are commonly counted by the minute."""
_SHORTEST_WAIT = 0.1
"""``Retry-After: 0`` is often a fraction of a second, rounded down."""
_LOCK_OUT_REFUSALS = 8
"""A limit on all requests hits one of two alone so often in under 1% of runs."""
_LEARN_IT = "If this is a lock-out that belongs in the model, add locked = '^429' under [outputs]"


def retry_after(response: Response) -> float | None:
    """The seconds to stay away, if the reply is a refusal that names them (RFC 9110, 10.2.3)."""
    value = response.header("retry-after") if response.status in (429, 503) else None
    if value is None:
        return None
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return max(float(value), _SHORTEST_WAIT)
    then, now = _timestamp(value), _timestamp(response.header("date"))  # Both by its own clock.
    return None if then is None else max(then - (now or time.time()), _SHORTEST_WAIT)


def _timestamp(date: str | None) -> float | None:
    try:
        return parsedate_to_datetime(date or "").timestamp()
    except (ValueError, OverflowError):
        return None


class Refusals:
    """Waits out refusals. Waiting would hide a lock-out, so the sign of one stops the run."""

    def __init__(self, max_wait: float | None, several_requests: bool) -> None:
        self._max_wait = DEFAULT_MAX_WAIT if max_wait is None else max_wait
        self._may_be_lock_out = max_wait is None and several_requests
        self._refused: list[str] = []
        self._admitted: set[str] = set()

    def reset(self) -> None:
        self._admitted.clear()

    def admit(self, request: Request) -> None:
        self._admitted.add(request.send)

    def wait(self, request: Request, status: int, seconds: float, waited: float) -> None:
        """Return when `request` may be sent again, or raise. It has been held for `waited`."""
        what = f"{request.send} gave {status} with Retry-After: {seconds:g}"
        if status == 503:
            # A gateway may say this after the application has acted, so the word starts again.
            if request.method not in SAFE_METHODS or waited + seconds > self._max_wait:
                raise Unavailable(what, seconds)
        elif waited + seconds > self._max_wait:
            raise SystemFault(
                f"{what}, which passes `max_wait` of {self._max_wait:g} s. {_LEARN_IT}; "
                "else set `rate_limit`, or raise `max_wait`"
            )
        elif not waited and self._looks_like_lock_out(request):
            raise SystemFault(
                f"{what}; only that request is ever refused, and only when it is repeated. "
                f"{_LEARN_IT}; else set `max_wait` to go on waiting"
            )
        time.sleep(seconds)

    def _looks_like_lock_out(self, request: Request) -> bool:
        if request.send not in self._admitted or self._refused[-1:] not in ([], [request.send]):
            self._may_be_lock_out = False
        if self._may_be_lock_out:
            self._refused.append(request.send)
        return self._may_be_lock_out and len(self._refused) >= _LOCK_OUT_REFUSALS
