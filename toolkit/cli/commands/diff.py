"""``querist diff``"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from querist import reports
from querist.automata.analysis import diff
from querist.automata.analysis.differences import SHOWN_CAUSES
from querist.automata.errors import UsageError
from querist.automata.formats import check_destination, load, save
from querist.cli import outputs
from querist.cli.outputs import files_option
from querist.cli.status import Status
from querist.reports.page import check_report_path


def command(
    first: Annotated[Path, Argument(metavar="A", help="A model file.")],
    second: Annotated[Path, Argument(metavar="B", help="Another model file.")],
    output: Annotated[
        list[Path] | None, files_option("Draw the differences: .svg .png .pdf.")
    ] = None,
    report: outputs.Report = None,
    as_json: outputs.AsJson = False,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="The most causes to list and draw.")
    ] = SHOWN_CAUSES,
) -> None:
    """List the shortest differences in behaviour between two models, grouped by cause.

    The exit status is 0 if there are none, 1 if there are, and 3 if a model is unfinished.
    """
    pictures = output or []
    for path in pictures:
        check_destination(path)
        if outputs.holds_model(path):
            raise UsageError(f"cannot write {path}: differences are drawn as .svg, .png or .pdf")
    if report is not None:
        check_report_path(report)
    outputs.check_distinct([*pictures, report], [first, second])

    found = diff(load(first), load(second), limit=limit)
    names = (first, second) if first.name == second.name else (first.name, second.name)
    legend = "A is {} and B is {}.".format(*names)
    files = outputs.Files()
    for path in pictures:
        files.write(path, lambda path: save(found.diagram().with_notes(legend), path))
    files.write(report, partial(reports.report, found, title=legend[:-1]))
    if as_json:
        outputs.print_json(reports.as_json(found), files.written)
    else:
        print(legend, found, *[""] * bool(files.written), sep="\n")
        outputs.print_lines(files.lines())
    if not files.complete:
        raise typer.Exit(Status.BAD_INPUT)
    if any(found.unfinished):
        raise typer.Exit(Status.UNFINISHED)
    raise typer.Exit(Status.OK if found.equivalent else Status.DIFFERENT)
