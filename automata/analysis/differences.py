"""How two models differ in behaviour: the outcome of `diff`, as text and as a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from querist.automata.analysis.matching import Pair
from querist.automata.analysis.traces import Trace, indented
from querist.automata.drawing import Diagram, Edge, Node
from querist.automata.errors import ModelError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Word, show
from querist.automata.wording import abridged, counted

SHOWN_CAUSES = 20
_SHOWN_RELATED = 8


@dataclass(frozen=True)
class Cause:
    kind: Literal["output", "target", "answer"]
    description: str
    witness: Trace
    """The shortest word that differs for this cause."""
    states: tuple[str, ...] = ()
    """The first model's states in which the cause applies."""
    related: tuple["Cause", ...] = ()
    """Other changes that seem to have the same cause, each with its own witness."""

    def __str__(self) -> str:
        lines = [self.description, indented([self.witness])]
        lines += [f"   Likewise: {other.description}" for other in self.related[:_SHOWN_RELATED]]
        if len(self.related) > _SHOWN_RELATED:
            lines.append(f"   And {counted(len(self.related) - _SHOWN_RELATED, 'more change')}.")
        return "\n".join(lines)


@dataclass(frozen=True, repr=False)
class Diff:
    names: tuple[str, str]
    causes: tuple[Cause, ...]
    """Those with the shortest witnesses come first."""
    unshared: tuple[Word, Word]
    """The inputs that only the first model has, and those that only the second has."""
    models: tuple[Model, Model] = field(compare=False)
    """The models as they were compared: minimal, and over the inputs that they share."""
    unfinished: tuple[str | None, str | None] = (None, None)
    """For each model, why learning stopped before it was established, if it did."""
    limit: int = SHOWN_CAUSES
    """The most causes to list and draw."""

    @property
    def equivalent(self) -> bool:
        return not self.causes and not any(self.unshared)

    def summary(self) -> list[str]:
        count = len(self.causes)
        lines = [f"{counted(count, 'cause')} of difference."]
        if not count:
            lines = [
                "No difference" + (" on the inputs that both have." * any(self.unshared) or ".")
            ]
        for name, inputs in zip(self.names, self.unshared):
            if inputs:
                lines.append(f"Only {name} has the inputs {', '.join(map(show, inputs))}.")
        for name, reason in zip(self.names, self.unfinished):
            if reason is not None:
                lines.append(f"{name} is unfinished ({reason}), so its system may be different.")
        return lines

    def text(self, limit: int | None = None) -> str:
        limit = limit or self.limit
        parts = ["\n".join(self.summary())]
        parts += [f"{number}. {cause}" for number, cause in enumerate(self.causes[:limit], 1)]
        if len(self.causes) > limit:
            parts.append(
                f"{len(self.causes) - limit:,} more, with longer witnesses, are not shown."
            )
        return "\n\n".join(parts)

    __repr__ = text

    def paths(self, limit: int | None = None) -> list[list[int]]:
        """The nodes of `diagram` that each witness passes, from the initial one."""
        limit = limit or self.limit
        number = self._pairs(limit)
        return [[number[pair] for pair in self._run(cause)] for cause in self.causes[:limit]]

    def diagram(self, limit: int | None = None) -> Diagram:
        """The witnesses, run on both machines at once. Steps that differ stand out."""
        limit = limit or self.limit
        left, right = self._machines()
        nodes = []
        for (p, q), number in self._pairs(limit).items():
            lines = [" | ".join(m.name(s) if s >= 0 else "–" for m, s in ((left, p), (right, q)))]
            outputs = []
            if not left.labels_edges and min(p, q) >= 0:
                labels = dict.fromkeys((left.labels[p][0], right.labels[q][0]))
                outputs = [show(left.values[label]) for label in labels]
                lines.append(" ≠ ".join(outputs))
            nodes.append(Node(number, tuple(lines), highlighted=len(outputs) > 1))
        between: dict[tuple[int, int, bool], dict[str | tuple[str, str], Word]] = {}
        for cause, path in zip(self.causes, self.paths(limit)):
            for step, (source, target) in zip(cause.witness.steps, pairwise(path)):
                name, *outputs = step.shown()
                line = (name, " ≠ ".join(dict.fromkeys(outputs))) if left.labels_edges else name
                between.setdefault((source, target, step.differs), {})[line] = step.inputs
        edges = [
            Edge(source, target, tuple(steps), sum(steps.values(), ()), differs)
            for (source, target, differs), steps in between.items()
        ]
        legend = f"Of two states or outputs, the first is {self.names[0]}'s "
        legend += f"and the second {self.names[1]}'s. Only the witnesses' steps are drawn"
        legend += f", for the first {limit} causes." if len(self.causes) > limit else "."
        return Diagram(tuple(nodes), tuple(edges), (0,), (*self.summary(), legend))

    def _machines(self) -> tuple[Machine, Machine]:
        left, right = self.models
        if not (isinstance(left, Machine) and isinstance(right, Machine)):
            raise ModelError("only differences of DFAs, Moore and Mealy machines can be drawn")
        return left, right

    def _pairs(self, limit: int) -> dict[Pair, int]:
        left, right = self._machines()
        passed = (pair for cause in self.causes[:limit] for pair in self._run(cause))
        distinct = dict.fromkeys([(left.initial, right.initial), *passed])
        return {pair: number for number, pair in enumerate(distinct)}

    def _run(self, cause: Cause) -> Iterator[Pair]:
        left, right = self._machines()
        p, q = left.initial, right.initial
        yield p, q
        for code in left.alphabet.encode(cause.witness.word):
            p, q = left.transitions[p][code], right.transitions[q][code]
            yield p, q


def shared_inputs(first: Model, second: Model) -> tuple[Alphabet, tuple[Word, Word]]:
    """The inputs that both models have, and those that only the first or the second has."""
    shared = Alphabet(symbol for symbol in first.alphabet if symbol in second.alphabet)
    ours, theirs = (tuple(s for s in m.alphabet if s not in shared) for m in (first, second))
    if ours and theirs and not shared:
        raise ModelError(f"the models share no input: one has {ours[0]!r}, the other {theirs[0]!r}")
    return shared, (ours, theirs)


def in_states(names: Sequence[str]) -> str:
    return f"state{'s' * (len(names) > 1)} {abridged(names)}"
