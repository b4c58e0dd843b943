"""One unbroken run of a system, and what a hypothesis makes of it."""

from collections.abc import Iterable, Sequence

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.queries.budget import Stop, StopReason
from querist.queries.gateway import Gateway, StepGateway
from querist.queries.tree import ROOT, ObservationTree


class UnbrokenGateway(StepGateway):
    """Only ever goes on. Whatever the driver would ask from the initial state is not asked."""

    def __init__(self, usual: Gateway) -> None:
        """It starts from no answers: to resume a run would be to take every step of it again."""
        super().__init__(None, ObservationTree(usual.alphabet), usual.meter, runner=usual.runner)
        self.growth = usual.growth
        self.inputs: list[int] = []
        self.labels: list[int] = []
        """The run so far."""
        self._end = ROOT
        self._refuted: Model | None = None

    def go(self, word: Codes) -> Codes:
        """Take these steps from wherever the system is, and give their labels."""
        if not word:
            return ()
        self._end = self.ask(word, self._end)
        labels = self.tree.labels_above(self._end, len(word))
        self.inputs += word
        self.labels += labels
        return labels

    def has_taken(self, word: Codes) -> bool:
        return tuple(self.inputs[: len(word)]) == word

    def ask_all(self, requests: Sequence[tuple[Codes, int]]) -> list[int]:
        """Examples cannot be asked from the start. Tests play them on the way instead."""
        return []

    def test(self, hypothesis: Model, words: Iterable[Codes]) -> Codes | None:
        found = (self.refute(hypothesis, word) for word in words if self.has_taken(word))
        return next((word for word in found if word is not None), None)

    def refute(self, hypothesis: Model, word: Codes) -> Codes | None:
        """A teacher's counterexample cannot be checked and is believed; a cut of it is not."""
        found = None if hypothesis is self._refuted else word
        if self.has_taken(word):
            found = super().refute(hypothesis, word)
        if found is not None:
            self._refuted = hypothesis
        return found

    def stored_conflict(self, hypothesis: Model) -> Codes | None:
        """Every tester that resets the system starts with this."""
        message = "this tester needs resets; without them, use the default or an exact teacher"
        raise Stop(StopReason.REQUESTED, message)

    def audit(self, hypothesis: Model) -> Codes | None:
        return None

    def origins(self, machine: Machine) -> tuple[list[int], int]:
        """The states from which `machine` explains the most of the run, and how many steps."""
        rows, shown = machine.transitions, machine.labels
        alive = {state: [state] for state in range(len(machine))}
        steps = 0
        for code, label in zip(self.inputs, self.labels):
            following: dict[int, list[int]] = {}
            for state, origins in alive.items():
                if shown[state][code] == label:
                    target = rows[state][code]
                    following[target] = (
                        following[target] + origins if target in following else origins
                    )
            if not following:
                break
            alive, steps = following, steps + 1
        return sorted(origin for origins in alive.values() for origin in origins), steps
