"""A hypothesis that grows a state at a time, and can be handed out between any two queries."""

from querist.automata.machines import Machine
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT


class Draft:
    """States and transitions are nodes of the observation tree: a transition is a state's child.

    Whatever has not been asked yet is guessed, so the machine is always complete.
    """

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._answers = gateway.tree
        self._inputs = range(len(gateway.alphabet))
        self.access: list[int] = []
        """The node of each state. Their words are closed under prefixes."""
        self.state_at: dict[int, int] = {}
        self.labels: list[tuple[int, ...]] = []
        self.rows: list[tuple[int, ...]] = []
        self._unlabelled: list[int] = []
        self._machine: Machine | None = None

    def __len__(self) -> int:
        return len(self.access)

    def add_state(self, node: int) -> int:
        """Make a state of the root or of a transition. At first it acts as its old target did."""
        gateway, state = self._gateway, len(self.access)
        gateway.admit_state(state + 1, node)
        labels, row = gateway.labels_at(node), (0,) * len(self._inputs)
        if node != ROOT:
            source, code = self.edge(node)
            like = self.rows[source][code]
            labels = tuple([label or guess for label, guess in zip(labels, self.labels[like])])
            row = self.rows[like]
        self.labels.append(labels)
        self.rows.append(row)
        self.access.append(node)
        self.state_at[node] = state
        self._unlabelled.append(state)
        self._machine = None
        return state

    def transition(self, state: int, code: int) -> int:
        return self._answers.child(self.access[state], code)

    def transitions(self, state: int) -> list[int]:
        return [self.transition(state, code) for code in self._inputs]

    def edge(self, transition: int) -> tuple[int, int]:
        """The source and the input of a transition."""
        return self.state_at[self._answers.parent[transition]], self._answers.symbol[transition]

    def point(self, transition: int, target: int) -> None:
        source, code = self.edge(transition)
        row = self.rows[source]
        if row[code] != target:
            self.rows[source] = (*row[:code], target, *row[code + 1 :])
            self._machine = None

    def ask_labels(self) -> None:
        """Replace the guessed labels. Done last, it costs a step-by-step system nothing."""
        gateway = self._gateway
        gateway.ask_grid([self.access[state] for state in self._unlabelled], gateway.probes)
        for state in self._unlabelled:
            self.labels[state] = gateway.labels_at(self.access[state])
        self._unlabelled, self._machine = [], None

    def machine(self) -> Machine:
        gateway = self._gateway
        if not self.access:
            return gateway.machine([(0,) * len(self._inputs)], [gateway.labels_at(ROOT)])
        if self._machine is None:
            self._machine = gateway.machine(self.rows, self.labels)
        return self._machine
