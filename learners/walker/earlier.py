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
        self._model, self._earlier = model, earlier
        self._texts = step_texts(earlier)
        self._counterparts: list[int] = []
        self._labels: dict[str | None, int] = {}  # Only outputs that the system has given.
        self._outputs = NO_LABEL + 1
        self._disputed: set[int] = set()

    def surprised(self, edge: int) -> None:
        """An output was not as guessed, so its state may stand for another."""
        self._disputed.add(edge // self._model.width)

    def guesses(self) -> Iterator[tuple[int, int, int]]:
        """Edges with their earlier output and target, either of which may have no counterpart yet.

        Gives nothing if nothing has changed since the last call.
        """
        model, counterparts, rows = self._model, self._counterparts, self._earlier.transitions
        values, before = model.tree.outputs.values, (self._outputs, list(counterparts))
        for label in range(self._outputs, len(values)):
            self._labels[show(values[label])] = label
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
        for state, old in enumerate(counterparts):
            for code, edge in enumerate(model.edges(state)):
                if old == UNDEFINED:
                    yield edge, NO_LABEL, UNDEFINED
                else:
                    to = (
                        state if rows[old][code] == old else holders.get(rows[old][code], UNDEFINED)
                    )
                    yield edge, self._labels.get(self._texts[old][code], NO_LABEL), to

    def _counterpart(self, state: int) -> int:
        """The earlier state that fits the outputs seen; best, where the access word leads."""
        model, values = self._model, self._model.tree.outputs.values
        expected = self._earlier.initial
        if state:
            source, code = divmod(model.entry[state], model.width)
            old = self._counterparts[source]
            expected = UNDEFINED if old == UNDEFINED else self._earlier.transitions[old][code]
        seen = [
            (code, show(values[model.label[edge]]))
            for code, edge in enumerate(model.edges(state))
            if model.uses[edge]
        ]

        def differing(old: int) -> int:
            return sum([self._texts[old][code] not in (text, None) for code, text in seen])

        if expected != UNDEFINED and not differing(expected):
            return expected
        taken = set(self._counterparts) - {self._counterparts[state]}
        best = min(
            range(len(self._earlier)),
            key=lambda old: differing(old) + (old != expected) * (1 + (old in taken)),
        )
        fits = differing(best) <= constants.MAX_DISAGREEMENT * (len(seen) + (best == expected))
        return best if fits and (seen or best == expected) else UNDEFINED
