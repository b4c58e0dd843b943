"""The options that state properties, which ``check`` and ``learn`` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Never = Annotated[
    list[str] | None,
    Option(
        "--never",
        metavar="PATTERN",
        help="Steps that must not occur: 'logout pay/200'. Repeatable.",
    ),
]
Always = Annotated[
    list[str] | None,
    Option(
        "--always", metavar="PATTERN", help="A pattern that every run must keep to. Repeatable."
    ),
]
Ltl = Annotated[
    list[str] | None,
    Option(
        "--ltl",
        metavar="FORMULA",
        help="A temporal formula: 'G (logout -> !pay/200 W login)'. Repeatable.",
    ),
]
Files = Annotated[
    list[Path] | None,
    Option("--properties", metavar="FILE.toml", help="A file of named properties. Repeatable."),
]
StopAtViolation = Annotated[
    bool,
    Option("--stop-at-violation", help="End the run once the system has violated a property."),
]
