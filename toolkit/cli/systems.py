"""From the SYSTEM argument, and the options that describe it, to a system and its words."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from querist.automata.errors import UsageError
from querist.automata.formats import READERS, load
from querist.automata.symbols import Alphabet, Symbol, Word, show_distinctly
from querist.cli.resolve import resolve

SYSTEM_HELP = "A model file, or a Python function, class or object as module:name or file.py:name."

Characters = Annotated[
    str | None,
    typer.Option(
        "--alphabet",
        "-a",
        metavar="CHARACTERS",
        help="The inputs, one character each. A function then receives strings.",
    ),
]
Inputs = Annotated[
    list[str] | None,
    typer.Option("--input", "-i", metavar="NAME", help="One input by name. Repeatable."),
]


def open_system(name: str) -> Any:
    if Path(name).suffix.lower() in READERS and (":" not in name or Path(name).exists()):
        return load(name)
    if ":" not in name:
        raise UsageError(f"{name} is no system. Give one of these: {SYSTEM_HELP}")
    return resolve(name)


def choose_alphabet(
    system: object, characters: str | None, names: Sequence[str] | None
) -> Iterable[Symbol]:
    own: Iterable[Symbol] | None = getattr(system, "alphabet", None)
    if characters is not None and names:
        raise UsageError("give --alphabet or --input, not both")
    if characters is not None:
        return characters
    if names:
        return names if own is None else _by_name(names, Alphabet(own))
    if own is None:
        raise UsageError("the system has no `alphabet` of its own: give --alphabet or --input")
    return own


def parse_word(text: str, alphabet: Iterable[Symbol]) -> Word:
    """Characters if every input is one; else names, quoted as in a shell if they hold spaces."""
    inputs = Alphabet(alphabet)
    if all(type(symbol) is str and len(symbol) == 1 for symbol in inputs):
        return tuple(text if " " in inputs else text.replace(" ", ""))
    try:
        return _by_name([text] if text in inputs else shlex.split(text), inputs)
    except ValueError as error:
        raise UsageError(f"cannot read the word {text!r:.80}: {error}") from None


def _by_name(names: Iterable[str], alphabet: Alphabet) -> Word:
    """Names of inputs that are not strings, such as ``200``, stand for those inputs."""
    shown = dict(zip(show_distinctly(alphabet), alphabet))
    return tuple(name if name in alphabet else shown.get(name, name) for name in names)
