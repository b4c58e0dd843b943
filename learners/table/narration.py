"""The steps of L*."""

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.steps import Narrator, OnStep, TableView
from querist.learners.table.table import ObservationTable
from querist.queries.gateway import Gateway


class TableNarrator(Narrator):
    def __init__(self, on_step: OnStep | None, gateway: Gateway, table: ObservationTable) -> None:
        super().__init__(on_step, gateway)
        self._table = table
        self._shown: TableView | None = None
        self._proposed: Machine | None = None

    def started(self) -> None:
        self._tell("start", "The empty word is red, and its successors are blue.", self._view())

    def closed(self, row: int) -> None:
        text = f"Not closed: no red row equals {self._word(row)}, so it becomes red."
        self._tell("close", text, self._view())

    def made_consistent(self, row: int, other: int, experiment: Codes) -> None:
        text = (
            f"Not consistent: rows {self._word(row)} and {self._word(other)} were equal, "
            f"but experiment {self._spell.word(experiment)} separates them."
        )
        self._tell("make_consistent", text, self._view())

    def proposed(self) -> None:
        self._proposed = self._hypothesis()
        text = "The table is closed and consistent, and gives a hypothesis."
        self._tell("hypothesis", text, self._view())

    def absorbed(self, word: Codes, how: str) -> None:
        assert self._proposed is not None
        why = self._disagreement(word, self._proposed)
        text = f"Counterexample {self._spell.word(word)}: {why}. {how}"
        self._tell("counterexample", text, self._view(), word, self._proposed)

    def _access(self) -> list[int]:
        return self._table.access

    def _machine(self) -> Machine:
        return self._table.hypothesis()

    def _view(self) -> TableView:
        earlier, self._shown = self._shown, self._table.view()
        return self._shown if earlier is None else self._shown.since(earlier)
