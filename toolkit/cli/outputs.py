"""Writing what a run found. Once queries are spent, no failure here may lose the model."""

import json
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from querist.automata.errors import QueristError, UsageError
from querist.automata.formats import WRITERS, envelope, save
from querist.automata.model import Model
from querist.automata.wording import headed, laid_out
from querist.cli.messages import complain


def files_option(help: str) -> Any:
    return Option("--output", "-o", metavar="FILE", help=f"{help} Repeatable.")


ModelFiles = Annotated[
    list[Path] | None, files_option("Write the model: .json .dot .svg .png .pdf.")
]
Report = Annotated[
    Path | None, Option("--report", metavar="PAGE.html", help="Write a self-contained HTML page.")
]
AsJson = Annotated[bool, Option("--json", help="Print the outcome as JSON, and nothing else.")]


def print_lines(lines: Iterable[tuple[str, str]]) -> None:
    for line in laid_out(lines):
        print(line)


def print_json(document: dict[str, object], written: Iterable[Path]) -> None:
    print(json.dumps(document | {"written": list(map(str, written))}))


@contextmanager
def keeping_stdout_clear(needed: bool) -> Iterator[None]:
    """What a system prints, or a program that it starts, must not end up inside the JSON."""
    with ExitStack() as stack:
        if needed:
            stack.callback(os.close, original := os.dup(1))
            stack.callback(os.dup2, original, 1)
            os.dup2(2, 1)
            stack.enter_context(redirect_stdout(sys.stderr))
        yield


def check_distinct(written: Iterable[Path | None], read: Iterable[str | Path]) -> None:
    """Refuse to write a file twice, or over one that the command reads."""
    taken = {os.path.realpath(path): "is read by this command" for path in read}
    for path in filter(None, written):
        real = os.path.realpath(path)
        if real in taken:
            raise UsageError(f"cannot write {path}: it {taken[real]}")
        taken[real] = "is named twice"


def holds_model(path: Path) -> bool:
    return path.suffix.lower() in WRITERS


class Files:
    """Writes each file that can be written, and says which could not."""

    def __init__(self) -> None:
        self.written: list[Path] = []
        self.complete = True

    def write(self, path: Path | None, writer: Callable[[Path], object]) -> None:
        if path is not None:
            try:
                writer(path)
                self.written.append(path)
            except QueristError as error:
                cause = str(error).removeprefix("cannot write ").removeprefix(f"{path}: ")
                complain(f"{path} was not written: {cause}")
                self.complete = False

    def save(self, model: Model, paths: Sequence[Path], drawn: Model | None = None) -> None:
        """If `model` gets into no model file because one of `paths` fails, it gets a new one.

        Pictures show `drawn` instead, if that is given.
        """
        for path in sorted(paths, key=lambda path: not holds_model(path)):  # Pictures may be slow.
            self.write(path, partial(save, model if drawn is None or holds_model(path) else drawn))
        if not self.complete and not any(map(holds_model, self.written)):
            self.written += _rescue(model, paths[0])

    def lines(self) -> list[tuple[str, str]]:
        return headed("Wrote", map(str, self.written))


def _rescue(model: Model, beside: Path) -> list[Path]:
    """Save under a new name, as a pickle if the model has symbols that JSON cannot hold."""
    try:
        suffix, content = ".json", envelope.dumps(model).encode(errors="backslashreplace")
    except QueristError:
        try:
            suffix, content = ".pickle", pickle.dumps(model)
        except Exception:  # Pickling runs the symbols' own code.
            return []
    for folder in (beside.parent, Path(tempfile.gettempdir())):
        with suppress(OSError):
            descriptor, name = tempfile.mkstemp(suffix, f"{beside.stem:.100}-", folder)
            try:
                with open(descriptor, "wb") as file:
                    file.write(content)
            except OSError:
                os.unlink(name)
                raise
            return [Path(name)]
    return []
