"""The options that `bench` and `zulu` share, and what they show while their runs go on."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from querist.cli.messages import complain
from querist.cli.status import Status

Journal = Annotated[
    Path, Option(metavar="FILE", help="Keeps finished runs, to go on after an interruption.")
]
Workers = Annotated[int, Option(metavar="N", help="Runs that go on at once.")]
Cluster = Annotated[
    str | None,
    Option(
        "--cluster", "--executor", metavar="ADDRESS", help="Make the runs on this Dask scheduler."
    ),
]


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        complain("interrupted; the same command goes on from here")
        raise typer.Exit(Status.INTERRUPTED) from None


@contextmanager
def progress(title: str, failure: Callable[[Any], str]) -> Iterator[Callable[[Any, int], None]]:
    """Gives a function of each result and their number in all. `failure` words a failed one."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    quiet, said = not sys.stderr.isatty(), set()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=quiet) as bar:
        line = bar.add_task(title, total=None)

        def on_result(result: Any, total: int) -> None:
            bar.update(line, total=total, advance=1)
            if result.failure is not None and (message := failure(result)) not in said:
                said.add(message)
                complain(message)

        yield on_result
