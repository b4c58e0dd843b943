"""How two models differ in behaviour, grouped by cause.

Both machines are minimised and their states matched. Any word on which they differ follows matched
pairs up to a step that gives two outputs, or that leads to states which are not each other's
match. Such a step is a cause, and its witness is the shortest word that differs through it.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Literal

from querist.automata.analysis.matching import Pair, match_states
from querist.automata.analysis.traces import Trace, abridged, indented, outputs_of
from querist.automata.drawing import Diagram, Edge, Node
from querist.automata.errors import ModelError, UsageError
from querist.automata.machines import DFA, UNDEFINED, Machine
from querist.automata.machines.comparison import first_difference
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Codes, Outputs, Word, show, show_word
from querist.automata.wording import counted

SHOWN_CAUSES = 20


@dataclass(frozen=True)
class Cause:
    kind: Literal["output", "target", "answer"]
    description: str
    witness: Trace
    """The shortest word that differs for this cause."""
    states: tuple[str, ...] = ()
    """The first model's states in which the cause applies."""

    def __str__(self) -> str:
        return f"{self.description}\n{indented([self.witness])}"


@dataclass(frozen=True, repr=False)
class Diff:
    names: tuple[str, str]
    causes: tuple[Cause, ...]
    """Those with the shortest witnesses come first."""
    unshared: tuple[Word, Word]
    """The inputs that only the first model has, and those that only the second has."""
    models: tuple[Model, Model] = field(compare=False)
    """The models as they were compared: minimal, and over the inputs that they share."""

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
        return lines

    def text(self, limit: int = SHOWN_CAUSES) -> str:
        parts = ["\n".join(self.summary())]
        parts += [f"{number}. {cause}" for number, cause in enumerate(self.causes[:limit], 1)]
        if len(self.causes) > limit:
            parts.append(
                f"{len(self.causes) - limit:,} more, with longer witnesses, are not shown."
            )
        return "\n\n".join(parts)

    __repr__ = text

    def paths(self, limit: int = SHOWN_CAUSES) -> list[list[int]]:
        """The nodes of `diagram` that each witness passes, from the initial one."""
        number = self._pairs(limit)
        return [[number[pair] for pair in self._run(cause)] for cause in self.causes[:limit]]

    def diagram(self, limit: int = SHOWN_CAUSES) -> Diagram:
        """The witnesses, run on both machines at once. Steps that differ stand out."""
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


def diff(first: Model, second: Model, names: tuple[str, str] = ("A", "B")) -> Diff:
    """Compare two models on the inputs that they share."""
    if not (isinstance(first, Model) and isinstance(second, Model)):
        raise UsageError("diff compares two models; load files with querist.load")
    if names[0] == names[1]:
        names = ("A", "B")
    if not (isinstance(first, Machine) and isinstance(second, Machine)):
        return _diff_answers(first, second, names)
    if first.labels_edges != second.labels_edges:
        raise ModelError(f"cannot compare a {type(first).__name__} with a {type(second).__name__}")
    shared = Alphabet(symbol for symbol in first.alphabet if symbol in second.alphabet)
    ours, theirs = (tuple(s for s in m.alphabet if s not in shared) for m in (first, second))
    if ours and theirs and not shared:
        raise ModelError(f"the models share no input: one has {ours[0]!r}, the other {theirs[0]!r}")
    outputs = Outputs((*first.values, *second.values))
    left, right = (_normal_form(machine, shared, outputs) for machine in (first, second))
    causes = sorted(_Causes(left, right, names).find(), key=lambda cause: len(cause.witness.word))
    return Diff(names, tuple(causes), (ours, theirs), (left, right))


def _diff_answers(first: Model, second: Model, names: tuple[str, str]) -> Diff:
    # A machine compares with machines only; another kind of model may know how to.
    judge, other = (second, first) if isinstance(first, Machine) else (first, second)
    word, causes = judge.shortest_difference(other), []
    if word is not None:
        trace = Trace.of(word, {n: [m.answer(word)] for n, m in zip(names, (first, second))})
        causes.append(Cause("answer", f"The answers to {show_word(word)} differ.", trace))
    return Diff(names, tuple(causes), ((), ()), (first, second))


