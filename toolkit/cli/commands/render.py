"""``querist render``"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from querist.automata.errors import UsageError
from querist.automata.formats import check_destination, load, save
from querist.automata.machines import Machine
from querist.cli.outputs import check_distinct
from querist.cli.systems import parse_word


def register(app: typer.Typer) -> None:
    app.command("render")(command)


def command(
    source: Annotated[Path, Argument(metavar="MODEL", help="A model file.")],
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write .svg .png .pdf .json or .dot. Repeatable. "
            "By default, an SVG named after MODEL in the current folder.",
        ),
    ] = None,
    show_all: Annotated[
        bool, Option("--show-all", help="Draw the sink too, and spell out every input.")
    ] = False,
    trace: Annotated[
        str | None, Option(metavar="WORD", help="Highlight the path of this word.")
    ] = None,
    minimize: Annotated[bool, Option("--minimize", help="Merge equivalent states first.")] = False,
) -> None:
    """Draw MODEL, or convert it to another format."""
    model = load(source)
    paths = output or [_fresh(Path(source.stem + ".svg"))]
    for path in paths:
        check_destination(path)
    check_distinct(paths, [source])

    drawing: dict[str, object] = {"show_all": show_all}
    if minimize or trace is not None:
        if not isinstance(model, Machine):
            raise UsageError("--trace and --minimize need a DFA, Moore machine or Mealy machine")
        model = model.minimize() if minimize else model
        word = parse_word(trace or "", model.alphabet)
        model.state_after(word)  # A path that breaks off must not be drawn as if it were whole.
        drawing["highlight"] = model.steps(word)
    for path in paths:
        save(model, path, **drawing)
        print(f"Wrote {path}")


def _fresh(path: Path) -> Path:
    if path.exists():
        raise UsageError(f"{path} exists; to replace it, name it with --output")
    return path
