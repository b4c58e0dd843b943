"""The report: one HTML page that loads nothing from anywhere."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from querist.automata.analysis import Diff, Trace
from querist.automata.analysis.differences import SHOWN_CAUSES
from querist.automata.analysis.traces import outputs_of
from querist.automata.drawing import Diagram, state_id
from querist.automata.errors import FormatError, QueristError, UsageError
from querist.automata.formats.files import PathLike, check_writable, write_atomically
from querist.automata.machines import Machine
from querist.automata.machines.separation import access_codes
from querist.automata.model import Model
from querist.automata.symbols import show_distinctly
from querist.automata.wording import headed
from querist.checking.outcome import Check
from querist.learners.result import Result
from querist.reports.chart import Chart, progress_chart

MAX_TRANSITIONS = 200_000
"""A larger machine is left out of the page, and only the given traces can be stepped through."""


def report(
    outcome: Result[Any] | Diff | Check | Model, path: PathLike, title: str | None = None
) -> None:
    """Write the outcome of `learn`, `diff` or `check`, or a model alone, as an HTML page."""
    import jinja2

    check_report_path(path)
    page = _describe(outcome)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    html = templates.get_template("report.html").render(page=page, title=title or Path(path).stem)
    write_atomically(path, html)


def check_report_path(path: PathLike) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise FormatError(f"cannot write {path}: the name of a report must end in .html")
    check_writable(path)


@dataclass
class _Page:
    verdict: str
    mood: str
    summary: list[tuple[str, str]]
    chart: Chart | None = None
    svg: str = ""
    no_picture: str = ""
    machine: dict[str, Any] | None = None
    """What the page needs to run any word."""
    traces: list[dict[str, Any]] = field(default_factory=list)

    def draw(self, make: Callable[[], Diagram]) -> Diagram:
        try:
            diagram = make()
            self.svg = diagram.to_svg()
        except QueristError as error:
            self.no_picture = str(error)
            return Diagram((), ())
        return diagram

    def add_trace(self, title: str, trace: Trace, **where: object) -> None:
        steps = [{"cells": step.shown(), "differs": step.differs} for step in trace.steps]
        self.traces.append({"title": title, "sides": trace.sides, "steps": steps, **where})


def _describe(outcome: object) -> _Page:
    if isinstance(outcome, Diff):
        return _diff_page(outcome)
    if isinstance(outcome, Result):
        good = outcome.converged
        page = _Page("converged" if good else "not converged", "good" if good else "unsure", [])
        page.summary, page.chart = outcome.summary(), progress_chart(outcome)
        return _with_model(page, outcome.model, [])
    if isinstance(outcome, Check):
        (_, verdict), *summary = outcome.summary()
        mood = "bad" if outcome.failed else "good" if outcome.passed else "unsure"
        return _with_model(_Page(verdict, mood, summary), outcome.model, outcome.traces())
    if isinstance(outcome, Model):
        size = f"{len(outcome):,} states, {len(outcome.alphabet):,} inputs"
        return _with_model(_Page("", "", [(type(outcome).__name__, size)]), outcome, [])
    raise UsageError(f"cannot report on a {type(outcome).__name__}")


def _with_model(page: _Page, model: Model, traces: list[tuple[str, Trace]]) -> _Page:
    diagram = page.draw(model.diagram)
    if not isinstance(model, Machine) or len(model) * len(model.alphabet) > MAX_TRANSITIONS:
        for title, trace in traces:
            page.add_trace(title, trace)
        return page
    edges = {
        f"{edge.source} {model.alphabet.code(symbol)}": edge.id
        for edge in diagram.edges
        for symbol in edge.inputs
    }
    outputs = model.shown_outputs()
    page.machine = {
        "inputs": show_distinctly(model.alphabet),
        "outputs": outputs,
        "names": list(map(model.name, range(len(model)))),
        "nodes": {node.state: node.id for node in diagram.nodes},
        "edges": edges,
        "initial": model.initial,
        "onEdges": model.labels_edges,
        "transitions": model.transitions,
        "labels": model.labels,
    }
    if not traces and diagram.nodes:
        access = access_codes(model)
        deepest = max((access.get(node.state, ()) for node in diagram.nodes), key=len)
        if word := model.alphabet.decode(deepest):
            trace = Trace.of(word, {"output": outputs_of(model, word)})
            traces = [("The way to the deepest state", trace)]
    for title, trace in traces:
        page.add_trace(title, trace, words=[model.alphabet.encode(s.inputs) for s in trace.steps])
    return page


def _diff_page(diff: Diff) -> _Page:
    summary = headed("Result", diff.summary())
    page = _Page(*(("equivalent", "good") if diff.equivalent else ("different", "bad")), summary)
    diagram = page.draw(partial(diff.diagram, SHOWN_CAUSES))
    paths = diff.paths() if diagram.nodes else [[]] * SHOWN_CAUSES
    for cause, path in zip(diff.causes, paths):
        steps = zip(pairwise(path), cause.witness.steps)
        taken = [diagram.edge_for(source, *step.inputs) for (source, _), step in steps]
        edges = [edge and edge.id for edge in taken]
        page.add_trace(cause.description, cause.witness, nodes=[*map(state_id, path)], edges=edges)
    return page