def _normal_form(machine: Machine, inputs: Alphabet, outputs: Outputs) -> Machine:
    """Minimal, with the given codes for inputs and outputs, and with its states' old names."""
    recode = list(map(outputs.code, machine.values))
    labels = [tuple([recode[label] for label in row]) for row in machine.labels]
    names = tuple(map(machine.name, range(len(machine))))
    recoded = machine.from_codes(
        machine.alphabet, machine.transitions, labels, outputs.values, machine.initial, names
    ).with_alphabet(inputs)
    return (recoded.complete() if isinstance(recoded, DFA) else recoded).minimize()


class _Causes:
    def __init__(self, left: Machine, right: Machine, names: tuple[str, str]) -> None:
        self._left, self._right, self._names = left, right, names
        self._partner = match_states(left, right)
        self._arrival: dict[int, tuple[int, int]] = {}  # The last step of a shortest way there.
        self._separator = cache(self._separate)

    def find(self) -> Iterator[Cause]:
        left, right, partner = self._left, self._right, self._partner
        groups: dict[Hashable, list[tuple[int, Codes]]] = {}
        queue = [left.initial]
        for p in queue:  # Breadth first, so each group's first member has its shortest witness.
            q = partner[p]
            if not left.labels_edges and left.labels[p] != right.labels[q]:
                groups["output", p] = [(p, ())]
            for code, (ours, theirs) in enumerate(zip(left.transitions[p], right.transitions[q])):
                matched = partner.get(ours) == theirs
                if matched and ours != left.initial and ours not in self._arrival:
                    self._arrival[ours] = (p, code)
                    queue.append(ours)
                if left.labels_edges and left.labels[p][code] != right.labels[q][code]:
                    key = ("output", code, left.labels[p][code], right.labels[q][code])
                    groups.setdefault(key, []).append((p, (code,)))
                elif not matched and (suffix := self._separator(ours, theirs)) is not None:
                    groups.setdefault(("target", ours, theirs), []).append((p, (code, *suffix)))
        for group, members in groups.items():
            yield self._cause(group[0], members)  # type: ignore[index]

    def _separate(self, ours: int, theirs: int) -> Codes | None:
        if UNDEFINED in (ours, theirs):
            return None if ours == theirs else ()
        left, right = (
            m.from_codes(m.alphabet, m.transitions, m.labels, m.values, start)
            for m, start in ((self._left, ours), (self._right, theirs))
        )
        return first_difference(left, right)

    def _cause(self, kind: Literal["output", "target"], members: list[tuple[int, Codes]]) -> Cause:
        left, right, (a, b) = self._left, self._right, self._names
        state, ending = members[0]
        word = left.alphabet.decode(self._access(state) + ending)
        trace = Trace.of(word, {a: outputs_of(left, word), b: outputs_of(right, word)})
        states = tuple(dict.fromkeys(left.name(member) for member, _ in members))
        where = f"state{'s' * (len(states) > 1)} {abridged(states)}"
        _, ours, theirs = trace.steps[-1].shown()
        if not ending:
            text = f"In {where}, {a} answers {ours} and {b} answers {theirs}."
        elif kind == "output":
            text = f"In {where}, {show(word[-1])} gives {ours} in {a} but {theirs} in {b}."
        else:
            steps = [f"{left.name(s)} on {show(left.alphabet[end[0]])}" for s, end in members]
            ours, theirs = (
                f"its {machine.name(t)}"
                if (t := machine.transitions[s][ending[0]]) >= 0
                else "no state"
                for machine, s in ((left, state), (right, self._partner[state]))
            )
            text = f"From {abridged(steps)}, {a} goes to {ours} but {b} to {theirs}, "
            text += "and these behave differently."
        return Cause(kind, text, trace, states)

    def _access(self, state: int) -> Codes:
        backwards = []
        while state in self._arrival:
            state, code = self._arrival[state]
            backwards.append(code)
        return tuple(reversed(backwards))
