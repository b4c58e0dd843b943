"""Models in files. The suffix of a file's name chooses its format."""

import gc
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from querist.automata.drawing import PICTURES, Diagram
from querist.automata.errors import FormatError, QueristError, UsageError
from querist.automata.formats.codec import decode_symbol, encode_symbol
from querist.automata.formats.files import (
    PathLike,
    blaming,
    checked_suffix,
    read_text,
    write_atomically,
)
from querist.automata.model import Model

__all__ = [
    "check_destination",
    "decode_symbol",
    "encode_symbol",
    "holds_finished_model",
    "load",
    "read_text",
    "save",
    "unfinished_path",
    "write_atomically",
]

READERS = {
    ".json": "querist.automata.formats.envelope",
    ".dot": "querist.automata.formats.dot.reader",
    ".gv": "querist.automata.formats.dot.reader",
    ".kiss2": "querist.automata.formats.kiss2",
    ".kiss": "querist.automata.formats.kiss2",
    ".lark": "querist.automata.formats.lark",
}
"""Modules with ``loads(text) -> Model``."""

WRITERS = {
    ".json": "querist.automata.formats.envelope",
    ".dot": "querist.automata.formats.dot.writer",
    ".gv": "querist.automata.formats.dot.writer",
    ".lark": "querist.automata.formats.lark",
    ".prism": "querist.automata.choosing.prism",
}
"""Modules with ``dumps(model) -> str``."""


def load(path: PathLike) -> Model:
    """Read a model from a JSON, DOT, KISS2 or lark file."""
    if (suffix := Path(path).suffix.lower()) not in READERS:
        known = " ".join(READERS)
        raise FormatError(f"cannot read a model from {path}: the name must end in one of {known}")
    reader = import_module(READERS[suffix])
    text = read_text(path)
    with blaming(path), _collector_paused():
        model: Model = reader.loads(text)
    return model


def save(model: Model | Diagram, path: PathLike, **drawing: Any) -> Path:
    """Write a model as JSON, DOT or lark, or draw it as SVG, PNG or PDF.

    `drawing` goes to `Model.diagram`. A model file always holds the whole model.
    An unfinished model never replaces a finished one: it goes to `unfinished_path`, with a warning.
    Gives the path that was written.
    """
    if not isinstance(model, Model | Diagram):
        raise UsageError(f"only a model can be saved, not a {type(model).__name__}")
    suffix = check_destination(path)
    if isinstance(model, Model) and model.unfinished is not None and holds_finished_model(path):
        beside = save(model, unfinished_path(path))
        message = f"{path} holds a finished model, so the unfinished one was saved as {beside}"
        warnings.warn(message, stacklevel=2)
        return beside
    content: str | bytes
    if suffix not in WRITERS:
        diagram = model if isinstance(model, Diagram) else model.diagram(**drawing)
        content = diagram.render(suffix[1:])
    elif isinstance(model, Diagram):
        raise UsageError(f"a diagram can only be saved as a picture, not as {suffix}")
    else:
        with blaming(path):
            content = import_module(WRITERS[suffix]).dumps(model)
    write_atomically(path, content)
    return Path(path)


def holds_finished_model(path: PathLike) -> bool:
    """Whether `path` is a file that loads as a model that is not marked as unfinished."""
    try:
        return os.path.isfile(path) and load(path).unfinished is None
    except QueristError:
        return False


def unfinished_path(path: PathLike) -> Path:
    """Where to keep an unfinished model that may not go to `path`: ``a.partial.json``."""
    return Path(path).with_suffix(".partial" + Path(path).suffix)


def check_destination(path: PathLike) -> str:
    """Fail before any long work if `save` could not write to `path`. Gives the suffix."""
    return checked_suffix(path, [*WRITERS, *PICTURES], "a model or its picture")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Readers make many small objects and no cycles. Searching those took a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
