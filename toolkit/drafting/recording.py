"""A description from a HAR recording."""

import re
from collections import Counter
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from querist.automata.errors import FormatError
from querist.drafting import names
from querist.drafting.draft import FRESH, FRESH_PASSWORD, ID_IN_PATH, Draft, Input, in_url
from querist.drafting.schemas import NIL_UUID
from querist.drafting.selection import Selection
from querist.drafting.tracing import Replies, Source
from querist.queries.systems.connectors.concealing import DISTINCTIVE
from querist.queries.systems.connectors.http.cookies import split_cookies
from querist.queries.systems.connectors.http.har import FORM, MULTIPART, Exchange
from querist.queries.systems.connectors.http.json_paths import leaves, parse_json
from querist.queries.systems.connectors.http.sessions import WRONG
from querist.queries.systems.connectors.variables import REFERENCE

_ASSET_TYPES = {"font", "image", "manifest", "media", "ping", "script", "stylesheet", "websocket"}
_ASSET_MEDIA = re.compile(r"(image|font|audio|video)/|text/css|\w+/(x-)?javascript|.*event-stream")
_ASSET_PATH = re.compile(r"\.(css|m?js|map|ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf|wasm)$")
_BROWSER_HEADERS = re.compile(
    r"accept-.*|cache-control|connection|content-(length|type)|cookie|dnt|host|if-(none|mod).*|origin"
    r"|pragma|priority|proxy-.*|range|referer|sec-.*|te|upgrade.*|user-agent|transfer-encoding"
    r"|baggage|trace.*|.*-trace.*|.*(request|correlation)-id|x-forwarded-.*|x-client-data"
)
"""Those that the connector sets, or that say nothing to the application."""


class _Candidate(NamedTuple):
    path: str
    tags: tuple[str, ...]
    name: str


def from_recording(recorded: list[Exchange], selection: Selection, preferred: str = "") -> Draft:
    """The inputs come from one site: `preferred` if it was recorded, else the busiest."""
    wanted = [each for each in recorded if not _is_asset(each)]
    origins = Counter(each.origin for each in wanted)
    if not origins:
        raise FormatError("the recording has no answered request but for pictures and scripts")
    site = next((each for each in origins if f"{preferred}/".startswith(f"{each}/")), None)
    site = site or origins.most_common(1)[0][0]
    draft = Draft("Described by `querist init` from a recording.", site)
    if others := [each for each in origins if each != site]:
        draft.note(f"Requests to {', '.join(others):.200} were left out.")
    _Writer(draft, [each for each in wanted if each.origin == site]).write(selection)
    return draft


def _is_asset(exchange: Exchange) -> bool:
    if exchange.method == "OPTIONS" or exchange.resource_type in _ASSET_TYPES:
        return True
    media_type = exchange.response.header("content-type") or ""
    looks = _ASSET_MEDIA.match(media_type) or _ASSET_PATH.search(exchange.url.path.lower())
    return exchange.method == "GET" and (bool(looks) or exchange.response.status == 101)


