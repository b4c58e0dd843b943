"""The gateway to a system that is reset only once. Its store is that one run."""

from querist.automata.machines import Machine, Mealy
from querist.automata.symbols import Codes
from querist.queries.dispatch import Dispatcher, Job
from querist.queries.gateway import BaseGateway, GatewaySetup
from querist.queries.outputs import StepOutputs
from querist.queries.tree import ROOT, ObservationTree


class UnbrokenGateway(BaseGateway):
    """It keeps no journal: to resume a run would be to take every step of it again."""

    def __init__(self, dispatcher: Dispatcher, setup: GatewaySetup) -> None:
        super().__init__(dispatcher, setup)
        self._outputs = StepOutputs()
        self.inputs: list[int] = []
        self.labels: list[int] = []
        """The run so far."""

    @property
    def observations(self) -> ObservationTree:
        tree = ObservationTree(self.alphabet, self._outputs)
        tree.record(ROOT, self.inputs, self.labels)
        return tree

    def go(self, word: Codes) -> Codes:
        """Take these steps from wherever the system is, and give their labels."""
        if not word:
            return ()
        job = Job(self.alphabet.decode(word), continues=bool(self.inputs), repeatable=False)
        reply = self.dispatcher.run(job, record=False)
        labels = self._outputs.codes(reply.outputs)
        self.inputs += word[: len(labels)]
        self.labels += labels
        if reply.failure is not None:
            raise reply.failure
        return tuple(labels)

    def has_taken(self, word: Codes) -> bool:
        return tuple(self.inputs[: len(word)]) == word

    def machine(self, rows: list[Codes], labels: list[Codes]) -> Machine:
        return Mealy.from_codes(self.alphabet, rows, labels, self._outputs.values)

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
