"""The keys of an HTTP description."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Self

from pydantic import AfterValidator, Field, JsonValue, field_validator, model_validator

from querist.queries.systems.connectors.control_settings import optional
from querist.queries.systems.connectors.http.json_paths import JsonPath, parse_path
from querist.queries.systems.connectors.network import NetworkSettings
from querist.queries.systems.connectors.settings import Inputs, OneOrMore, Table


def _header_names(headers: dict[str, str]) -> dict[str, str]:
    for name in headers:
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise ValueError(f"HTTP forbids {name!r:.40} as the name of a header")
    return headers


Headers = Annotated[dict[str, str], AfterValidator(_header_names)]


class Upload(Table):
    """A file in a multipart body."""

    filename: str
    content: str


class Request(Table):
    """One input, or one request of a reset."""

    send: str
    headers: Headers = Field(default_factory=dict)
    form: dict[str, str] | None = None
    json_body: Annotated[JsonValue, Field(alias="json")] = None
    body: str | None = None
    multipart: dict[str, str | Upload] | None = optional(default=None)
    capture: dict[str, str] = optional(default_factory=dict)
    """Variables taken from the reply to this request alone, by a JSON path or a pattern."""

    @model_validator(mode="before")
    @classmethod
    def _plain(cls, value: object) -> object:
        if not isinstance(value, str | dict):
            raise ValueError('a request is a string such as "GET /", or a table with `send`')
        return {"send": value} if isinstance(value, str) else value

    @field_validator("send")
    @classmethod
    def _request_line(cls, line: str) -> str:
        method, *path = line.split(maxsplit=1) or [""]
        if not (re.fullmatch(r"[A-Za-z][A-Za-z-]*", method) and path and path[0].startswith("/")):
            raise ValueError('write a method and a path, such as "GET /items"')
        return f"{method.upper()} {path[0].strip()}"

    @field_validator("capture")
    @classmethod
    def _readable(cls, capture: dict[str, str]) -> dict[str, str]:
        for name, text in capture.items():
            try:
                (parse_path if text.startswith("$") else re.compile)(text)
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"{name} is not a regular expression: {error}") from None
        return capture

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        bodies = self.form, self.json_body, self.body, self.multipart
        if sum(body is not None for body in bodies) > 1:
            raise ValueError("give only one of `form`, `json`, `multipart` and `body`")
        return self

    @property
    def method(self) -> str:
        return self.send.partition(" ")[0]

    @property
    def path(self) -> str:
        return self.send.partition(" ")[2]

    @cached_property
    def json_paths(self) -> dict[str, JsonPath]:
        return {name: parse_path(text) for name, text in self.capture.items() if text[:1] == "$"}

    @cached_property
    def patterns(self) -> dict[str, re.Pattern[str]]:
        return {name: re.compile(text) for name, text in self.capture.items() if text[:1] != "$"}


class HttpSettings(NetworkSettings):
    url: OneOrMore[str] = Field(default_factory=list)
    inputs: Inputs[Request]
    reset: OneOrMore[Request] = Field(default_factory=list)
    headers: Headers = Field(default_factory=dict)
    numbers: OneOrMore[str] = optional(default_factory=list)
    """The variables that `json` sends as numbers."""
    max_wait: Annotated[float, Field(ge=0, le=86_400)] | None = Field(default=None, exclude=True)

    def captured_by_inputs(self) -> Collection[str]:
        return [name for each in (*self.reset, *self.inputs.values()) for name in each.capture]

    @model_validator(mode="after")
    def _numbers_are_variables(self) -> Self:
        known = {*self.variables, *self.capture, *self.captured_by_inputs(), "worker"}
        for name in self.numbers:
            if name not in known and not name.startswith("env."):
                raise ValueError(f"numbers: there is no variable {name}")
        return self
