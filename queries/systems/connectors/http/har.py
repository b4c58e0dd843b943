"""Reading a HAR recording (HTTP Archive 1.2), as browsers and proxies save them."""

import base64
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.parser import BytesParser
from email.policy import HTTP
from functools import cached_property
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.alias_generators import to_camel

from querist.automata.errors import FormatError
from querist.automata.formats.files import PathLike, blaming, read_text
from querist.queries.systems.connectors.http.json_paths import format_path, parse_json
from querist.queries.systems.connectors.http.wire import Response, tidy

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


class _Record(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, defer_build=True, coerce_numbers_to_str=True
    )


class _Pair(_Record):
    name: str
    value: str | None = None
    file_name: str | None = None


class _Content(_Record):
    mime_type: str | None = None
    text: str | None = None
    encoding: str | None = None
    params: list[_Pair] | None = None

    def decoded(self) -> str:
        if self.encoding == "base64":
            with suppress(ValueError):
                return base64.b64decode(self.text or "").decode(errors="replace")
        return self.text or ""


class _Request(_Record):
    method: str
    url: str
    headers: list[_Pair] = Field(default_factory=list)
    post_data: _Content | None = None

    @field_validator("url")
    @classmethod
    def _splits(cls, url: str) -> str:
        try:
            _ = urlsplit(url).port
        except ValueError:
            raise ValueError("this is not a URL") from None
        return url


class _Response(_Record):
    status: int
    status_text: str | None = None
    headers: list[_Pair] = Field(default_factory=list)
    content: _Content | None = None
    redirect_url: str | None = Field(default=None, alias="redirectURL")


class _Entry(_Record):
    request: _Request
    response: _Response | None = None
    started_date_time: datetime | None = None
    resource_type: str | None = Field(default=None, alias="_resourceType")


class _Log(_Record):
    entries: list[_Entry]


class _Archive(_Record):
    log: _Log


@dataclass(frozen=True)
class Exchange:
    """One recorded request and its reply."""

    number: int
    """Its place in the file, from 1."""
    method: str
    url: SplitResult
    headers: dict[str, str]
    """With names in lower case."""
    media_type: str
    body: str
    form: dict[str, str]
    """The fields of a form or a multipart body."""
    filenames: dict[str, str]
    """For the fields that are files."""
    response: Response
    resource_type: str
    """What the browser wanted it for, if it said: "document", "image" and so on."""

    @property
    def origin(self) -> str:
        return f"{self.url.scheme}://{self.url.netloc.rpartition('@')[2]}"

    @cached_property
    def query(self) -> list[tuple[str, str]]:
        return parse_qsl(self.url.query, keep_blank_values=True)

    @cached_property
    def json(self) -> Any:
        return parse_json(self.body) if "json" in self.media_type else None


def read_har(path: PathLike) -> list[Exchange]:
    text = read_text(path)
    with blaming(path):
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise FormatError(f"not a HAR recording, which is JSON: {error}") from None
        return exchanges(document)


def exchanges(document: object) -> list[Exchange]:
    """The requests that were answered, in the order in which they began."""
    try:
        entries = list(enumerate(_Archive.model_validate(document).log.entries, 1))
    except ValidationError as error:  # Its own text would quote values, which may be secrets.
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ").partition(" or instance")[0]
        raise FormatError(f"not a HAR recording: {format_path(first['loc'])}: {cause}") from None
    times = {
        n: entry.started_date_time.timestamp() for n, entry in entries if entry.started_date_time
    }
    if len(times) == len(entries):
        entries.sort(key=lambda pair: times[pair[0]])
    return [
        _exchange(number, entry, entry.response)
        for number, entry in entries
        if entry.response and entry.response.status >= 100
        if entry.request.url.lower().startswith(("http://", "https://"))
    ]


def _exchange(number: int, entry: _Entry, reply: _Response) -> Exchange:
    request, posted = entry.request, entry.request.post_data or _Content()
    headers: dict[str, str] = {}
    for name, value in _headers(request.headers):  # HTTP/2 sends each cookie by itself.
        separator = "; " if name == "cookie" else ", "
        headers[name] = headers[name] + separator + value if name in headers else value
    content_type = headers.get("content-type") or posted.mime_type or ""
    media_type, body = content_type.partition(";")[0].strip().lower(), posted.decoded()
    fields = _fields(content_type, media_type, body) or posted.params or []
    returned = _headers(reply.headers)
    if reply.redirect_url and "location" not in dict(returned):
        returned.append(("location", reply.redirect_url))
    content = tidy((reply.content or _Content()).decoded())
    return Exchange(
        number,
        request.method.upper(),
        urlsplit(request.url),
        headers,
        media_type,
        body,
        {field.name: field.value or "" for field in fields},
        {field.name: field.file_name for field in fields if field.file_name is not None},
        Response(reply.status, reply.status_text or "", returned, content),
        (entry.resource_type or "").lower(),
    )


def _headers(pairs: list[_Pair]) -> list[tuple[str, str]]:
    """Without HTTP/2's pseudo-headers. Firefox joins repeated headers by line breaks."""
    return [
        (pair.name.lower(), line)
        for pair in pairs
        if not pair.name.startswith(":")
        for line in (pair.value or "").split("\n")
    ]


def _fields(content_type: str, media_type: str, body: str) -> list[_Pair]:
    """From the text, since recorders disagree on whether `params` are still escaped."""
    if media_type == FORM:
        return [_Pair(name=k, value=v) for k, v in parse_qsl(body, keep_blank_values=True)]
    if media_type != MULTIPART:
        return []
    source = f"Content-Type: {content_type}\r\n\r\n{body}".encode(errors="replace")
    fields = []
    for part in BytesParser(policy=HTTP).parsebytes(source).iter_parts():
        name, data = (
            part.get_param("name", "", "content-disposition"),
            part.get_payload(decode=True),
        )
        value = data.decode(errors="replace") if isinstance(data, bytes) else ""
        fields.append(
            _Pair.model_validate(
                {"name": str(name), "value": value, "fileName": part.get_filename()}
            )
        )
    return fields
