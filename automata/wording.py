"""Counts in sentences."""


def counted(count: int, noun: str) -> str:
    """``1 state``, ``2 states``, ``1,000 queries``."""
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"
