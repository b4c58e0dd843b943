"""The TOML file that describes a system."""

import re
from collections.abc import Set
from pathlib import Path
from typing import Any

from querist.automata.errors import FormatError
from querist.automata.formats.files import PathLike, blaming, read_toml
from querist.queries.systems.connectors.base import Connector
from querist.queries.systems.connectors.command import Command
from querist.queries.systems.connectors.http import Http
from querist.queries.systems.connectors.program import Program
from querist.queries.systems.connectors.serial_line import Serial
from querist.queries.systems.connectors.sockets import Tcp, Udp, Unix, WebSocket

VERSION = 1
MAX_EXTENDED = 10
_ORDINARY_WORDS = {"echo", "encode", "decode", "frame", "ignore", "remember", "replies", "terminal"}
CONNECTORS: dict[str, type[Connector[Any]]] = {
    "command": Command,
    "http": Http,
    "program": Program,
    "serial": Serial,
    "tcp": Tcp,
    "udp": Udp,
    "unix": Unix,
    "websocket": WebSocket,
}


def connect(path: PathLike) -> Any:
    """The system that a TOML file describes. Its commands run in the file's folder."""
    keys = _read(Path(path), MAX_EXTENDED)
    with blaming(path):
        connector = CONNECTORS.get(str(keys.pop("connector", None)).lower())
        if connector is None:
            raise FormatError(f"connector: must be one of {', '.join(CONNECTORS)}, above any table")
        _check_placement(keys, connector.schema.model_fields.keys())
        if isinstance(folder := keys.get("folder", "."), str):
            keys["folder"] = Path(path).parent / folder
        return connector(**keys)


def _read(path: Path, depth: int) -> dict[str, Any]:
    """The keys of a file, on top of those of the file that it `extends`."""
    keys = read_toml(path)
    with blaming(path):
        version, extends = keys.pop("version", VERSION), keys.pop("extends", None)
        if str(version) != str(VERSION):
            raise FormatError(f"version: this release reads version {VERSION}, not {version!r:.20}")
        if extends is None:
            return keys
        if not isinstance(extends, str) or not depth:
            raise FormatError("extends: name one other file, which does not lead back to this one")
    inherited = _read(path.parent / extends, depth - 1)
    for key, value in keys.items():
        merges = isinstance(value, dict) and isinstance(inherited.get(key), dict)
        inherited[key] = inherited[key] | value if merges else value
    return inherited


def _check_placement(keys: dict[str, Any], settings: Set[str]) -> None:
    """In TOML, a setting that is added below a table becomes an entry of that table."""
    for table in (
        "inputs",
        "outputs",
        "mask",
        "capture",
        "variables",
        "preconditions",
        "remember",
        "replies",
    ):
        entries = keys.get(table)
        for name, value in entries.items() if isinstance(entries, dict) else ():
            if name in settings and name not in keys and _is_setting(name, value):
                raise FormatError(
                    f"{table}.{name}: {name} is a setting, so move it above the first table; "
                    f"if it does belong here, spell it differently, such as {name.upper()}"
                )


def _is_setting(name: str, value: object) -> bool:
    """Inputs may well be called ``echo`` or ``decode``, so their values must tell."""
    if isinstance(value, dict):
        return False
    if not isinstance(value, str) or name not in _ORDINARY_WORDS:
        return True
    return name in ("encode", "decode") and bool(re.fullmatch(r"[\w./]+:\w+", value))
