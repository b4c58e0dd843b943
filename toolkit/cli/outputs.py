"""Writing what a run found. Once queries are spent, no failure here may lose the model."""

import os
import pickle
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from querist.automata.errors import QueristError, UsageError
from querist.automata.formats import WRITERS, save
from querist.automata.model import Model


def complain(message: object) -> None:
    print("querist:", *str(message).splitlines(), file=sys.stderr)


def print_lines(lines: Iterable[tuple[str, str]]) -> None:
    for heading, text in lines:
        print(f"{heading:<10}{text}")


def check_distinct(written: Iterable[Path | None], read: Iterable[str | Path]) -> None:
    """Refuse to write a file twice, or over one that the command reads."""
    taken = {os.path.realpath(path): "is read by this command" for path in read}
    for path in filter(None, written):
        real = os.path.realpath(path)
        if real in taken:
            raise UsageError(f"cannot write {path}: it {taken[real]}")
        taken[real] = "is named twice"


def save_everywhere(model: Model, paths: Sequence[Path]) -> tuple[list[Path], bool]:
    """Give the files written, and whether they are all that were asked for."""
    written = []
    for path in sorted(paths, key=lambda path: not _holds_model(path)):  # Pictures may be slow.
        try:
            save(model, path)
            written.append(path)
        except QueristError as error:
            complain(f"{path} was not written: {error}")
    complete = len(written) == len(paths)
    if not complete and not any(map(_holds_model, written)):
        written.append(_rescue(model, paths[0]))
    return written, complete


def _holds_model(path: Path) -> bool:
    return path.suffix.lower() in WRITERS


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
