"""A web application, with cookies kept from step to step."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Annotated, Any, Self
from urllib.parse import quote, urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from querist.queries.systems.connectors.network import LOOPBACK, Networked, NetworkSettings
from querist.queries.systems.connectors.replies import one_line
from querist.queries.systems.connectors.settings import Inputs, OneOrMore, Table

if TYPE_CHECKING:
    import httpx

MAX_BODY_BYTES = 1 << 24


class Request(Table):
    send: str
    headers: dict[str, str] = Field(default_factory=dict)
    form: dict[str, str] | None = None
    json_body: Annotated[JsonValue, Field(alias="json")] = None
    body: str | None = None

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
        if not (method.isascii() and method.isalpha() and path and path[0].startswith("/")):
            raise ValueError('write a method and a path, such as "GET /items"')
        return f"{method.upper()} {path[0].strip()}"

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        if sum(part is not None for part in (self.form, self.json_body, self.body)) > 1:
            raise ValueError("give only one of `form`, `json` and `body`")
        return self


class HttpSettings(NetworkSettings):
    url: OneOrMore[str] = Field(default_factory=list)
    inputs: Inputs[Request]
    reset: OneOrMore[Request] = Field(default_factory=list)
    headers: dict[str, str] = Field(default_factory=dict)


class Http(Networked[HttpSettings]):
    """An output is the status, where a redirect points, and what `keep` finds in the body.

    Redirects are not followed and no proxy is used, so requests go to `url` and nowhere else.
    """

    schema = HttpSettings
    place_key = "url"

    def _configure(self, settings: HttpSettings, worker: int) -> None:
        super()._configure(settings, worker)
        self.alphabet = tuple(settings.inputs)
        self._client: httpx.Client | None = None

    def _as_url(self, place: str) -> str:
        return place if place.lower().startswith(("http://", "https://")) else ""

    def _default_place(self) -> str:
        return f"http://{LOOPBACK}:" + "{{port}}"

    def reset(self) -> None:
        if self.settings.restart:
            self._hang_up()
        self._prepare_server()
        self._session().cookies.clear()
        for request in self.settings.reset:
            status, _ = self._exchange(request)
            if status is None or status >= 400:
                raise self._fault(f"`reset` failed: {request.send} gave {status or 'no reply'}")

    def step(self, symbol: str) -> str:
        return self._exchange(self.settings.inputs[symbol])[1]

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _hang_up(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            client.close()

    def _session(self) -> httpx.Client:
        import httpx

        if self._client is None:
            secure = urlsplit(self._place).scheme == "https"
            self._client = httpx.Client(
                verify=self._tls_context() if secure else False,  # Loading the roots is slow.
                timeout=self.settings.timeout,
                trust_env=False,
            )
        return self._client

    def _exchange(self, request: Request) -> tuple[int | None, str]:
        import httpx

        fill = self._variables.fill
        method, path = request.send.split(maxsplit=1)
        headers = httpx.Headers()
        for given in (self.settings.headers, request.headers):
            # A variable that is still empty would leave "Bearer ", which HTTP does not allow.
            headers.update(
                {key.encode(): fill(text).strip().encode() for key, text in given.items()}
            )
        try:
            with self._session().stream(
                method,
                self._place.rstrip("/") + fill(path, _path_segment),
                headers=headers,
                data=self._filled(request.form),
                json=self._filled(request.json_body),
                content=self._filled(request.body),
            ) as response:
                return response.status_code, self._output(response, self._body(response))
        except (httpx.ReadTimeout, TimeoutError):
            return None, self._timed_out(f"no reply to {request.send} came")
        except (httpx.LocalProtocolError, httpx.InvalidURL):
            raise self._fault(f"{request.send} has a path or header that HTTP forbids") from None
        except httpx.HTTPError as error:
            raise self._unreachable(error) from None

    def _filled(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._filled(part) for name, part in value.items()}
        if isinstance(value, list):
            return list(map(self._filled, value))
        return self._variables.fill(value) if isinstance(value, str) else value

    def _body(self, response: httpx.Response) -> str:
        """httpx limits each read, and this the whole, so that an endless body cannot hang a run."""
        deadline, parts = time.monotonic() + self.settings.timeout, []
        size = 0
        for part in response.iter_text():
            parts.append(part)
            size += len(part)
            if size > MAX_BODY_BYTES:
                raise self._fault(f"a body is longer than the limit of {MAX_BODY_BYTES:,} bytes")
            if time.monotonic() > deadline:
                raise TimeoutError
        return "".join(parts).replace("\r\n", "\n").rstrip("\n")

    def _output(self, response: httpx.Response, body: str) -> str:
        replies = self._replies
        headers = "".join(f"{name}: {value}\n" for name, value in response.headers.multi_items())
        whole = f"{response.status_code} {response.reason_phrase}\n{headers}\n{body}"
        replies.capture(whole)
        name = replies.name(whole)
        if name is not None:
            return name
        parts = [str(response.status_code)]
        if response.has_redirect_location:
            # Workers' servers differ in their ports, and the query often holds a one-time value.
            target = response.headers["location"].partition("?")[0]
            origin = "{0.scheme}://{0.netloc}".format(urlsplit(self._place))
            parts.append(replies.masked(target.removeprefix(origin)))
        if self.settings.keep and (kept := replies.kept(replies.masked(body))):
            parts.append(one_line(kept))
        return " ".join(parts)


def _path_segment(value: str) -> str:
    """A value stays one segment: even ``..`` must not climb out of its place."""
    return value.replace(".", "%2E") if value in (".", "..") else quote(value, safe="")
