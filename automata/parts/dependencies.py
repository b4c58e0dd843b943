"""Which inputs are known to affect which outputs, and the parts that this leaves possible."""

from collections.abc import Container, Iterable
from itertools import product
from typing import TypeAlias

from querist.automata.symbols import Codes

Group: TypeAlias = frozenset[int]
"""The inputs of one part, as codes."""


def project(word: Codes, inputs: Container[int]) -> Codes:
    return tuple([code for code in word if code in inputs])


class Dependencies:
    """An input *affects* another if leaving it out of some word changes the other's output.

    The relation is kept transitive. A group then holds all that its inputs depend on, and groups
    that share an input agree on its output.
    """

    def __init__(self, width: int) -> None:
        self._causes = [Group()] * width  # For each input, those that affect it.

    def add(self, cause: int, effect: int) -> None:
        causes = self._causes
        if cause not in causes[effect]:
            gained = causes[cause] | {cause}
            for code, known in enumerate(causes):
                if code == effect or effect in known:
                    causes[code] = known | gained

    def join(self, inputs: Group) -> None:
        """Make one group of those that these inputs fill. What others share stays shared."""
        own = inputs.difference(*(group for group in self.groups() if not group <= inputs))
        for cause, effect in product(inputs, own):
            self.add(cause, effect)

    def needs(self, code: int) -> Group:
        """An input and those that affect it."""
        return self._causes[code] | {code}

    def groups(self) -> list[Group]:
        """The largest sets of causes, each with the inputs that read its state and no other's."""
        readers: dict[Group, set[int]] = {each: set() for each in _maximal(self._causes) if each}
        for code, causes in enumerate(self._causes):
            fitting = [each for each in readers if causes <= each]
            if causes and len(fitting) == 1:
                readers[fitting[0]].add(code)
        return _maximal(causes | own for causes, own in readers.items())

    def cover(self) -> list[Group]:
        """The `groups`, and last one for the inputs that they leave out, if there are any.

        Those inputs affect nothing, and depend at most on what several groups share.
        """
        groups = self.groups()
        rest = Group(range(len(self._causes))).difference(*groups)
        return [*groups, rest.union(*map(self.needs, rest))] if rest else groups


def _maximal(sets: Iterable[Group]) -> list[Group]:
    distinct = set(sets)
    return sorted((one for one in distinct if not any(map(one.__lt__, distinct))), key=sorted)
