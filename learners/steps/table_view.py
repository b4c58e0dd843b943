"""An observation table as text and as HTML."""

from dataclasses import dataclass, replace
from html import escape
from typing import Self, TypeAlias

Row: TypeAlias = tuple[str, ...]
"""A row's word, then its cells."""

_CHANGED = ' class="changed" style="background:#ffb30040;font-weight:bold"'


@dataclass(frozen=True, repr=False)
class TableView:
    experiments: tuple[str, ...]
    red: tuple[Row, ...]
    blue: tuple[Row, ...]
    changed: frozenset[tuple[str, str]] = frozenset()
    """The row and the experiment of each cell that the latest move filled."""
    promoted: frozenset[str] = frozenset()
    """The rows that the latest move made red."""

    def since(self, earlier: "TableView") -> Self:
        """The same table, marked where it differs from an earlier one."""
        promoted = {row[0] for row in self.red} - {row[0] for row in earlier.red}
        changed = self._cells() - earlier._cells()
        return replace(self, changed=frozenset(changed), promoted=frozenset(promoted))

    def _cells(self) -> set[tuple[str, str]]:
        return {(row[0], column) for row in self.red + self.blue for column in self.experiments}

    def _marks(self, row: Row) -> list[bool]:
        return [row[0] in self.promoted, *((row[0], e) in self.changed for e in self.experiments)]

    def __repr__(self) -> str:
        """A star follows what changed."""
        header = ("", *self.experiments)
        red, blue = (
            [tuple(text + "*" * mark for text, mark in zip(row, self._marks(row))) for row in rows]
            for rows in (self.red, self.blue)
        )
        widths = [max(map(len, column)) for column in zip(header, *red, *blue)]

        def line(row: Row) -> str:
            return " | ".join(map(str.ljust, row, widths)).rstrip()

        rule = "-+-".join("-" * width for width in widths)
        return "\n".join([line(header), rule, *map(line, red), rule, *map(line, blue)])

    def _repr_html_(self) -> str:
        def line(row: Row, colour: str) -> str:
            first, *marks = (_CHANGED * mark for mark in self._marks(row))
            word = f'<span style="color:{colour}">{escape(row[0])}</span>'
            cells = (f"<td{mark}>{escape(cell)}</td>" for cell, mark in zip(row[1:], marks))
            return f'<tr><th scope="row"{first}>{word}</th>{"".join(cells)}</tr>'

        header = "".join(f"<th>{escape(word)}</th>" for word in ("", *self.experiments))
        body = "".join(
            f'<tbody style="border-top:2px solid">{"".join(line(r, colour) for r in rows)}</tbody>'
            for rows, colour in (
                (self.red, "var(--red,#c62828)"),
                (self.blue, "var(--blue,#1565c0)"),
            )
        )
        return f"<table><thead><tr>{header}</tr></thead>{body}</table>"
