"""``querist render``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from querist.automata.errors import UsageError
from querist.automata.formats import check_destination, load, save
from querist.automata.languages import NestedAutomaton, TextDFA
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.cli.messages import complain
from querist.cli.outputs import check_distinct, files_option
from querist.cli.systems import parse_word


def command(
    source: Annotated[Path, Argument(metavar="MODEL", help="A model file.")],
    output: Annotated[
        list[Path] | None,
        files_option(
            "Write .svg .png .pdf .json .dot or .lark. "
            "By default, an SVG named after MODEL in the current folder."
        ),
    ] = None,
    show_all: Annotated[
        bool, Option("--show-all", help="Draw the sink too, and spell out every input.")
    ] = False,
    trace: Annotated[
        str | None, Option(metavar="WORD", help="Highlight the path of this word.")
    ] = None,
    minimize: Annotated[bool, Option("--minimize", help="Merge equivalent states first.")] = False,
    regex: Annotated[
        bool, Option("--regex", help="Print a regular expression for a DFA, in place of the SVG.")
    ] = False,
) -> None:
    """Draw MODEL, or convert it to another format."""
    model = load(source)
    paths = output or ([] if regex else [_fresh(Path(source.stem + ".svg"))])
    for path in paths:
        check_destination(path)
    check_distinct(paths, [source])

    if regex:
        print(_pattern(model))
    drawing: dict[str, object] = {"show_all": show_all}
    if minimize and trace is None and isinstance(model, NestedAutomaton):
        model = model.minimize()
    elif minimize or trace is not None:
        if not isinstance(model, Machine):
            raise UsageError("--trace and --minimize need a DFA, Moore machine or Mealy machine")
        model = model.minimize() if minimize else model
        word = (
            trace or "" if isinstance(model, TextDFA) else parse_word(trace or "", model.alphabet)
        )
        model.state_after(word)  # A path that breaks off must not be drawn as if it were whole.
        drawing["highlight"] = model.steps(word)
    for path in paths:
        save(model, path, **drawing)
        print(f"Wrote {path}")


def _pattern(model: Model) -> str:
    if not isinstance(model, DFA):
        advice = "; write it as .lark" * isinstance(model, NestedAutomaton)
        raise UsageError(f"--regex needs a DFA, not a {type(model).__name__}{advice}")
    if model.unfinished is not None:
        complain(f"the model is unfinished, so the pattern may be wrong: {model.unfinished}")
    return model.to_regex()


def _fresh(path: Path) -> Path:
    if path.exists():
        raise UsageError(f"{path} exists; to replace it, name it with --output")
    return path
