"""The observation table that L* and its variants share.

A row is a node of the observation tree, and a cell points to the node that its experiment leads
to from there. The table holds no answers of its own: two cells that spell one word are one node.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias

from querist.automata.machines import Machine
from querist.automata.symbols import Codes, show, show_word
from querist.learners.table.view import TableView
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

Content: TypeAlias = tuple[Hashable, ...]


class ObservationTable:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._tree = gateway.tree
        self._inputs = range(len(gateway.alphabet))
        self.experiments: list[Codes] = list(gateway.probes)
        self.red: dict[int, tuple[int, ...]] = {}
        """Each red row, with the rows of its successors. Closed under prefixes."""
        self.cells: dict[int, tuple[int, ...]] = {}
        """Every row, red or blue, with its cells. All of them are answered."""
        self._content: dict[int, Content] = {}  # What the cells say, for comparing rows.
        self._state: dict[Content, int] = {}
        self.access: list[int] = []
        """The first red row of each content: the states of the hypothesis."""

    @property
    def blue(self) -> list[int]:
        return [row for row in self.cells if row not in self.red]

    def promote(self, row: int) -> None:
        """Make a row red, and its successors blue."""
        if row in self.red:
            return
        self._fill([row])
        is_new = self._content[row] not in self._state
        if is_new:
            self._gateway.admit_state(len(self.access) + 1, row)
        successors = tuple([self._tree.child(row, code) for code in self._inputs])
        self._fill(successors)
        self.red[row] = successors
        if is_new:
            self._state[self._content[row]] = len(self.access)
            self.access.append(row)

    def add_experiments(self, words: Iterable[Codes]) -> None:
        gateway = self._gateway
        new = [word for word in dict.fromkeys(words) if word not in self.experiments]
        grid = gateway.ask_grid(list(self.cells), new)
        content = {
            row: old + gateway.responses(cells, new)
            for (row, old), cells in zip(self._content.items(), grid)
        }
        access: dict[Content, int] = {}
        for row in self.red:
            if access.setdefault(content[row], row) == row and len(access) > len(self.access):
                gateway.admit_state(len(access), row)
        self.experiments += new
        self.cells = {row: old + cells for (row, old), cells in zip(self.cells.items(), grid)}
        self._content, self.access = content, list(access.values())
        self._state = {key: state for state, key in enumerate(access)}

    def _fill(self, rows: Sequence[int]) -> None:
        rows = [row for row in rows if row not in self.cells]
        for row, cells in zip(rows, self._gateway.ask_grid(rows, self.experiments)):
            self.cells[row] = cells
            self._content[row] = self._gateway.responses(cells, self.experiments)

    def unclosed(self) -> Iterable[int]:
        """Blue rows that match no red row. Promote each before taking the next."""
        queue = list(self.cells)
        for row in queue:
            if self._content[row] not in self._state:
                yield row
                queue += self.red[row]

    def inconsistency(self) -> tuple[int, int, Codes] | None:
        """Two equal red rows whose successors differ, and the experiment that would show it."""
        content = self._content
        for row, successors in self.red.items():
            twin = self.access[self._state[content[row]]]
            if twin == row:
                continue
            for code, (ours, theirs) in enumerate(zip(successors, self.red[twin])):
                for experiment, a, b in zip(self.experiments, content[ours], content[theirs]):
                    if a != b:
                        return twin, row, (code, *experiment)
        return None

    def hypothesis(self) -> Machine:
        """The table's machine. Until it is closed, an odd row joins the nearest red one."""
        gateway, content, state = self._gateway, self._content, self._state
        if not self.access:
            return gateway.machine([(0,) * len(self._inputs)], [gateway.labels_at(ROOT)])
        try:
            rows = [tuple([state[content[s]] for s in self.red[row]]) for row in self.access]
        except KeyError:
            rows = [tuple(map(self._nearest, self.red[row])) for row in self.access]
        shown = len(gateway.probes)
        label = self._tree.label.__getitem__
        return gateway.machine(
            rows, [tuple(map(label, self.cells[r][:shown])) for r in self.access]
        )

    def _nearest(self, row: int) -> int:
        """A state that agrees with `row` on as many of the first experiments as any does."""
        content = self._content[row]
        if content in self._state:
            return self._state[content]
        candidates = list(self._state)
        for column, cell in enumerate(content):
            candidates = [other for other in candidates if other[column] == cell] or candidates
        return self._state[candidates[0]]

    def spell(self, word: Codes) -> str:
        """The word as a textbook would print it: without spaces, if inputs are characters."""
        alphabet = self._tree.alphabet
        text = show_word(alphabet.decode(word))
        plain = all(isinstance(s, str) and len(s) == 1 and s.isalnum() for s in alphabet)
        return text.replace(" ", "") if plain else text

    def view(self) -> TableView:
        """The table as it stands, for reading."""
        tree, gateway = self._tree, self._gateway

        def text(cell: int, experiment: Codes) -> str:
            labels = tree.labels_above(cell, max(1, len(experiment) * gateway.stepwise))
            values = [tree.outputs.values[label] for label in labels]
            return " ".join(show(int(v) if isinstance(v, bool) else v) for v in values)

        def lines(rows: Iterable[int]) -> tuple[tuple[str, ...], ...]:
            return tuple(
                (self.spell(tree.word(row)), *map(text, self.cells[row], self.experiments))
                for row in rows
            )

        return TableView(
            tuple(map(self.spell, self.experiments)), lines(self.red), lines(self.blue)
        )

    def __repr__(self) -> str:
        return repr(self.view())

    def _repr_html_(self) -> str:
        return self.view()._repr_html_()
