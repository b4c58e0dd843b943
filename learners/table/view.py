"""An observation table, and a step of a run, as text and as HTML."""

from dataclasses import dataclass
from html import escape


@dataclass(frozen=True, repr=False)
class TableView:
    experiments: tuple[str, ...]
    red: tuple[tuple[str, ...], ...]
    """Each row's word, then its cells."""
    blue: tuple[tuple[str, ...], ...]

    def __repr__(self) -> str:
        header = ("", *self.experiments)
        widths = [max(map(len, column)) for column in zip(header, *self.red, *self.blue)]

        def line(row: tuple[str, ...]) -> str:
            return " | ".join(map(str.ljust, row, widths)).rstrip()

        rule = "-+-".join("-" * width for width in widths)
        return "\n".join([line(header), rule, *map(line, self.red), rule, *map(line, self.blue)])

    def _repr_html_(self) -> str:
        def section(rows: tuple[tuple[str, ...], ...], colour: str) -> str:
            lines = "".join(
                f'<tr><th style="color:{colour};text-align:left">{escape(word)}</th>'
                + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
                + "</tr>"
                for word, *cells in rows
            )
            return f'<tbody style="border-top:2px solid">{lines}</tbody>'

        header = "".join(f"<th>{escape(word)}</th>" for word in ("", *self.experiments))
        body = section(self.red, "#c62828") + section(self.blue, "#1565c0")
        return f"<table><thead><tr>{header}</tr></thead>{body}</table>"


@dataclass(frozen=True, repr=False)
class Step:
    """One move of a table learner, and the table after it."""

    action: str
    """``start``, ``close``, ``make_consistent``, ``counterexample`` or ``hypothesis``."""
    explanation: str
    table: TableView

    def __repr__(self) -> str:
        return f"{self.explanation}\n{self.table}\n"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.explanation)}</p>{self.table._repr_html_()}"
