"""The page of each kind of outcome."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from querist.automata.analysis import Cause, Diff, Trace, Verdict
from querist.automata.errors import ModelError, UsageError
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.wording import counted, headed
from querist.checking.outcome import Check
from querist.learners.result import Result
from querist.queries.budget import Cost
from querist.reports.chart import progress_chart
from querist.reports.content import Entry, Mood, Page
from querist.reports.findings import add_findings
from querist.reports.graphs import graph_of, graph_of_witnesses
from querist.reports.terms import terms_in
from querist.reports.views import View

_READ_WHOLE = 40  # States. A larger machine that has parts opens as those.
_DRAWN_WHOLE = 100  # States. A larger one is shown as its parts only.
_MAX_DIVIDED = 20_000  # Transitions. Looking for the parts of more takes seconds.
_RELATED = "abcdefgh"  # What the first changes that are related to a cause are called.
_MOODS: dict[str, Mood] = {"violated": "bad", "stale": "unsure", "undecided": "unsure"}


def describe(outcome: object) -> Page:
    if isinstance(outcome, Result):
        page = _result(outcome)
    elif isinstance(outcome, Check):
        page = _check(outcome)
    elif isinstance(outcome, Diff):
        page = _diff(outcome)
    elif isinstance(outcome, Model):
        page = Page(*(("unfinished", "unsure") if outcome.unfinished else ("", "")))
        _Models(page, outcome).add_findings()
    else:
        raise UsageError(f"cannot report on a {type(outcome).__name__}")
    page.terms = terms_in(page)
    return page


class _Models:
    """The views of a model and of its parts."""

    def __init__(self, page: Page, model: Model, parts: Sequence[Model] = ()) -> None:
        self._page, self._whole = page, None
        own_parts = model.parts if isinstance(model, MealyProduct) else ()
        parts = own_parts or (parts if len(parts) > 1 else ())
        self._shown = [
            (View(part.diagram, graph_of(part), f"Part {number}", is_part=True), part)
            for number, part in enumerate(parts, 1)
        ]
        page.views = [view for view, _ in self._shown]
        if not own_parts and (not parts or len(model) <= _DRAWN_WHOLE):
            self._whole = View(model.diagram, graph_of(model), "Whole")
            if len(model) <= _READ_WHOLE or not parts:
                self._shown = [(self._whole, model)]
                page.views.insert(0, self._whole)
            else:
                page.views.append(self._whole)
        page.subtitle = _size(model, len(parts))
        if model.unfinished is not None:
            page.warnings.append(f"This model is unfinished, and may be wrong: {model.unfinished}.")

    def add_trace(
        self, title: str, trace: Trace, detail: str = "", *, violates: bool = False
    ) -> Entry:
        """Without a whole machine, a trace runs on the part that gives its last output."""
        having = (v for v, part in self._shown if trace.word and trace.word[-1] in part.alphabet)
        view = self._whole or next(having, self._page.views[0])
        return self._page.add_trace(view, title, trace, detail, violates=violates)

    def add_properties(self, verdicts: Sequence[Verdict], trusted: bool) -> None:
        entries = []
        for verdict in sorted(verdicts, key=lambda each: each.status() != "violated"):
            rule, status = verdict.property, verdict.status()
            sentences = [rule.description.rstrip("."), verdict.conclusion(), *verdict.warnings()]
            detail = " ".join(f"{text[0].upper()}{text[1:]}." for text in sentences if text)
            code = rule.definition if rule.name else ""
            mood = _MOODS.get(status, "good" if trusted and not verdict.warnings() else "unsure")
            entries.append(Entry(str(rule), detail, code=code, badge=status, mood=mood))
            for title, trace in verdict.traces():
                entry = self.add_trace(title, trace, rule.description, violates=True)
                entries.append(Entry(title.replace(f" of {rule}:", ":", 1), trace=entry.trace))
        self._page.add_section("Properties", entries, len(verdicts))

    def add_findings(self) -> None:
        failures = len(self._page.sections)
        for view, model in self._shown:
            add_findings(self._page, view, model)
        for section in self._page.sections[failures:] if self._page.mood == "bad" else ():
            section.folded = True


def _result(result: Result[Any]) -> Page:
    page = Page(*(("converged", "good") if result.converged else ("not converged", "unsure")))
    if result.violated:
        page.verdict, page.mood = "property violated", "bad"
    model = result.model
    divisible = len(model) * len(model.alphabet) <= _MAX_DIVIDED or result.product is not None
    models = _Models(page, model, result.parts if divisible else ())
    page.subtitle += f", learned by {result.learner}"
    page.summary = _without(result.summary(), "Model", "Cost", "Property")
    page.figures, page.chart = _figures(result.whole_cost), progress_chart(result)
    if result.cost.reset_cost != 1:
        page.figures.append((f"{result.cost.reset_cost:g}", "inputs a reset is worth"))
    models.add_properties(result.verdicts, result.converged)
    if changes := result.changes:
        causes = changes.causes[: changes.limit]
        entries = [models.add_trace(cause.description, cause.witness) for cause in causes]
        page.add_section("Changes since the earlier model", entries, len(changes.causes))
    models.add_findings()
    return page


def _check(check: Check) -> Page:
    (_, verdict), *summary = check.summary()
    page = Page(verdict, "bad" if check.failed else "good" if check.passed else "unsure")
    page.summary = _without(summary, "Model", "Cost", "Property")
    if check.stop_reason is not None:
        page.figures = _figures(check.cost)
    models = _Models(page, check.model)
    stale = check.mismatch is not None and check.frequency is None
    stale |= any(verdict.status() == "stale" for verdict in check.verdicts)
    if stale and check.verdicts and check.model.unfinished is None:
        page.warnings.append("This model is stale: what holds on it may not hold on the system.")
    if check.mismatch is not None:
        page.add_section("Difference", [models.add_trace(check.mismatch_title(), check.mismatch)])
    models.add_properties(check.verdicts, not page.warnings)
    sessions = replace(check, mismatch=None, verdicts=()).traces()
    entries = [models.add_trace(*titled) for titled in sessions]
    page.add_section("Sessions that the model refuses", entries, len(check.deviations))
    models.add_findings()
    return page


def _diff(diff: Diff) -> Page:
    page = Page(*(("equivalent", "good") if diff.equivalent else ("different", "bad")))
    page.subtitle, page.summary = " against ".join(diff.names), headed("Result", diff.summary())
    for name, reason in zip(diff.names, diff.unfinished):
        if reason is not None:
            page.verdict, page.mood = "unfinished", "unsure"
            page.warnings.append(f"{name} is unfinished, and may be wrong: {reason}.")
    causes = diff.causes[: diff.limit]
    view, routes = _witnesses(diff)
    page.views, entries = [view], []

    def add(name: str, cause: Cause) -> Entry:
        title = f"{name}. {cause.description}"
        return page.add_trace(view, title, cause.witness, moves=routes.get(id(cause), ()))

    for number, cause in enumerate(causes, 1):
        entry = add(str(number), cause)
        for letter, other in zip(_RELATED, cause.related):
            entry.others.append((f"{number}{letter}", add(f"{number}{letter}", other).trace or 0))
        if cause.related:
            entry.detail = (
                f"Also the likely cause of {counted(len(cause.related), 'other change')}."
            )
        entries.append(entry)
    page.add_section("Causes of difference", entries, len(diff.causes))
    return page


def _witnesses(diff: Diff) -> tuple[View, dict[int, list[int]]]:
    """The diff's own picture, with each cause's moves by its id; or else the first model."""
    causes, first = diff.causes[: diff.limit], diff.models[0]
    related = (other for cause in causes for other in cause.related[: len(_RELATED)])
    if every := (*causes, *related):
        with suppress(ModelError):  # Not every kind of diff has a picture.
            graph, routes = graph_of_witnesses(replace(diff, causes=every, limit=len(every)))
            return View(diff.diagram, graph), dict(zip(map(id, every), routes))
    note = f"This is {diff.names[0]}."
    return View(lambda: first.diagram().with_notes(note), graph_of(first)), {}


def _size(model: Model, parts: int) -> str:
    unit = "character set" if getattr(model.alphabet, "spells_text", False) else "symbol"
    facts = [type(model).__name__, counted(len(model), "state")]
    facts += [counted(parts, "part")] * bool(parts)
    return ", ".join([*facts, f"an alphabet of {counted(len(model.alphabet), unit)}"])


def _figures(cost: Cost) -> list[tuple[str, str]]:
    counts = [(f"{cost.resets:,}", "queries"), (f"{cost.symbols:,}", "inputs sent")]
    return [*counts, (f"{cost.seconds:,.1f}", "seconds")]


def _without(summary: list[tuple[str, str]], *headings: str) -> list[tuple[str, str]]:
    """A summary without the parts that the page shows elsewhere."""
    kept, current = [], ""
    for heading, text in summary:
        if (current := heading or current) not in headings:
            kept.append((heading, text))
    return kept
