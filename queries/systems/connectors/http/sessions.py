"""A HAR recording as sessions of steps, in the inputs and outputs of a description."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from querist.automata.errors import FormatError, UsageError
from querist.automata.formats.files import PathLike
from querist.automata.symbols import Symbol
from querist.queries.systems.connectors.control import Control
from querist.queries.systems.connectors.http.connector import Http
from querist.queries.systems.connectors.http.har import Exchange, read_har
from querist.queries.systems.connectors.http.json_paths import leaves
from querist.queries.systems.connectors.http.outputs import Outputs
from querist.queries.systems.connectors.http.retrying import SAFE_METHODS, retry_after
from querist.queries.systems.connectors.http.settings import HttpSettings, Request
from querist.queries.systems.connectors.variables import REFERENCE, Variables
from querist.queries.systems.skipping import SKIPPED

WRONG = "Wrong-1!"
"""In a description, this stands for any credential that is refused."""

Session = tuple[str, list[tuple[str, Symbol]]]
_Fields = dict[tuple[object, ...], str]
"""The parts of a request, under keys such as ``("path", 2)`` and ``("form", "user")``."""


def har_sessions(path: PathLike, system: Http) -> list[Session]:
    """The name and the steps of each recorded session. Nothing is sent.

    A request of `reset` starts a new session. A request that is no input is passed over if it
    only reads. Otherwise it ends its session, whose name then says so, because it may have
    changed the state.
    """
    if not isinstance(system, Http):
        raise UsageError(f'{path}: a HAR recording needs a description with connector = "http"')
    recorded, replay = read_har(path), _Replay(system.settings)
    origins = Counter(each.origin for each in recorded if replay.has_line_of(each))
    site = max(origins, key=origins.__getitem__, default="")
    sessions = replay.sessions([each for each in recorded if each.origin == site])
    named = [
        (f"{Path(path).name}, requests {first} to {last}{ending}", steps)
        for first, last, ending, steps in sessions
    ]
    if not named:
        raise FormatError(f"{path}: no session begins with a request that is one of the inputs")
    return named


class _Match(NamedTuple):
    rank: tuple[int, int, int]
    """How many parts are exactly the input's, how few are made up, and how few are extra."""
    fresh: str | None
    """What the recording has in the place of ``{{fresh}}``."""


