"""Writing what a run found. Once queries are spent, no failure here may lose the model."""

import json
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from querist.automata.errors import QueristError, UsageError
from querist.automata.formats import WRITERS, save
from querist.automata.model import Model

Report = Annotated[
    Path | None, Option("--report", metavar="PAGE.html", help="Write a self-contained HTML page.")
]
AsJson = Annotated[bool, Option("--json", help="Print the outcome as JSON, and nothing else.")]


def complain(message: object) -> None:
    print("querist:", *str(message).splitlines(), file=sys.stderr)


def print_lines(lines: Iterable[tuple[str, str]]) -> None:
    for heading, text in lines:
        print(f"{heading:<10}{text}")


def print_json(document: dict[str, object], written: Iterable[Path]) -> None:
    print(json.dumps(document | {"written": list(map(str, written))}))


def keeping_stdout_clear(needed: bool) -> AbstractContextManager[object]:
    """What a system prints must not end up inside the JSON."""
    return redirect_stdout(sys.stderr) if needed else nullcontext()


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
                complain(f"{path} was not written: {error}")
                self.complete = False

    def lines(self) -> list[tuple[str, str]]:
        return [("" if index else "Wrote", str(path)) for index, path in enumerate(self.written)]


def save_everywhere(model: Model, paths: Sequence[Path]) -> tuple[list[Path], bool]:
    """Give the files written, and whether they are all that were asked for."""
    files = Files()
    for path in sorted(paths, key=lambda path: not holds_model(path)):  # Pictures may be slow.
        files.write(path, partial(save, model))
    if not files.complete and not any(map(holds_model, files.written)):
        files.written.append(_rescue(model, paths[0]))
    return files.written, files.complete


def _rescue(model: Model, beside: Path) -> Path:
    """Save under a new name, as a pickle if the model has symbols that JSON cannot hold."""
    folder = beside.parent if os.access(beside.parent, os.W_OK) else None
    descriptor, name = tempfile.mkstemp(".json", f"{beside.stem}-", folder)
    os.close(descriptor)
    path = Path(name)
    try:
        save(model, path)
    except QueristError:
        path = path.rename(path.with_suffix(".pickle"))
        path.write_bytes(pickle.dumps(model))
    return path
