"""Choosing some of a source's requests by tag or path."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import Protocol, TypeVar

from querist.automata.errors import UsageError
from querist.drafting.draft import printable

MAX_INPUTS = 40
"""More than these are taken only on request: the cost of learning grows faster than they do."""


class Labelled(Protocol):
    @property
    def path(self) -> str: ...

    @property
    def tags(self) -> Sequence[str]: ...


T = TypeVar("T", bound=Labelled)


@dataclass(frozen=True)
class Selection:
    tags: Sequence[str] = ()
    paths: Sequence[str] = ()

    def apply(self, requests: Sequence[T]) -> list[T]:
        """The requests with one of the tags, and those at or below one of the paths."""
        if not requests:
            raise UsageError("there is no request to make an input of")
        if not self.tags and not self.paths:
            if len(requests) > MAX_INPUTS:
                raise UsageError(
                    f"{len(requests)} inputs would be slow to learn. Choose some with "
                    f"{_choices(requests)}; or take all with --path /"
                )
            return list(requests)
        chosen: set[int] = set()
        for option, values, fits in (("--tag", self.tags, _tagged), ("--path", self.paths, _below)):
            for value in values:
                found = {place for place, each in enumerate(requests) if fits(each, value)}
                if not found:
                    raise UsageError(f"{option} {value} fits nothing; try {_choices(requests)}")
                chosen |= found
        return [requests[place] for place in sorted(chosen)]


def _tagged(request: Labelled, tag: str) -> bool:
    return tag.casefold() in map(str.casefold, request.tags)


def _below(request: Labelled, path: str) -> bool:
    return fnmatchcase(f"{request.path}/", f"/{path.strip('/')}/*".replace("//", "/"))


def _choices(requests: Sequence[Labelled]) -> str:
    parts = [each.path.split("/") for each in requests]
    depth = 1 + len(list(takewhile(lambda column: len(set(column)) == 1, zip(*parts))))
    counts = {
        "--tag": Counter(tag for each in requests for tag in each.tags),
        "--path": Counter("/".join(each[:depth]) for each in parts),
    }
    return printable(
        " or ".join(
            f"{option} " + ", ".join(f"{name} ({count})" for name, count in found.most_common(12))
            for option, found in counts.items()
            if found
        )
    )
