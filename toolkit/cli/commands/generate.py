"""``querist generate``"""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from querist.automata.errors import FormatError, UsageError
from querist.automata.formats import encode_symbol, load, write_atomically
from querist.automata.languages import NestedAutomaton
from querist.automata.machines import DFA
from querist.automata.pushdown.generation import generate
from querist.automata.symbols import show_word
from querist.automata.wording import counted
from querist.cli.messages import complain
from querist.cli.status import Status


def command(
    source: Annotated[Path, Argument(metavar="MODEL", help="A DFA or a nested automaton.")],
    count: Annotated[
        int | None,
        Option(
            "--count",
            "-n",
            min=0,
            metavar="N",
            help="How many words. By default, enough to cover every transition.",
        ),
    ] = None,
    rejected: Annotated[
        bool, Option("--rejected", help="Write near misses, which the model rejects.")
    ] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FOLDER", help="Write a file for each word, for a fuzzer."
        ),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print each word as a JSON string or array on its line.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="Fixes every random choice.")] = 0,
) -> None:
    """Write varied words that MODEL accepts, or nearly accepts.

    Each word is printed on a line of its own. Words with line ends or other control characters
    are made only with --json or --output.
    """
    model = load(source)
    if not isinstance(model, DFA | NestedAutomaton):
        kind = type(model).__name__
        raise UsageError(f"generate needs a DFA or a nested automaton, and {source} is a {kind}")
    if output is not None and as_json:
        raise UsageError("give --output or --json, not both")
    plain = output is None and not as_json
    words = generate(model.alphabet, model.table, count, seed, rejected, one_line=plain)
    if output is not None:
        _write_corpus(words, output)
        print(f"Wrote {counted(len(words), 'word')} to {output}")
    for word in words if output is None else ():
        print(_json(word) if as_json else _text(word))
    if count is not None and len(words) < count:
        complain(f"only {counted(len(words), 'word')} could be found")
    if model.unfinished is not None:
        complain(f"the model is unfinished, so the system may answer otherwise: {model.unfinished}")
        raise typer.Exit(Status.UNFINISHED)


def _json(word: Any) -> str:
    return json.dumps(word if isinstance(word, str) else list(map(encode_symbol, word)))


def _text(word: Any) -> str:
    return word if isinstance(word, str) else show_word(word) if word else ""


def _write_corpus(words: list[Any], folder: Path) -> None:
    """As in libFuzzer's corpora, a file is named by its content, so none is ever replaced."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FormatError(f"cannot write {folder}: {error.strerror}") from None
    for word in words:
        content = _text(word).encode()
        write_atomically(folder / hashlib.sha1(content, usedforsecurity=False).hexdigest(), content)
