"""The TOML file that describes a system."""

import tomllib
from collections.abc import Set
from pathlib import Path
from typing import Any

from querist.automata.errors import FormatError
from querist.automata.formats.files import PathLike, blaming, read_text
from querist.queries.systems.connectors.base import Connector
from querist.queries.systems.connectors.command import Command
from querist.queries.systems.connectors.http import Http
from querist.queries.systems.connectors.program import Program
from querist.queries.systems.connectors.tcp import Tcp

VERSION = 1
MAX_BYTES = 1 << 20
CONNECTORS: dict[str, type[Connector[Any]]] = {
    "command": Command,
    "http": Http,
    "program": Program,
    "tcp": Tcp,
}


def connect(path: PathLike) -> Any:
    """The system that a TOML file describes. Its commands run in the file's folder."""
    text = read_text(path, MAX_BYTES)
    with blaming(path):
        try:
            keys = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise FormatError(f"not valid TOML: {error}") from None
        version, name = keys.pop("version", VERSION), keys.pop("connector", None)
        if str(version) != str(VERSION):
            raise FormatError(f"version: this release reads version {VERSION}, not {version!r:.20}")
        connector = CONNECTORS.get(str(name).lower())
        if connector is None:
            raise FormatError(f"connector: must be one of {', '.join(CONNECTORS)}, above any table")
        _check_placement(keys, connector.schema.model_fields.keys())
        if isinstance(folder := keys.get("folder", "."), str):
            keys["folder"] = Path(path).parent / folder
        return connector(**keys)


def _check_placement(keys: dict[str, Any], settings: Set[str]) -> None:
    """In TOML, a setting that is added below a table becomes an entry of that table."""
    for table in ("inputs", "outputs", "mask", "capture", "variables", "preconditions", "remember"):
        entries = keys.get(table)
        for name, value in entries.items() if isinstance(entries, dict) else ():
            if name in settings and not isinstance(value, dict) and name not in keys:
                raise FormatError(
                    f"{table}.{name}: {name} is a setting, so move it above the first table; "
                    f"if it does belong here, spell it differently, such as {name.upper()}"
                )
