"""Searches that do not care what a graph's nodes stand for."""

from collections.abc import Iterable, Mapping, Sequence


def closure(
    starts: Iterable[int],
    successors: Sequence[Iterable[int]] | Mapping[int, Iterable[int]],
    avoiding: Iterable[int] = (),
) -> list[int]:
    """`starts` and every node that they lead to, in breadth-first order."""
    found = list(starts)
    seen = {*found, *avoiding}
    for node in found:
        for target in successors[node]:
            if target not in seen:
                seen.add(target)
                found.append(target)
    return found
