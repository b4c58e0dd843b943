"""The TOML file of named properties: one table for each, under its name."""

from querist.automata.analysis.properties import KINDS, Property
from querist.automata.errors import FormatError
from querist.automata.formats.files import PathLike, blaming, read_toml

_FORM = f"give each property a [name], and below it a description and one of {', '.join(KINDS)}"


def read_properties(path: PathLike) -> list[Property]:
    """The properties in a file, in its order."""
    tables = read_toml(path)
    with blaming(path):
        if not tables:
            raise FormatError(f"it holds no property; {_FORM}")
        return [_property(name, table) for name, table in tables.items()]


def _property(name: str, table: object) -> Property:
    if not isinstance(table, dict):
        raise FormatError(f"{name} is not a property; {_FORM}")
    keys = {key.lower(): value for key, value in table.items()}
    for key, value in keys.items():
        if isinstance(value, dict):
            raise FormatError(f'a name that holds a dot goes in quotes: ["{name}.{key}"]')
        if key not in (*KINDS, "description"):
            raise FormatError(f"[{name}] cannot have the key {key}; {_FORM}")
        if not (isinstance(value, str) and (value.strip() or key == "description")):
            raise FormatError(f"[{name}]: {key} must be some text in quotes")
    kinds = [key.lower() for key in table if key.lower() in KINDS]
    if len(kinds) != 1:
        raise FormatError(f"[{name}] must have exactly one of {', '.join(KINDS)}")
    description = " ".join(keys.get("description", "").split())
    return KINDS[kinds[0]](keys[kinds[0]], name, description)
