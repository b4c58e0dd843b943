"""The values that ``{{name}}`` stands for in messages, addresses and commands."""

import html
import json
import os
import re
import sys
from collections.abc import Callable, Collection

from querist.automata.errors import UsageError
from querist.queries.systems.connectors.settings import Settings

REFERENCE = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")
PLACES = frozenset({"address", "url", "command", "server", "reset_command"})
"""The keys that say where a system is. Nothing that it sent may flow into them."""
_ADDRESSES = {"address", "url"}
_DISTINCTIVE = 6
"""A shorter value, such as 1, occurs in other text by chance."""


class Variables:
    def __init__(self, settings: Settings, worker: int, provided: Collection[str]) -> None:
        """`provided` names what the connector will put in `fixed` before it is needed."""
        self.fixed = {"python": sys.executable, "worker": str(worker)}
        self.captured: dict[str, str] = {}
        self.used: dict[str, set[str]] = {}
        """The top-level keys under which each variable appears."""
        for name in (*settings.variables, *settings.capture):
            if name in self.fixed or name in provided:
                table = "capture" if name in settings.capture else "variables"
                raise UsageError(f"{table}.{name}: that name is built in; choose another")
        self.fixed |= dict.fromkeys(settings.capture, "") | settings.variables
        for key, text in settings.texts():
            for name in REFERENCE.findall(text):
                self._declare(name, key, settings, provided)
        for name in (*settings.capture, *settings.variables, *provided):
            if name not in self.used:
                _check_braces(name, settings)
        secrets = {
            value: f"<{name}>"
            for name, keys in self.used.items()
            if name.startswith("env.") and keys - _ADDRESSES
            if (value := settings.as_in_replies(self.fixed[name]))
        }
        self._secrets = [
            (_occurrences(value), secrets[value])
            for value in sorted(secrets, key=len, reverse=True)
        ]

    def _declare(self, name: str, key: str, settings: Settings, provided: Collection[str]) -> None:
        top = key.partition(".")[0]
        self.used.setdefault(name, set()).add(top)
        if name.startswith("env."):
            if name[4:] not in os.environ:
                raise UsageError(f"{key}: the environment variable {name[4:]} is not set")
            self.fixed[name] = os.environ[name[4:]]
        elif name in settings.capture and top in PLACES:
            raise UsageError(f"{key}: the captured value {name} may only be used in messages")
        elif name not in self.fixed and name not in provided:
            known = ", ".join([*self.fixed, *provided, "env.NAME"])
            raise UsageError(f"{key}: there is no variable {name}; there are {known}")

    def fill(self, text: str, quote: Callable[[str], str] = str) -> str:
        """One pass, so a value is never itself searched for variables."""
        if "{{" not in text:
            return text
        values = self.fixed | self.captured
        return REFERENCE.sub(lambda reference: quote(values[reference[1]]), text)

    def generalise(self, text: str) -> str:
        """Name the folder and the port, which are chosen anew and would make every run differ."""
        if self.used.keys() & {"tmp", "file"} and (folder := self.fixed.get("tmp")):
            text = text.replace(folder, "<tmp>")
        if "server" in self.used.get("port", ()):
            text = re.sub(rf"(?:(?<=\w:)|(?<=[Pp]ort )){self.fixed['port']}\b", "<port>", text)
        return text

    def name_captured(self, text: str) -> str:
        """An id or a token also turns up in replies that its own pattern does not match."""
        for name, value in sorted(self.captured.items(), key=lambda item: -len(item[1])):
            if len(value) >= _DISTINCTIVE:
                text = text.replace(value, f"<{name}>")
        return text

    def conceal(self, text: str) -> str:
        """Keep values from the environment out of models, journals and error messages."""
        for pattern, name in self._secrets:
            text = pattern.sub(name, text)
        return text


def _check_braces(name: str, settings: Settings) -> None:
    """``{id}`` would be sent as it stands. Within a script in a command, it may be meant so."""
    single = f"{{{name}}}"
    for key, text in settings.texts():
        if single == text or (single in text and key.partition(".")[0] not in PLACES):
            raise UsageError(f"{key}: a variable needs two pairs of braces: {{{single}}}")


def _occurrences(secret: str) -> re.Pattern[str]:
    text = "".join(map(_spellings, secret))
    return re.compile(text if len(secret) >= _DISTINCTIVE else rf"(?<![^\W_]){text}(?![^\W_])")


def _spellings(character: str) -> str:
    """A pattern for a character as itself, and escaped for a URL, JSON, HTML or a quoted string."""
    if character.isascii() and character.isalnum():
        return character
    data, code = character.encode(errors="surrogateescape"), ord(character)
    escaped = [
        "".join(f"%{byte:02x}" for byte in data),
        "".join(f"\\x{byte:02x}" for byte in data),
        json.dumps(character)[1:-1],
        repr(character)[1:-1],
        f"\\u{code:04x}",
        f"\\{character}",
        html.escape(character),
        *(f"&#{number};" for number in (code, f"{code:03}", f"x{code:x}")),
        "+" if character == " " else character,
        character,
    ]
    return f"(?i:{'|'.join(map(re.escape, dict.fromkeys(escaped)))})"
