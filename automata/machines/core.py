"""The tables that DFAs, Moore machines and Mealy machines share.

A machine is a dense table of transitions and, for each state, a row of *labels*: what the state
shows when given each of the machine's *probes*. A Moore machine has one probe, the empty word; a
Mealy machine has one for each input. That is the only difference between them, so minimisation,
comparison and separation are written once, against this view.
"""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import ClassVar, TypeAlias

from querist.automata.model import NamedStates
from querist.automata.symbols import Codes, Outputs, Symbol, show_distinctly

UNDEFINED = -1

Rows: TypeAlias = tuple[tuple[int, ...], ...]
Table: TypeAlias = Iterable[Iterable[int | None]]
"""Transitions as users write them: a row for each state, with None where there is none."""


class MachineTables(NamedStates):
    """The part of a `Machine` that the algorithms and pictures of this package read."""

    labels_edges: ClassVar[bool]
    """Whether outputs belong to transitions (Mealy) and not to states (Moore, DFA)."""

    transitions: Rows
    """``transitions[state][input code]`` is a state, or `UNDEFINED`."""
    labels: Rows
    """``labels[state][probe]`` is a position in `values`; `NO_LABEL` on an undefined edge."""
    values: tuple[Symbol, ...]
    """The values of an `Outputs` table. Some may be unused."""
    initial: int

    def __len__(self) -> int:
        return len(self.transitions)

    @abstractmethod
    def trace(self, codes: Iterable[int], state: int) -> list[int]:
        """The label of each step of an encoded word from `state`, while steps are defined."""

    @property
    def probes(self) -> list[Codes]:
        return probes(len(self.alphabet), self.labels_edges)

    def labels_in(self, outputs: Outputs) -> list[tuple[int, ...]]:
        """`labels` as positions in another table, which gains any output that it lacks."""
        recode = list(map(outputs.code, self.values))
        return [tuple([recode[label] for label in row]) for row in self.labels]

    @cached_property
    def is_complete(self) -> bool:
        return UNDEFINED not in chain.from_iterable(self.transitions)

    def shown_outputs(self) -> dict[int, str]:
        """A distinct text for each label in use."""
        used = sorted(set(chain.from_iterable(self.labels)))
        return dict(zip(used, show_distinctly(self.values[label] for label in used)))


def probes(inputs: int, labels_edges: bool) -> list[Codes]:
    """The shortest words that reveal all of a state's labels."""
    return [(code,) for code in range(inputs)] if labels_edges else [()]
