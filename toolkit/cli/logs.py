"""The options that name logs and their columns."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from querist.automata.errors import UsageError

Traces = Annotated[
    list[Path] | None,
    Option("--traces", metavar="LOG", help="Recorded sessions: CSV, JSON Lines, XES or HAR."),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="ROLE=NAME",
        help="The column of a log that holds the case, input, output or time. Repeatable.",
    ),
]


def chosen_columns(options: Iterable[str] | None) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for option in options or ():
        role, equals, name = option.partition("=")
        if not equals:
            raise UsageError(f"--column takes ROLE=NAME, such as case=user, not {option!r:.40}")
        if (role := role.strip().lower()) in chosen:
            raise UsageError(f"--column names the {role} twice; join columns as {role}=A+B")
        chosen[role] = name.strip()
    return chosen
