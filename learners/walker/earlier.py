"""Guesses that come from an earlier model of the system."""

from collections.abc import Iterator

from querist.automata.machines import UNDEFINED, Machine
from querist.automata.symbols import NO_LABEL, show
from querist.learners.hints import step_texts
from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel


class EarlierModel:
    """Pairs each state with the earlier state that it stands for, if there is one."""

    def __init__(self, model: WorkingModel, earlier: Machine) -> None:
        self._model, self.machine = model, earlier
        self.texts = step_texts(earlier)
        self.counterparts: list[int] = []
        self.labels: dict[str | None, int] = {}  # Only outputs that the system has given.
        self._outputs = NO_LABEL + 1
        self._disputed: set[int] = set()
        self.holders: dict[int, int] = {}
        """The state that stands for each earlier one."""
        self.unseen: set[int] = set()
        """Edges whose earlier output the system has not given yet."""

    def surprised(self, edge: int) -> None:
        """An output was not as guessed, so its state may stand for another."""
        self._disputed.add(edge // self._model.width)

    def guesses(self) -> Iterator[tuple[int, int, int]]:
        """Edges with their earlier output and target, either of which may have no counterpart yet.

        Gives nothing if nothing has changed since the last call.
        """
        model, counterparts, rows = self._model, self.counterparts, self.machine.transitions
        values, before = model.tree.outputs.values, (self._outputs, list(counterparts))
        for label in range(self._outputs, len(values)):
            self.labels[show(values[label])] = label
        self._outputs = len(values)
        for state in range(len(counterparts), len(model)):
            counterparts.append(UNDEFINED)
            self._disputed.add(state)
        for state in sorted(self._disputed):
            counterparts[state] = self._counterpart(state)
        self._disputed.clear()
        if before == (self._outputs, counterparts):
            return
        holders = {old: state for state, old in reversed([*enumerate(counterparts)]) if old >= 0}
        self.holders = holders
        self.unseen.clear()
        for state, old in enumerate(counterparts):
            for code, edge in enumerate(model.edges(state)):
                if old == UNDEFINED:
                    yield edge, NO_LABEL, UNDEFINED
                else:
                    to = (
                        state if rows[old][code] == old else holders.get(rows[old][code], UNDEFINED)
                    )
                    text = self.texts[old][code]
                    if text is not None and text not in self.labels:
                        self.unseen.add(edge)
                    yield edge, self.labels.get(text, NO_LABEL), to

    def _counterpart(self, state: int) -> int:
        """The earlier state that fits the outputs seen; best, where the access word leads."""
        model, values = self._model, self._model.tree.outputs.values
        expected = self.machine.initial
        if state:
            source, code = divmod(model.entry[state], model.width)
            old = self.counterparts[source]
            expected = UNDEFINED if old == UNDEFINED else self.machine.transitions[old][code]
        seen = [
            (code, show(values[model.label[edge]]))
            for code, edge in enumerate(model.edges(state))
            if model.uses[edge]
        ]

        def differing(old: int) -> int:
            return sum([self.texts[old][code] not in (text, None) for code, text in seen])

        if expected != UNDEFINED and not differing(expected):
            return expected
        taken = set(self.counterparts) - {self.counterparts[state]}
        best = min(
            range(len(self.machine)),
            key=lambda old: differing(old) + (old != expected) * (1 + (old in taken)),
        )
        fits = differing(best) <= constants.MAX_DISAGREEMENT * (len(seen) + (best == expected))
        return best if fits and (seen or best == expected) else UNDEFINED
