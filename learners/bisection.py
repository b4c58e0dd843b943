"""The binary search with which learners find the step of a counterexample that is to blame."""

from collections.abc import Callable


def last_holding(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """An index at which `holds` does and at the next does not. It holds at `low`, not at `high`."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