class _Replay:
    """Follows a recording with the captures and preconditions of a description."""

    def __init__(self, settings: HttpSettings) -> None:
        self._settings = settings
        self._variables = Variables(settings, 0, Http.provides)
        self._variables.fixed |= {"port": "1", "tmp": ""}
        self._control = Control(settings, self._variables, settings.inputs)
        self._outputs = Outputs(settings, self._variables)
        url = self._variables.fill(settings.url[0]) if settings.url else ""
        base = urlsplit(url).path.rstrip("/")
        self._foreign: set[str] = set()
        """The environment's variables whose values the recording never sends."""
        self._templates = {
            id(request): _written_fields(request, base)
            for request in (*settings.inputs.values(), *settings.reset)
        }

    def has_line_of(self, exchange: Exchange) -> bool:
        """Whether some request has its method and path, whatever the variables hold."""
        fields = _recorded_fields(exchange)
        return any(
            all(
                key in fields and ("{{" in text or fields[key] == text)
                for key, text in template.items()
                if key[0] in ("line", "path")
            )
            for template in self._templates.values()
        )

    def sessions(
        self, recorded: list[Exchange]
    ) -> Iterator[tuple[int, int, str, list[tuple[str, Symbol]]]]:
        """The first and last request of each, why it ended early if it did, and its steps."""
        settings, variables = self._settings, self._variables
        sent = "\n".join(text for each in recorded for text in _recorded_fields(each).values())
        self._foreign = {
            name
            for name in variables.used
            if name.startswith("env.") and variables.value(name) not in sent
        }
        lines = {request.send for request in settings.inputs.values()}
        resets = {str(n): each for n, each in enumerate(settings.reset) if each.send not in lines}
        steps: list[tuple[str, Symbol]] = []
        numbers: list[int] = []
        ending = ""
        for exchange in recorded:
            if (place := self._choose(resets, exchange)) is not None:
                if steps:
                    yield numbers[0], numbers[-1], ending, steps
                if steps or ending:
                    self._control.reset()
                steps, numbers, ending = [], [], ""
                self._read(resets[place], exchange)
            elif not ending:
                step = self._step(exchange)
                if step is not None:
                    steps.append(step)
                    numbers.append(exchange.number)
                elif exchange.method not in SAFE_METHODS and not retry_after(exchange.response):
                    ending = f" (request {exchange.number} is no input)"
        if steps:
            yield numbers[0], numbers[-1], ending, steps

    def _step(self, exchange: Exchange) -> tuple[str, Symbol] | None:
        settings, response = self._settings, exchange.response
        named = any(pattern.search(response.text) for pattern in settings.outputs.values())
        if response.status == 304 or (retry_after(response) and not named):
            return None  # The connector has no cache, and would have waited.
        self._variables.drop_popped()
        name = self._choose(settings.inputs, exchange)
        if name is None:
            return None
        output = self._control.step(name, partial(self._read, settings.inputs[name], exchange))
        return None if output == SKIPPED else (name, output)

    def _read(self, request: Request, exchange: Exchange) -> str:
        for text in self._templates[id(request)].values():
            self._variables.fill(text)  # As sending would, this uses up a ``.pop``.
        return self._outputs.read(request, exchange.response, exchange.origin)

    def _choose(self, requests: Mapping[str, Request], exchange: Exchange) -> str | None:
        """The request that fits best."""
        fields = _recorded_fields(exchange)
        matches = {
            name: match
            for name, request in requests.items()
            if (match := self._match(self._templates[id(request)], fields, exchange))
        }
        best = max(matches, key=lambda name: matches[name].rank, default=None)
        if best is not None and (fresh := matches[best].fresh):
            self._variables.fixed["fresh"] = fresh
        return best

    def _match(self, template: _Fields, fields: _Fields, exchange: Exchange) -> _Match | None:
        exact, made_up, fresh = 0, 0, None
        for key, text in template.items():
            if key not in fields:
                if key[0] == "header":  # Browsers leave credentials out of what they save.
                    continue
                return None
            if REFERENCE.sub(lambda name: self._variables.value(name[1]), text) == fields[key]:
                exact += 1
            elif found := self._pattern(text, exchange).fullmatch(fields[key]):
                fresh = found.groupdict().get("fresh") or fresh
            elif "{{fresh}}" in text or WRONG in text:
                made_up += 1
            else:
                return None
        extra = sum(key not in template for key in fields if key[0] != "header")
        return _Match((exact, -made_up, -extra), fresh)

    def _pattern(self, text: str, exchange: Exchange) -> re.Pattern[str]:
        """The recording may have used other credentials, which are as good if they worked."""
        parts = REFERENCE.split(text)
        pattern = re.escape(parts[0])
        for name, literal in zip(parts[1::2], parts[2::2]):
            if name == "fresh":
                pattern += ".+" if "?P<" in pattern else "(?P<fresh>.+)"
            elif name in self._foreign and exchange.response.status not in (401, 403):
                pattern += ".+"
            else:
                pattern += re.escape(self._variables.value(name))
            pattern += re.escape(literal)
        return re.compile(pattern, re.DOTALL)


def _written_fields(request: Request, base: str) -> _Fields:
    path, _, query = request.path.partition("?")
    parts = {k: v for k, v in (request.multipart or {}).items() if isinstance(v, str)}
    headers = {k.lower(): v for k, v in request.headers.items() if k.lower() != "cookie"}
    pairs = parse_qsl(query, keep_blank_values=True)
    fields = _fields(request.method, base + path, pairs, request.form or parts, request.json_body)
    fields |= {("header", name): text for name, text in headers.items()}
    return fields if request.body is None else fields | {("body",): request.body}


def _recorded_fields(each: Exchange) -> _Fields:
    fields = _fields(each.method, each.url.path or "/", each.query, each.form, each.json)
    fields |= {("header", name): text for name, text in each.headers.items()}
    return fields | {("body",): each.body}


def _fields(
    method: str, path: str, query: list[tuple[str, str]], form: Mapping[str, str], document: Any
) -> _Fields:
    segments = path.split("/")
    fields: _Fields = {("line",): f"{method} {len(segments)}"}
    fields |= {("path", place): unquote(text) for place, text in enumerate(segments)}
    fields |= {("query", name): text for name, text in query}
    fields |= {("form", name): text for name, text in form.items()}
    return fields | {
        ("json", *place): value if isinstance(value, str) else json.dumps(value)
        for place, value in leaves(document)
        if value is not None
    }
