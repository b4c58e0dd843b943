"""A description in the making, and its text as commented TOML."""

import textwrap
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import tomlkit

from querist.drafting.names import snake, unused
from querist.queries.systems.connectors.http.settings import HttpSettings
from querist.queries.systems.connectors.variables import REFERENCE

FRESH = "{{fresh}}"
FRESH_PASSWORD = "Aa1!" + FRESH
"""For an account that the inputs themselves register. It meets the usual rules."""
ID_IN_PATH = r"(?<=/)(?:\d+|[0-9a-f-]{16,})(?=/|$)"
_RESERVED = {"python", "worker", "tmp", "port", "fresh", "braces", *HttpSettings.model_fields}
_WIDTH = 100


@dataclass
class Input:
    send: str
    comments: list[str] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)
    """One of the keys `json`, `form`, `multipart` and `body`, if there is a body."""
    capture: dict[str, str] = field(default_factory=dict)

    def table(self) -> dict[str, Any]:
        keys = {"headers": self.headers} if self.headers else {}
        return {"send": self.send, **keys, **self.body} | (
            {"capture": self.capture} if self.capture else {}
        )


@dataclass
class Draft:
    title: str
    url: str = ""
    """At first the address that the source names, which may be a path alone."""
    server: list[str] = field(default_factory=list)
    folder: str = "."
    restart: bool = False
    reset: list[Input] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, Input] = field(default_factory=dict)
    capture: dict[str, str] = field(default_factory=dict)
    mask: dict[str, str] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)
    numbers: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    """What each environment variable must hold."""
    lasting: list[str] = field(default_factory=list)
    """The inputs that change a thing which no input made."""
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if (line := printable(text)) not in self.notes:
            self.notes.append(line)

    def literal(self, text: str) -> str:
        """Text from the source, which must not be able to name a variable."""
        if "{{" in text:
            self.variables["braces"] = "{{"
        return text.replace("{{", "{{braces}}")

    def env(self, name: str, meaning: str, new: bool = False) -> str:
        """A reference to the environment variable for `name`; if `new`, to one not yet in use."""
        name = f"APP_{snake(name).removeprefix('x_').upper() or 'SECRET'}"
        name = unused(name, self.environment) if new else name
        self.environment.setdefault(name, printable(meaning))
        return f"{{{{env.{name}}}}}"

    def variable(self, name: str, initial: str) -> str:
        """Declare a variable, and return its name: `name` if that is free."""
        name = unused(snake(name) or "value", {*self.variables, *_RESERVED})
        self.variables[name] = initial
        return name

    def drop_unused(self) -> None:
        """Remove the variables that no request is left to use."""
        requests = [*self.reset, *self.inputs.values()]
        used = set(REFERENCE.findall(repr([self.headers, *(each.table() for each in requests)])))
        for table in (self.variables, self.capture, *(each.capture for each in requests)):
            for name in table.keys() - used:
                del table[name]
        self.numbers = [name for name in dict.fromkeys(self.numbers) if name in used]
        self.environment = {k: v for k, v in self.environment.items() if f"env.{k}" in used}

    def toml(self) -> str:
        lines = _comment(self.title)
        lines += _comment("Learning sends these requests in every order: use a test instance.")
        if self.environment:
            lines += _comment("Set these in the environment:")
            lines += [f"#     {name}: {text}"[:_WIDTH] for name, text in self.environment.items()]
        for note in self.notes:
            lines += _comment(note)
        lines += ["version = 1", 'connector = "http"', _entry("url", self.url)]
        settings = {
            "server": self.server,
            "folder": self.folder != "." and self.folder,
            "restart": self.restart,
            "headers": self.headers,
            "reset": [_brief(each) for each in self.reset],
        }
        lines += [_entry(key, value) for key, value in settings.items() if value]
        if not self.reset and not self.restart:
            lines += _comment(
                "A reset drops cookies and captured values, and draws a new {{fresh}}. If the "
                "server keeps more that changes its answers, name a request that clears it:"
            )
            lines.append('# reset = "POST /test/reset"')
        if self.numbers:
            lines.append(_entry("numbers", self.numbers) + "  # Sent in JSON without quotes.")
        lines += self._inputs()
        for name, entries, comment in (
            ("capture", self.capture, "Taken from any reply."),
            ("variables", self.variables, "Constants, and what a capture holds until it is made."),
            ("mask", self.mask, "Hidden in the paths of redirects."),
        ):
            if entries:
                lines += [
                    "",
                    f"[{name}]  # {comment}",
                    *(_entry(*pair) for pair in entries.items()),
                ]
        return "\n".join(lines) + "\n"

    def _inputs(self) -> list[str]:
        lines = []
        for name, each in self.inputs.items():
            lines += ["", *(line for text in each.comments for line in _comment(text))]
            lines.append(f"[inputs.{tomlkit.key(name).as_string()}]")
            lines += [_entry(*pair) for pair in each.table().items()]
        return lines


def in_url(template: str) -> str:
    """A part of a path or a query, escaped but for its variables, which are escaped when sent."""
    parts = REFERENCE.split(template)
    parts[::2] = [quote(part, safe=",:@", errors="replace") for part in parts[::2]]
    parts[1::2] = [f"{{{{{name}}}}}" for name in parts[1::2]]
    return "".join(parts)


def printable(text: str) -> str:
    """One line that can neither end a comment nor drive a terminal."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(printable(text), _WIDTH - 2)]


def _brief(request: Input) -> object:
    table = request.table()
    return table if len(table) > 1 else request.send


def _entry(key: str, value: object) -> str:
    return f"{tomlkit.key(key).as_string()} = {_value(value)}"


def _value(value: object) -> str:
    """On one line, and without nulls, which TOML lacks."""
    if isinstance(value, dict):
        entries = [_entry(str(key), part) for key, part in value.items() if part is not None]
        return f"{{ {', '.join(entries)} }}" if entries else "{}"
    if isinstance(value, list):
        return f"[{', '.join(_value(part) for part in value if part is not None)}]"
    if (
        isinstance(value, str)
        and value.isprintable()
        and "'" not in value
        and set(value) & {*'\\"'}
    ):
        return f"'{value}'"
    # "\e" is newer than Python's reader.
    return "\\\\".join(
        part.replace("\\e", "\\u001b") for part in tomlkit.item(value).as_string().split("\\\\")
    )
