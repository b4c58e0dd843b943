"""``querist learn``"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from querist.automata.errors import UsageError
from querist.automata.formats import check_destination, load
from querist.automata.model import Model
from querist.cli.outputs import check_distinct, print_lines, save_everywhere
from querist.cli.resolve import resolve
from querist.cli.status import Status
from querist.cli.systems import (
    SYSTEM_HELP,
    Characters,
    Inputs,
    choose_alphabet,
    open_system,
    parse_word,
)
from querist.learners.registry import LEARNERS
from querist.learning import learn
from querist.queries.equivalence import ExactEquivalence, PACEquivalence, RandomWp
from querist.queries.errors import NondeterminismError


def register(app: typer.Typer) -> None:
    app.command("learn")(command)


def command(
    system: Annotated[str, Argument(metavar="SYSTEM", help=SYSTEM_HELP)],
    output: Annotated[
        list[Path] | None,
        Option("--output", "-o", help="Write the model: .json .dot .svg .png .pdf. Repeatable."),
    ] = None,
    alphabet: Characters = None,
    inputs: Inputs = None,
    examples: Annotated[
        list[str] | None,
        Option("--example", "-e", metavar="WORD", help="A word worth trying. Repeatable."),
    ] = None,
    learner: Annotated[str, Option("--learner", "-l", help=", ".join(LEARNERS))] = "auto",
    equivalence: Annotated[str, Option(help="auto, exact, pac or random-wp.")] = "auto",
    effort: Annotated[float, Option(help="Scales testing; inf tests until stopped.")] = 1.0,
    max_queries: Annotated[int | None, Option(help="The most resets or calls.")] = None,
    max_states: Annotated[int | None, Option(help="The most states.")] = None,
    max_seconds: Annotated[float | None, Option(help="The longest the run may take.")] = None,
    seed: Annotated[int, Option(help="Fixes every random choice.")] = 0,
) -> None:
    """Learn a model of SYSTEM by asking it questions."""
    paths = output or []
    for path in paths:
        check_destination(path)
    check_distinct(paths, [system])
    target = open_system(system)
    symbols = choose_alphabet(target, alphabet, inputs)
    if equivalence == "exact" and not isinstance(target, Model):
        raise UsageError("--equivalence exact needs a model file as the system")
    oracles = {
        "auto": lambda: None,
        "exact": lambda: ExactEquivalence(load(system)),
        "pac": PACEquivalence,
        "random-wp": RandomWp,
    }
    if equivalence not in oracles:
        raise UsageError(f"--equivalence is one of {', '.join(oracles)}")
    try:
        result = learn(
            target,
            symbols,
            resolve(learner) if ":" in learner else learner,
            equivalence=oracles[equivalence](),  # type: ignore[operator]
            examples=[parse_word(text, symbols) for text in examples or ()],
            effort=effort,
            max_queries=max_queries,
            max_states=max_states,
            max_seconds=max_seconds,
            seed=seed,
            progress=True,
        )
    except NondeterminismError as error:
        result = error.result
    print_lines(result.summary())
    written, complete = save_everywhere(result.model, paths)
    print_lines(("Wrote", str(path)) for path in written)
    raise typer.Exit(Status.after(result.stop_reason) if complete else Status.BAD_INPUT)
