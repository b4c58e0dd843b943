"""Confidence intervals, all at 95%."""

import math
from collections.abc import Sequence
from statistics import NormalDist, variance


def margin(groups: Sequence[Sequence[float]]) -> float | None:
    """Half the width of the interval for the mean of the groups' means.

    The groups are fixed and only their members are drawn, so the spread between groups does not
    count. The degrees of freedom are Welch and Satterthwaite's.
    """
    if min(map(len, groups)) < 2:
        return None
    from scipy.special import stdtrit

    parts = [variance(group) / len(group) for group in groups]
    if not any(parts):
        return 0.0
    freedom = sum(parts) ** 2 / sum(p**2 / (len(group) - 1) for p, group in zip(parts, groups))
    return float(stdtrit(freedom, 0.975)) * math.sqrt(sum(parts)) / len(groups)


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Wilson's interval for a share."""
    z = NormalDist().inv_cdf(0.975)
    centre = successes + z * z / 2
    half = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    return max(0.0, (centre - half) / (trials + z * z)), min(
        1.0, (centre + half) / (trials + z * z)
    )