class _Writer:
    """Turns each request into a template. Requests with equal templates are one input."""

    def __init__(self, draft: Draft, recorded: list[Exchange]) -> None:
        self._draft, self._recorded = draft, recorded
        self._replies = Replies()
        self._inputs: dict[int, Input] = {}
        """By the number of each exchange."""
        self._variables: dict[tuple[object, str], str] = {}
        self._typed: set[str] = set()
        """The values that the client was the first to use."""
        self._private: dict[str, str] = {}
        """What stands for each credential and each name of a user."""
        self._new_names: dict[str, str] = {}
        self._logins = _accepted_logins(recorded)

    def write(self, selection: Selection) -> None:
        draft = self._draft
        self._find_accounts()
        self._find_new_names()
        self._add_earlier_cookies()
        distinct: dict[str, Input] = {}
        for exchange in self._recorded:
            request = self._template(exchange)
            known = self._inputs[exchange.number] = distinct.setdefault(
                repr(request.table()), request
            )
            self._replies.add(exchange)
            if known is not request:
                continue
            if names.is_reset(exchange.method, exchange.url.path):
                draft.reset.append(request)
                continue
            name = names.snake(REFERENCE.sub("", unquote(request.send.partition("?")[0])))
            name += "_wrong" if WRONG in repr(request) else ""
            request.comments = [
                f"Request {exchange.number}, which gave {exchange.response.status}."
            ]
            draft.inputs[names.unused(name if "_" in name else f"{name}_root", draft.inputs)] = (
                request
            )
        self._select(selection)

    def _select(self, selection: Selection) -> None:
        """Keep the chosen inputs, the logins, and those whose replies any of them needs."""
        inputs = self._draft.inputs
        paths = {name: each.send.split()[1].partition("?")[0] for name, each in inputs.items()}
        kept = {
            each.name for each in selection.apply([_Candidate(paths[n], (), n) for n in inputs])
        }
        kept |= {n for n in inputs if names.is_login(paths[n]) or names.is_registration(paths[n])}
        for _ in inputs:
            used = set(REFERENCE.findall(repr([inputs[name].table() for name in kept])))
            needed = {name for name, each in inputs.items() if used & each.capture.keys()}
            if needed <= kept:
                break
            kept |= needed
        self._draft.inputs = {name: each for name, each in inputs.items() if name in kept}

    def _find_accounts(self) -> None:
        """Replace users and passwords first, since they may also occur in earlier requests."""
        accepted = {value for each in self._logins for _, value in _account(each)}
        for exchange in self._recorded:
            path = exchange.url.path
            made = exchange.response.status == 201 and not names.is_login(path)
            for kind, value in _account(exchange):
                if value in self._private:
                    continue
                domain = "@example.com" if "@" in value else ""
                if accepted and value not in accepted:
                    stand_in = WRONG if kind == "password" else WRONG + domain
                elif made or names.is_registration(path):
                    stand_in = FRESH_PASSWORD if kind == "password" else FRESH + domain
                else:
                    meaning = f"the {kind} of request {exchange.number}"
                    stand_in = self._draft.env(kind, meaning, new=True)
                self._private[value] = stand_in

    def _find_new_names(self) -> None:
        """A name that the user gave to a new thing would be taken from the second query on."""
        for place, exchange in enumerate(self._recorded):
            if exchange.method == "POST" and exchange.response.status < 400:
                for name, value in _fields(exchange):
                    earlier = (each.response.body for each in self._recorded[:place])
                    if names.is_title(name) and not any(value in body for body in earlier):
                        self._new_names[value] = self._draft.literal(value) + FRESH

    def _add_earlier_cookies(self) -> None:
        """A session that began before the recording is a credential too."""
        replies = [pair for each in self._recorded for pair in each.response.headers]
        given = {value.partition("=")[0] for name, value in replies if name == "set-cookie"}
        sent = [split_cookies(each.headers.get("cookie", "")) for each in self._recorded]
        earlier = [
            name
            for name in dict.fromkeys(name for pairs in sent for name, _ in pairs)
            if name not in given and names.is_credential(name)
        ]
        if earlier and not self._logins:
            self._draft.headers["Cookie"] = "; ".join(
                f"{self._draft.literal(name)}={self._draft.env(name, f'the cookie {name}')}"
                for name in earlier
            )

    def _template(self, exchange: Exchange) -> Input:
        segments = [unquote(each) for each in (exchange.url.path or "/").split("/")]
        path = "/".join(
            in_url(self._segment(names.singular(before), segment, exchange))
            for before, segment in zip(["", *segments], segments)
        )
        query = "&".join(
            f"{quote(name, '[]')}={in_url(self._value(name, value, exchange))}"
            for name, value in exchange.query
            if name != "_" and not names.looks_random(name)  # "_" defeats caches.
        )
        request = Input(f"{exchange.method} {path}" + (f"?{query}" if query else ""))
        for name, value in exchange.headers.items():
            if name == "authorization":
                word, space, rest = (
                    value.rpartition(" ") if value.count(" ") == 1 else ("", "", value)
                )
                credential = self._value(
                    "token" if word != "Basic" else "basic_auth", rest, exchange
                )
                request.headers["Authorization"] = self._draft.literal(word + space) + credential
            elif name == "accept":
                if "json" in value and "*/*" not in value:
                    request.headers["Accept"] = self._draft.literal(value)
            elif not _BROWSER_HEADERS.fullmatch(name):
                request.headers[name.title()] = self._value(name, value, exchange)
        self._add_body(request, exchange)
        return request

    def _add_body(self, request: Input, exchange: Exchange) -> None:
        if exchange.media_type in (FORM, MULTIPART):
            fields: dict[str, Any] = {
                name: {"filename": f"{FRESH}.txt", "content": "example"}
                if name in exchange.filenames
                else self._value(name, value, exchange)
                for name, value in exchange.form.items()
            }
            request.body = {"form" if exchange.media_type == FORM else "multipart": fields}
        elif exchange.body:
            document = _document(exchange)
            if document is None:
                request.body = {"body": self._value("body", exchange.body, exchange)}
            else:
                request.body = {"json": self._json("", document, exchange)}
            if exchange.media_type and (
                document is None or exchange.media_type != "application/json"
            ):
                request.headers["Content-Type"] = self._draft.literal(exchange.media_type)

    def _json(self, name: str, value: Any, exchange: Exchange) -> Any:
        if isinstance(value, dict):
            inherited = names.is_password(name) and name  # As in {"password": {"new": ...}}.
            return {k: self._json(inherited or k, part, exchange) for k, part in value.items()}
        if isinstance(value, list):
            return [self._json(name, part, exchange) for part in value]
        if type(value) not in (str, int):
            return value
        template = self._value(name, str(value), exchange)
        if type(value) is str:
            return template
        if reference := REFERENCE.fullmatch(template):
            self._draft.numbers.append(reference[1])
        return value if template == str(value) else template

    def _segment(self, thing: str, segment: str, exchange: Exchange) -> str:
        segment = segment.partition(";")[0] if names.holds_credential(segment) else segment
        return self._value(thing, segment, exchange, in_path=True)

    def _value(self, name: str, value: str, exchange: Exchange, in_path: bool = False) -> str:
        """The template for one value: a stand-in, a capture, or the value itself."""
        draft = self._draft
        of_account = names.is_user(name) or (
            not in_path and value in (each for _, each in _account(exchange))
        )
        if value in self._private and (of_account or len(value) >= DISTINCTIVE):
            return self._private[value]
        source = None if value in self._typed else self._replies.source(name, value, in_path)
        hidden = [each for each in self._private if len(each) >= DISTINCTIVE]
        if source and not any(each in source.capture for each in hidden):
            label = f"{name}_id" if in_path else "csrf" if names.is_csrf(name) else name
            return self._captured(label, value, source, names.is_csrf(name))
        secret = (names.is_credential(name) and not in_path) or names.looks_random(value)
        if value and (secret or names.holds_credential(value)):
            if names.is_csrf(name):
                draft.note(f"No recorded reply gives {name}: record again, from its page on.")
            label = "secret" if names.looks_random(name) else name
            meaning = f"{'a part of the path' if in_path else label} of request {exchange.number}"
            self._private[value] = self._private.get(value) or draft.env(label, meaning, new=True)
            return self._private[value]
        if len(value) >= DISTINCTIVE and not in_path:
            self._typed.add(value)
        named = names.is_title(name) or in_path
        text = (
            self._new_names[value] if named and value in self._new_names else draft.literal(value)
        )
        for private in () if in_path else hidden:
            text = text.replace(draft.literal(private), self._private[private])
        return text

    def _captured(self, label: str, value: str, source: Source, renewed: bool) -> str:
        """Every page may bring a new CSRF token, while an id comes from one kind of request."""
        draft, producer = self._draft, self._inputs[source.exchange.number]
        everywhere = renewed and not source.capture.startswith("$")
        key = (None if everywhere else producer.send, source.capture)
        if key not in self._variables and (names.is_token(label) or renewed):
            key = label, source.capture if everywhere else ""  # Each login renews the one token.
        if key not in self._variables:
            unknown = (
                "0" if value.isdigit() else NIL_UUID if names.UUID.fullmatch(value) else "none"
            )
            self._variables[key] = draft.variable(label, unknown)
        name = self._variables[key]
        (draft.capture if everywhere else producer.capture)[name] = source.capture
        if not renewed and not names.is_token(label):
            draft.mask["id"] = ID_IN_PATH
        return f"{{{{{name}}}}}"


