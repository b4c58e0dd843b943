"""Writing a page: one HTML file that loads nothing from anywhere."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from querist.automata.formats.files import (
    PathLike,
    checked_suffix,
    write_atomically,
)

if TYPE_CHECKING:
    from querist.automata.analysis import Diff
    from querist.automata.model import Model
    from querist.checking.outcome import Check
    from querist.learners.result import Result
    from querist.learners.steps import Step


def report(
    outcome: Result[Any] | Diff | Check | Model | Sequence[Step],
    path: PathLike,
    title: str | None = None,
) -> None:
    """Write the outcome of `learn`, `diff` or `check`, a model, or a learner's steps as a page."""
    check_report_path(path)
    title = title or Path(path).stem
    if isinstance(outcome, list | tuple):
        from querist.reports.steps import describe_steps

        html = _render("steps.html", title, describe_steps(outcome))
    else:
        from querist.reports.outcomes import describe

        html = _render("report.html", title, describe(outcome))
    write_atomically(path, html)


def check_report_path(path: PathLike) -> None:
    checked_suffix(path, [".html", ".htm"], "a report")


def _render(template: str, title: str, page: object) -> str:
    import jinja2

    from querist.automata.drawing import markup, style

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    colours = {  # The style sheet gives each colour of a diagram its value in either theme.
        style.INK: "ink",
        style.FAINT: "faint",
        style.PALE: "pale",
        style.FILL: "fill",
        style.HIGHLIGHT: "bad",
        style.HIGHLIGHT_FILL: "bad-fill",
        markup.OUTPUT_COLOUR: "accent",
    }
    for tone, (outline, filling) in style.TONES.items():
        colours |= {outline: tone, filling: f"{tone}-fill"}
    return templates.get_template(template).render(page=page, title=title, colours=colours)
