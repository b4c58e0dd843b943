"""``querist cover``"""

import builtins
import math
import re
import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from querist.automata.errors import UsageError
from querist.automata.symbols import Symbol, show
from querist.cli.outputs import check_distinct, print_lines
from querist.cli.status import Status
from querist.covering.functions import METHODS, STEP_TIMEOUT, Wrapped, by_name, cover
from querist.covering.plot import check_plot, plot_coverage
from querist.queries.induced import Space
from querist.queries.systems.importing import resolve

TARGET_HELP = (
    "A Python function as module:name or file.py:name; or, after --, a command in which {{name}} "
    "stands for each parameter."
)
RANGE_HELP = "A parameter: x=0.0..1.0 (real), n=1..10 (integer) or flag=bool. Repeatable."


def command(
    target: Annotated[list[str], Argument(metavar="TARGET", help=TARGET_HELP)],
    specs: Annotated[list[str], Option("--range", "-r", metavar="NAME=RANGE", help=RANGE_HELP)],
    outcomes: Annotated[
        int | None, Option("--outcomes", "-m", help="How many outcomes there are, if known.")
    ] = None,
    wanted: Annotated[
        list[str] | None,
        Option("--want", "-w", metavar="OUTCOME", help="An outcome, as printed. Repeatable."),
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw a run over two parameters: .png .svg .pdf.")
    ] = None,
    method: Annotated[str, Option(help=", ".join(METHODS))] = "auto",
    epsilon: Annotated[float | None, Option(help="The least mass of an outcome.")] = None,
    catch: Annotated[
        list[str] | None,
        Option(metavar="EXCEPTION", help="An exception that counts as an outcome. Repeatable."),
    ] = None,
    status_only: Annotated[
        bool, Option("--status-only", help="Ignore what a command prints.")
    ] = False,
    step_timeout: Annotated[
        float, Option(help="The longest that one call may take.")
    ] = STEP_TIMEOUT,
    effort: Annotated[float, Option(help="Scales the search; inf goes on until stopped.")] = 1.0,
    max_queries: Annotated[int | None, Option(help="The most calls.")] = None,
    max_seconds: Annotated[float | None, Option(help="The longest the run may take.")] = None,
    journal: Annotated[Path | None, Option(help="Record answers here, and resume from it.")] = None,
    workers: Annotated[
        int, Option(metavar="N", help="How many random draws are tried at once.")
    ] = 1,
    seed: Annotated[int, Option(help="Fixes every random choice.")] = 0,
) -> None:
    """Find arguments for every outcome of TARGET."""
    ranges = _parse_ranges(specs)
    if wanted and outcomes is not None:
        raise UsageError("give --outcomes or --want, not both")
    if plot is not None:
        check_plot(Space(ranges), plot)
    check_distinct([plot, journal], [target[0].rpartition(":")[0], *target])
    with ExitStack() as stack:
        if len(target) == 1 and "{{" not in target[0]:
            function: Any = resolve(target[0])
        else:
            from querist.covering.commands import Simulation

            program = Simulation(
                _words(target), ranges, status_only=status_only, timeout=step_timeout
            )
            function, step_timeout = stack.enter_context(program), math.inf  # It times itself.
        result = cover(
            _as_printed(function, Space(ranges), wanted) if wanted else function,
            ranges,
            wanted or outcomes,
            method=method,
            epsilon=epsilon,
            catch=tuple(map(_exception, catch or ())),
            effort=effort,
            max_queries=max_queries,
            max_seconds=max_seconds,
            step_timeout=step_timeout,
            journal=journal,
            workers=workers,
            seed=seed,
            progress=True,
        )
    print_lines(result.summary())
    if plot is not None:
        plot_coverage(result, plot)
        print_lines([("Wrote", str(plot))])
    status = Status.after(result.stop_reason)
    if status is Status.OK and not result.complete and (result.failures or wanted or outcomes):
        status = Status.FAULT if result.failures else Status.UNFINISHED
    raise typer.Exit(status)


def _parse_ranges(specs: list[str]) -> dict[str, Any]:
    ranges: dict[str, Any] = {}
    for spec in specs:
        name, _, text = (part.strip() for part in spec.partition("="))
        if name in ranges:
            raise UsageError(f"{name} has two ranges")
        try:
            if not name or "..." in text:
                raise ValueError
            if text.lower() in ("bool", "boolean"):
                ranges[name] = bool
            else:
                low, high = re.split(r"\.\.|:", text)
                ranges[name] = _number(low), _number(high)
        except ValueError:
            examples = "x=0.0..1.0, n=1..10 or flag=bool"
            raise UsageError(f"cannot read the range {spec!r:.80}: write {examples}") from None
    return ranges


def _number(text: str) -> float:
    for base in (10, 0):
        try:
            return int(text, base)
        except ValueError:
            continue
    return float(text)


def _words(target: list[str]) -> list[str]:
    try:
        return target if len(target) > 1 else shlex.split(target[0])
    except ValueError as error:
        raise UsageError(f"cannot read the command {target[0]!r:.80}: {error}") from None


def _exception(name: str) -> Any:
    return getattr(builtins, name) if hasattr(builtins, name) else resolve(name)


def _as_printed(function: Any, space: Space, wanted: list[str]) -> Wrapped:
    """On a command line, ``404`` may stand for a number and ``True`` for a Boolean."""

    def printed(function: Any, arguments: dict[str, Any]) -> Symbol:
        outcome = function(**arguments)
        return next((text for text in (show(outcome), str(outcome)) if text in wanted), outcome)

    return Wrapped(by_name(function, space), printed)