def _document(exchange: Exchange) -> Any:
    """The body if it is a JSON object or array, even one sent as plain text."""
    document = parse_json(exchange.body)
    return document if isinstance(document, dict | list) else None


def _fields(exchange: Exchange) -> list[tuple[str, str]]:
    """The names and values in the query and the body."""
    nested = [
        (str(path[-1]), str(value))
        for path, value in leaves(_document(exchange))
        if type(value) in (str, int)
    ]
    return [pair for pair in (*exchange.query, *exchange.form.items(), *nested) if pair[1]]


def _account(exchange: Exchange) -> list[tuple[str, str]]:
    """Each "password" of a request and, if it has one, each "user", with its value."""
    fields = _fields(exchange)
    if any(names.is_password(name) for name, _ in fields):
        return [
            ("password" if names.is_password(name) else "user", value)
            for name, value in fields
            if names.is_password(name) or names.is_user(name)
        ]
    # In a login whose fields have other names, such as u and p, any may be the password.
    unnamed = names.is_login(exchange.url.path.rstrip("/").rpartition("/")[2]) and len(fields) == 2
    if unnamed and exchange.method == "POST" and not any(names.is_credential(k) for k, _ in fields):
        return list(zip(("user", "password"), (value for _, value in fields)))
    return []


def _accepted_logins(recorded: list[Exchange]) -> list[Exchange]:
    """Where a login can lead to a redirect, a 200 is its form again, with an error."""
    attempts = [each for each in recorded if each.response.status < 400 and _account(each)]
    redirecting = {each.url.path for each in attempts if each.response.status >= 300}
    return [
        each for each in attempts if each.response.status >= 300 or each.url.path not in redirecting
    ]
