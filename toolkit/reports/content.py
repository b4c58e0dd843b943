"""What a report's page holds, as its template reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from querist.automata.analysis import Trace
from querist.automata.symbols import Word
from querist.reports.chart import Chart
from querist.reports.views import View

Mood: TypeAlias = Literal["good", "bad", "unsure", ""]


@dataclass
class Entry:
    """A line of the list beside the diagram."""

    title: str
    detail: str = ""
    trace: int | None = None
    """The trace that it opens, counted from 1."""
    others: list[tuple[str, int]] = field(default_factory=list)
    """Further traces of the same thing, each with a short name."""
    code: str = ""
    badge: str = ""
    mood: Mood = ""


@dataclass
class Section:
    title: str
    entries: list[Entry]
    total: int
    """How many there are, listed or not."""
    about: str = ""
    folded: bool = False
    unfolded: int | None = None
    """How many entries can be seen at first, if not all."""


@dataclass
class Page:
    verdict: str = ""
    mood: Mood = ""
    subtitle: str = ""
    warnings: list[str] = field(default_factory=list)
    """Reasons to doubt the model, which stand above it."""
    summary: list[tuple[str, str]] = field(default_factory=list)
    figures: list[tuple[str, str]] = field(default_factory=list)
    """Numbers, each with what it counts."""
    chart: Chart | None = None
    terms: list[tuple[str, str]] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    traces: list[dict[str, Any]] = field(default_factory=list)

    def add_section(
        self,
        title: str,
        entries: list[Entry],
        total: int = 0,
        about: str = "",
        folded: bool = False,
    ) -> None:
        if entries:
            self.sections.append(Section(title, entries, total or len(entries), about, folded))

    def add_trace(
        self,
        view: View,
        title: str,
        trace: Trace,
        detail: str = "",
        *,
        violates: bool = False,
        moves: Sequence[int] = (),
    ) -> Entry:
        """An entry for a trace that shows its own outputs, and not the model's.

        Without `moves`, the page finds out which of the view's moves the trace takes.
        """
        rows = view.rows_of_trace(trace)
        for row, move in zip(rows, moves):
            row["move"] = move
        return self._entry(
            view, title, detail, rows=rows, sides=trace.sides, loop=trace.loop, violates=violates
        )

    def add_word(
        self,
        view: View,
        title: str,
        word: Word,
        detail: str = "",
        *,
        outputs: Word = (),
        key_step: int | None = None,
    ) -> Entry:
        """An entry for a run of the model. It opens at `key_step`, counted from 1."""
        rows = view.rows_of_word(word, outputs)
        return self._entry(view, title, detail, rows=rows, key=key_step)

    def _entry(self, view: View, title: str, detail: str, **fields: object) -> Entry:
        self.traces.append(
            {"view": self.views.index(view), "title": title, "detail": detail, **fields}
        )
        return Entry(title, detail, len(self.traces))

    def to_json(self) -> dict[str, Any]:
        return {"views": [view.to_json() for view in self.views], "traces": self.traces}
