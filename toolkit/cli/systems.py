"""The options that describe a system and how to reach it, and words as users type them."""

import shlex
from collections.abc import Iterable, Sequence
from typing import Annotated

from typer import Option

from querist.automata.errors import UsageError
from querist.automata.symbols import Alphabet, Symbol, Word, show_distinctly
from querist.automata.text import is_characters
from querist.queries.dispatch.cluster import connect
from querist.queries.systems.source import Source

SYSTEM_HELP = (
    "A .toml file that describes a server or a program; a model file; or a Python function, class "
    "or object, as module:name or file.py:name."
)

Characters = Annotated[
    str | None,
    Option(
        "--alphabet",
        "-a",
        metavar="CHARACTERS",
        help="The inputs, one character each. A function then receives strings.",
    ),
]
Inputs = Annotated[
    list[str] | None,
    Option("--input", "-i", metavar="NAME", help="One input by name. Repeatable."),
]
Calls = Annotated[
    list[str] | None,
    Option(
        "--call", metavar="CALL", help="Make a method of SYSTEM an input: 'seek(0)'. Repeatable."
    ),
]
RejectOn = Annotated[
    list[str] | None,
    Option(metavar="EXCEPTION", help="SYSTEM accepts a word unless it raises this. Repeatable."),
]
Workers = Annotated[int, Option(metavar="N", help="How many instances of SYSTEM answer at once.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the workers on this Dask scheduler.")
]
StepTimeout = Annotated[
    float | None,
    Option(metavar="SECONDS", help="When a step counts as hung. By default 60 for Python code."),
]


def choose_alphabet(
    system: object, characters: str | None, names: Sequence[str] | None
) -> Iterable[Symbol]:
    own: Iterable[Symbol] | None = Source.of(system).setting("alphabet")
    chosen = given_alphabet(own, characters, names)
    if own is None:
        if chosen is None:
            where = "as a class attribute" if isinstance(system, type) else "of its own"
            raise UsageError(f"the system has no `alphabet` {where}: give --alphabet or --input")
        return chosen
    Alphabet(own).encode(chosen or ())  # Names an input that the system lacks.
    return own if chosen is None else chosen


def given_alphabet(
    own: Iterable[Symbol] | None, characters: str | None, names: Sequence[str] | None
) -> Iterable[Symbol] | None:
    """The inputs that the options name, if they name any."""
    if characters is not None and names:
        raise UsageError("give --alphabet or --input, not both")
    if characters is not None and len(set(characters)) < len(characters):
        raise UsageError(
            f"--alphabet takes each character as an input, and {characters!r:.60} repeats one; "
            "give each longer name with its own --input"
        )
    return _by_name(names, Alphabet(own or ())) if names else characters


def share_code(system: str, cluster: str | None) -> None:
    """A file that was named by its path is on no worker's import path, so send it there."""
    file = system.rpartition(":")[0]
    if cluster is not None and file.endswith(".py"):
        with connect(cluster) as client:
            try:
                client.upload_file(file)
            except Exception as error:  # Whatever importing the file raised over there.
                raise UsageError(f"the cluster cannot import {file}: {error!r}") from error


def parse_word(text: str, alphabet: Iterable[Symbol]) -> Word:
    """Characters if every input is one; else names, quoted as in a shell if they hold spaces."""
    inputs = Alphabet(alphabet)
    if is_characters(inputs):
        return tuple(text if " " in inputs else text.replace(" ", ""))
    try:
        return _by_name([text] if text in inputs else shlex.split(text), inputs)
    except ValueError as error:
        raise UsageError(f"cannot read the word {text!r:.80}: {error}") from None


def _by_name(names: Iterable[str], alphabet: Alphabet) -> Word:
    """Names of inputs that are not strings, such as ``200``, stand for those inputs."""
    shown = dict(zip(show_distinctly(alphabet), alphabet))
    return tuple(name if name in alphabet else shown.get(name, name) for name in names)
