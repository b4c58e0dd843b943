"""Systems by name: as the command line takes them, and as exported tests record them."""

import inspect
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from querist.automata.errors import QueristError, UsageError
from querist.automata.formats import READERS, load
from querist.automata.formats.files import PathLike
from querist.automata.model import Model
from querist.queries.systems.importing import resolve
from querist.queries.systems.methods import Methods
from querist.queries.systems.parser import Parser


def open_system(
    name: PathLike,
    *,
    calls: Sequence[str] = (),
    reject_on: Sequence[str] = (),
    folder: PathLike = "",
) -> Any:
    """The system in a TOML file or a model file, or at ``module:name`` or ``file.py:name``.

    With `calls`, the Python object's methods are the system. With `reject_on`, the names of
    exceptions, it is a parser. Files are found from `folder`.
    """
    name = os.fspath(name)
    if calls and reject_on:
        raise UsageError("--call is for objects and --reject-on for functions; give one")
    if _is_data_file(name):
        if calls or reject_on:
            raise UsageError("--call and --reject-on need a Python object as the system")
        if not name.lower().endswith(".toml"):
            return load(Path(folder, name))
        from querist.queries.systems.connectors import connect

        return connect(Path(folder, name))
    if ":" not in name:
        raise UsageError(
            f"{name} names no system: give a .toml file, a model file, module:name or file.py:name"
        )
    found = _resolve_from(name, folder)
    if calls:
        return _tried(Methods(found, calls), name)
    if reject_on:
        if not callable(found) or isinstance(found, Model):
            raise UsageError(f"--reject-on needs a function, and {name} is none")
        return Parser(found, *(_exception(each, folder) for each in reject_on))
    if _is_plain_class(found):
        return _tried(Methods(found), name)
    return _called(found, name) if _is_factory(found) else found


def source_file(name: str) -> Path | None:
    """The file that defines a system which has been opened."""
    if _is_data_file(name):
        return Path(name)
    place = name.rpartition(":")[0]
    file = place if place.endswith(".py") else getattr(sys.modules.get(place), "__file__", None)
    return Path(file) if file else None


def relative_name(name: str, folder: PathLike) -> str:
    """`name` as `open_system` must be given it with this `folder`."""
    if _is_data_file(name):
        return _relative(name, folder)
    place, _, attribute = name.rpartition(":")
    if "." not in place and os.path.isfile(f"{place}.py"):  # Importable from here only.
        place += ".py"
    return f"{_relative(place, folder)}:{attribute}" if place.endswith(".py") else name


def _relative(file: str, folder: PathLike) -> str:
    real = Path(file).parent.resolve() / Path(file).name
    return Path(os.path.relpath(real, Path(folder).resolve())).as_posix()


def _is_data_file(name: str) -> bool:
    return Path(name).suffix.lower() in (*READERS, ".toml") and (
        ":" not in Path(name).name or os.path.exists(name)
    )


def _resolve_from(name: str, folder: PathLike) -> Any:
    return resolve(os.path.join(folder, name) if ".py:" in name else name)


def _is_plain_class(found: object) -> bool:
    """A class that takes no argument and is no system can only be meant for its methods."""
    if not isinstance(found, type) or hasattr(found, "step") or found.__module__ == "builtins":
        return False
    try:
        return not inspect.signature(found).parameters
    except ValueError:
        return False


def _is_factory(found: object) -> bool:
    """A function that takes no word can only be there to make the system."""
    return inspect.isfunction(found) and not inspect.signature(found).parameters


def _called(function: Callable[[], object], name: str) -> Any:
    try:
        return function()
    except QueristError:
        raise
    except Exception as error:
        raise UsageError(f"cannot call {name}: {type(error).__name__}: {error}") from error


def _tried(methods: Methods, name: str) -> Methods:
    """Make one object, so that a slip in a name is bad input and not a fault of the system."""
    _called(methods.reset, name)
    methods.close()
    return methods


def _exception(name: str, folder: PathLike) -> type[Exception]:
    found = _resolve_from(name if ":" in name else f"builtins:{name}", folder)
    if not (isinstance(found, type) and issubclass(found, Exception)):
        raise UsageError(f"{name} is not a class of exceptions")
    return found
