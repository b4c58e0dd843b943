"""Counts in sentences, and summaries as headed lines."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    """``1 state``, ``2 states``, ``1,000 queries``."""
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def abridged(names: Sequence[str], most: int = 4, separator: str = ", ") -> str:
    """The first few of a list, and how many more there are."""
    return separator.join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def headed(heading: str, texts: Iterable[str]) -> list[tuple[str, str]]:
    """Lines of a summary that share a heading, which only the first shows."""
    return [("" if index else heading, text) for index, text in enumerate(texts)]


def laid_out(lines: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{heading:<10}{text}" for heading, text in lines]
