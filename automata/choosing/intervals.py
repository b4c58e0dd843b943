"""What a count says about a probability."""

from querist.automata.errors import UsageError


def interval(hits: int, samples: int, confidence: float = 0.95) -> tuple[float, float]:
    """The exact (Clopper-Pearson) confidence interval of a probability."""
    from scipy.special import betaincinv

    tail = _risk(confidence) / 2
    low = betaincinv(hits, samples - hits + 1, tail) if hits else 0.0
    high = betaincinv(hits + 1, samples - hits, 1 - tail) if hits < samples else 1.0
    return float(low), float(high)


def unseen_bound(samples: int, confidence: float = 0.95) -> float:
    """An outcome likelier than this shows up in so many samples, with that confidence."""
    return float(1 - _risk(confidence) ** (1 / samples)) if samples else 1.0


def _risk(confidence: float) -> float:
    if not isinstance(confidence, float) or not 0 < confidence < 1:
        raise UsageError(f"a confidence lies between 0 and 1, such as 0.95; not {confidence!r:.40}")
    return 1 - confidence
