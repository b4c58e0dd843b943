"""The values that ``{{name}}`` stands for in messages, addresses and commands."""

import os
import random
import re
import string
import sys
from collections.abc import Callable, Collection, Sequence

from querist.automata.errors import UsageError
from querist.queries.systems.connectors.concealing import DISTINCTIVE, Concealer, Span
from querist.queries.systems.connectors.settings import Settings

REFERENCE = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")
PLACES = frozenset({"address", "url", "command", "server", "reset_command"})
"""The keys that say where a system is. Nothing that it sent may flow into them."""
FRESH_LENGTH = 12
_ADDRESSES = {"address", "url"}
_NO_SECRET = re.compile(
    r"(\w+://)?((localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)(:\d+)?(/[\w/]{0,4}$|(?=[/?]|$)))?"
)
"""The start of an address that gives nothing away: the scheme, and a host on this machine."""


class Variables:
    """The values of one connector: constants, the environment's, and what was captured."""

    def __init__(self, settings: Settings, worker: int, provided: Collection[str]) -> None:
        """`provided` names what the connector will put in `fixed` before it is needed."""
        self.fixed = {"python": sys.executable, "worker": str(worker)}
        self.captured: dict[str, list[str]] = {}
        """The values that each capture holds, oldest first."""
        self.used: dict[str, set[str]] = {}
        """The top-level keys under which each variable appears."""
        self.bounds = dict.fromkeys([*settings.capture, *settings.captured_by_inputs()], 1)
        """How many values each capture can hold."""
        for name in settings.remember:
            if name not in self.bounds:
                raise UsageError(f"remember.{name}: nothing captures {name}")
        self.bounds |= settings.remember
        for name in (*settings.variables, *self.bounds):
            if name in self.fixed or name in provided:
                table = "capture" if name in self.bounds else "variables"
                raise UsageError(f"{table}.{name}: that name is built in; choose another")
        self.fixed |= dict.fromkeys(self.bounds, "") | settings.variables
        self._draws_fresh = "fresh" not in self.fixed
        self.fixed.setdefault("fresh", _fresh())
        self._selections: dict[str, tuple[str, str]] = {}
        self._popped: set[tuple[str, str]] = set()
        self._seen: dict[str, str] = {}
        for key, text in settings.texts():
            for name in REFERENCE.findall(text):
                self._declare(name, key, provided)
        for name in (*self.bounds, *settings.variables, *provided):
            if name not in self.used:
                _check_braces(name, settings)
        self._concealer = Concealer(
            {
                secret: f"<{name}>"
                for name in self.used
                if name.startswith("env.") and (secret := self._secret(name, settings))
            }
        )

    def _declare(self, name: str, key: str, provided: Collection[str]) -> None:
        top = key.partition(".")[0]
        capture, _, which = name.rpartition(".")
        if capture in self.bounds and name not in self.fixed:
            places = map(str, range(1, self.bounds[capture] + 1))
            if which not in ("pop", *places):
                raise UsageError(
                    f"{key}: after {capture} write .pop or a place from .1 to "
                    f".{self.bounds[capture]}; `remember` says how many values it keeps"
                )
            self._selections[name] = capture, which
            name = capture
        self.used.setdefault(name, set()).add(top)
        if name.startswith("env."):
            if name[4:] not in os.environ:
                raise UsageError(f"{key}: the environment variable {name[4:]} is not set")
            self.fixed[name] = os.environ[name[4:]]
        elif name in self.bounds and top in PLACES:
            raise UsageError(f"{key}: the captured value {name} may only be used in messages")
        elif name not in self.fixed and name not in provided:
            known = ", ".join([*self.fixed, *provided, "env.NAME"])
            raise UsageError(f"{key}: there is no variable {name}; there are {known}")

    def _secret(self, name: str, settings: Settings) -> str:
        """What must be concealed of a value from the environment."""
        value = self.fixed[name]
        if self.used[name] - _ADDRESSES:
            return value.strip().replace("\r\n", "\n")  # As a reply that repeats it reads.
        port = re.compile(rf":\{{\{{\s*{re.escape(name)}\s*\}}\}}(/|$)")
        if value.isdigit() and any(port.search(text) for _, text in settings.texts()):
            return ""
        return _NO_SECRET.sub("", value.strip(), count=1)

    def reset(self) -> None:
        """Forget what was captured, and draw a new ``{{fresh}}``."""
        self.captured.clear()
        self._popped.clear()
        self._seen.clear()
        if self._draws_fresh and "fresh" in self.used:
            self.fixed["fresh"] = _fresh()

    def capture(self, name: str, value: str) -> None:
        """Keep a value, unless it is held already. Past the bound, the oldest is forgotten."""
        values = self.captured.setdefault(name, [])
        if value not in values:
            values.append(value)
            del values[: -self.bounds[name]]
        if len(value) >= DISTINCTIVE:
            self._seen[value] = name

    def drop_popped(self) -> None:
        """Forget the values that ``{{name.pop}}`` gave. Within a step it gives the same one."""
        while self._popped:
            name, value = self._popped.pop()
            self.captured[name] = [each for each in self.captured[name] if each != value]

    def value(self, name: str) -> str:
        """What ``{{name}}`` stands for now."""
        name, which = self._selections.get(name, (name, ""))
        values = self.captured.get(name, [])
        place = len(values) if not which else 1 if which == "pop" else int(which)
        return values[place - 1] if 0 < place <= len(values) else self.fixed[name]

    def fill(self, text: str, quote: Callable[[str], str] = str) -> str:
        """Replace the variables in one pass, so a value is never itself searched for more."""
        if "{{" not in text:
            return text
        return REFERENCE.sub(lambda reference: quote(self.use(reference[1])), text)

    def use(self, name: str) -> str:
        """The value of ``{{name}}`` for a message that is being sent."""
        value = self.value(name)
        capture, which = self._selections.get(name, (name, ""))
        if which == "pop" and self.captured.get(capture):
            self._popped.add((capture, value))
        return value

    def generalise(self, text: str) -> str:
        """Name the values that are chosen anew, and would make every run differ."""
        if self.used.keys() & {"tmp", "file"} and (folder := self.fixed.get("tmp")):
            text = text.replace(folder, "<tmp>")
        if "server" in self.used.get("port", ()):
            text = re.sub(rf"(?:(?<=\w:)|(?<=[Pp]ort )){self.fixed['port']}\b", "<port>", text)
        if self._draws_fresh and "fresh" in self.used:
            fresh = self.fixed["fresh"]
            data = fresh.encode()
            for spelling in (fresh, fresh.upper(), fresh.capitalize(), data.hex(), data.hex(" ")):
                text = text.replace(spelling, "<fresh>")
        return text

    def name_captured(self, text: str) -> str:
        """Name each id or token captured since the reset, also where its pattern does not match."""
        for value in sorted(self._seen, key=len, reverse=True):
            if (shown := self.generalise(value)) != "<fresh>":
                text = text.replace(shown, f"<{self._seen[value]}>")
        return text

    def captured_spans(self, text: str) -> list[Span]:
        """Where `name_captured` would replace something."""
        return [each.span() for value in self._seen for each in re.finditer(re.escape(value), text)]

    @property
    def has_secrets(self) -> bool:
        return bool(self._concealer)

    def conceal(self, text: str, spared: Sequence[Span] = ()) -> str:
        """Keep values from the environment out of models, journals and error messages."""
        return self._concealer.conceal(text, spared)


def _fresh() -> str:
    """A name that is valid nearly anywhere. No seed repeats it: the server may remember it."""
    generator = random.SystemRandom()
    rest = generator.choices(string.ascii_lowercase + string.digits, k=FRESH_LENGTH - 1)
    return generator.choice(string.ascii_lowercase) + "".join(rest)


def _check_braces(name: str, settings: Settings) -> None:
    """``{id}`` would be sent as it stands. Within a script in a command, it may be meant so."""
    single = f"{{{name}}}"
    for key, text in settings.texts():
        if single == text or (single in text and key.partition(".")[0] not in PLACES):
            raise UsageError(f"{key}: a variable needs two pairs of braces: {{{single}}}")
