"""The observation table that L* and its variants share.

A row is a node of the observation tree, and a cell points to the node that its experiment leads
to from there. The table holds no answers of its own: two cells that spell one word are one node.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, cycle
from operator import add, getitem
from typing import TypeAlias

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.steps import Speller, TableView
from querist.queries.gateway import Gateway
from querist.queries.gateway.answers import in_rows
from querist.queries.tree import ROOT

Content: TypeAlias = str
"""What a row's cells say, a character for each. Text remembers its hash, and takes little room."""


class _Characters(dict[Hashable, str]):
    """A character for each response to one experiment."""

    def __missing__(self, response: Hashable) -> str:
        return self.setdefault(response, chr(len(self)))


class ObservationTable:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._tree = gateway.tree
        self._inputs = range(len(gateway.alphabet))
        self.experiments: list[Codes] = list(gateway.probes)
        self.red: dict[int, tuple[int, ...]] = {}
        """Each red row, with the rows of its successors. Closed under prefixes."""
        self.cells: dict[int, list[int]] = {}
        """Every row, red or blue, with its cells. All of them are answered."""
        self._characters = [_Characters() for _ in self.experiments]
        self._content: dict[int, Content] = {}
        self._machine: Machine | None = None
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
        successors = tuple(self._tree.reach_all([((code,), row) for code in self._inputs]))
        self._fill(successors)
        self.red[row], self._machine = successors, None
        if is_new:
            self._state[self._content[row]] = len(self.access)
            self.access.append(row)

    def add_experiments(self, words: Iterable[Codes]) -> None:
        gateway = self._gateway
        new = [word for word in dict.fromkeys(words) if word not in self.experiments]
        if not new:
            return
        rows, characters = list(self.cells), [_Characters() for _ in new]
        cells, said = self._ask(rows, new, characters)
        content = dict(zip(rows, map(add, self._content.values(), said)))
        access: dict[Content, int] = {}
        for row in self.red:
            if access.setdefault(content[row], row) == row and len(access) > len(self.access):
                gateway.admit_state(len(access), row)
        self.experiments += new
        self._characters += characters
        for old, more in zip(self.cells.values(), cells):
            old += more
        self._machine = None
        self._content, self.access = content, list(access.values())
        self._state = {key: state for state, key in enumerate(access)}

    def _fill(self, rows: Sequence[int]) -> None:
        rows = [row for row in rows if row not in self.cells]
        if rows:
            cells, said = self._ask(rows, self.experiments, self._characters)
            self.cells.update(zip(rows, map(list, cells)))
            self._content.update(zip(rows, said))

    def _ask(
        self, rows: list[int], words: list[Codes], characters: list[_Characters]
    ) -> tuple[Iterable[tuple[int, ...]], Iterable[Content]]:
        """For each row, its cells in these columns, and what they say."""
        if not words:
            return [()] * len(rows), [""] * len(rows)
        cells = self._gateway.ask_grid(rows, words)
        responses = self._gateway.responses(chain.from_iterable(cells), cycle(words))
        return cells, map("".join, in_rows(map(getitem, cycle(characters), responses), len(words)))

    def unclosed(self) -> Iterable[int]:
        """Blue rows that match no red row. Promote each before taking the next."""
        queue = [row for row, content in self._content.items() if content not in self._state]
        for row in queue:
            if self._content[row] not in self._state:
                yield row
                queue += self.red[row]

    def inconsistency(self) -> tuple[int, int, Codes] | None:
        """Two equal red rows whose successors differ, and the experiment that would show it."""
        content = self._content
        for row, successors in self.red.items():
            first = self.access[self._state[content[row]]]
            if first == row:
                continue
            for code, (ours, theirs) in enumerate(zip(successors, self.red[first])):
                for experiment, a, b in zip(self.experiments, content[ours], content[theirs]):
                    if a != b:
                        return first, row, (code, *experiment)
        return None

    def hypothesis(self) -> Machine:
        """The table's machine. Until it is closed, an odd row joins the nearest red one."""
        if self._machine is None:
            self._machine = self._build()
        return self._machine

    def _build(self) -> Machine:
        gateway, width = self._gateway, len(self._inputs)
        if not (self.access and width):
            return gateway.machine([(0,) * width], [gateway.labels_at(ROOT)])
        successors = list(chain.from_iterable(map(self.red.__getitem__, self.access)))
        try:
            targets = list(map(self._state.__getitem__, map(self._content.__getitem__, successors)))
        except KeyError:
            targets = list(map(self._nearest, successors))
        shown, label = len(gateway.probes), self._tree.label
        labels = [label[cell] for row in self.access for cell in self.cells[row][:shown]]
        return gateway.machine(in_rows(targets, width), list(in_rows(labels, shown)))

    def _nearest(self, row: int) -> int:
        """A state that agrees with `row` on as many of the first experiments as any does."""
        content = self._content[row]
        if content in self._state:
            return self._state[content]
        candidates = list(self._state)
        for column, cell in enumerate(content):
            candidates = [other for other in candidates if other[column] == cell] or candidates
        return self._state[candidates[0]]

    def view(self) -> TableView:
        """The table as it stands, for reading."""
        tree, gateway = self._tree, self._gateway
        spell = Speller(tree.alphabet, tree.outputs.values)

        def text(cell: int, experiment: Codes) -> str:
            return spell.answer(tree.labels_above(cell, max(1, len(experiment) * gateway.stepwise)))

        def lines(rows: Iterable[int]) -> tuple[tuple[str, ...], ...]:
            return tuple(
                (spell.word(tree.word(row)), *map(text, self.cells[row], self.experiments))
                for row in rows
            )

        return TableView(
            tuple(map(spell.word, self.experiments)), lines(self.red), lines(self.blue)
        )

    def __repr__(self) -> str:
        return repr(self.view())

    def _repr_html_(self) -> str:
        return self.view()._repr_html_()
