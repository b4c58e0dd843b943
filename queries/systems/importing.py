"""From an import path to the Python object that it stands for."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from querist.automata.errors import QueristError, UsageError


def resolve(path: str) -> Any:
    """The object at ``module:name`` or ``file.py:name``. The name may be dotted."""
    place, _, name = path.rpartition(":")
    if not place or not name:
        raise UsageError(f"{path} names no Python object: write module:name or file.py:name")
    try:
        found: Any = _import_file(Path(place)) if place.endswith(".py") else _import_module(place)
    except QueristError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot import {place}: {type(error).__name__}: {error}") from error
    for part in name.split("."):
        if not hasattr(found, part):
            raise UsageError(f"{place} has no {name!r}")
        found = getattr(found, part)
    return found


def _import_module(name: str) -> ModuleType:
    _search_first(os.getcwd())
    return importlib.import_module(name)


def _import_file(file: Path) -> ModuleType:
    """Import under the file's own name if that is free, so that workers can import it too."""
    if not file.is_file():
        raise UsageError(f"there is no file {file}")
    location, name = os.path.abspath(file), file.stem
    _search_first(os.path.dirname(location))
    while name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == location:
            return sys.modules[name]
        name += "_"
    spec: Any = importlib.util.spec_from_file_location(name, location)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _search_first(folder: str) -> None:
    """Let users' code import its neighbours, as it can when Python runs it."""
    if folder not in sys.path:
        sys.path.insert(0, folder)
    importlib.invalidate_caches()
