"""A web application, with cookies kept from step to step."""

import base64
import re
import socket
import string
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlsplit

from querist.queries.errors import Unavailable
from querist.queries.systems.connectors.http.cookies import (
    CookieJar,
    is_loopback,
    merge_cookies,
    split_cookies,
)
from querist.queries.systems.connectors.http.json_paths import parse_json
from querist.queries.systems.connectors.http.outputs import CLOSED, Outputs
from querist.queries.systems.connectors.http.retrying import Refusals, retry_after
from querist.queries.systems.connectors.http.settings import HttpSettings, Request, Upload
from querist.queries.systems.connectors.http.wire import Connection, ProtocolError, Response
from querist.queries.systems.connectors.network import LOOPBACK, Networked
from querist.queries.systems.connectors.variables import REFERENCE

if TYPE_CHECKING:
    import ssl

    import httpx

_USUAL_HEADERS = {"Accept": "*/*", "Accept-Encoding": "gzip, deflate", "User-Agent": "querist"}


class Http(Networked[HttpSettings]):
    """A web application.

    An output is the status, where a redirect points, and what `keep` finds in the body.

    Redirects are not followed and no proxy is used, so requests go to `url` and nowhere else.
    """

    schema = HttpSettings
    place_key = "url"

    def _configure(self, settings: HttpSettings, worker: int) -> None:
        super()._configure(settings, worker)
        self.alphabet = tuple(settings.inputs)
        self._connection = Connection(self._connect, self._record)
        self._tls: ssl.SSLContext | None = None
        self._cookies = CookieJar()
        self._outputs = Outputs(settings, self._variables)
        lines = {request.send for request in settings.inputs.values()}
        self._refusals = Refusals(settings.max_wait, several_requests=len(lines) > 1)

    def _as_url(self, place: str) -> str:
        return place if place.lower().startswith(("http://", "https://")) else ""

    def _default_place(self) -> str:
        return f"http://{LOOPBACK}:" + "{{port}}"

    def reset(self) -> None:
        self._connection.close()
        self._cookies.clear()
        self._refusals.reset()
        self._prepare_server()
        for request in self.settings.reset:
            status, _ = self._exchange(request)
            gone = request.method == "DELETE" and status in (404, 410)
            if status is None or (status >= 400 and not gone):
                message = f"`reset` failed: {request.send} gave {status or 'no reply'}"
                if status in (429, 502, 503, 504) or (status is None and self._has_answered):
                    raise Unavailable(self._variables.conceal(message))
                raise self._fault(message)

    def step(self, symbol: str) -> str:
        return self._control.step(symbol, lambda: self._exchange(self.settings.inputs[symbol])[1])

    def close(self) -> None:
        self._connection.close()
        super().close()

    def _connect(self) -> socket.socket:
        host, port = self._endpoint(self._place)
        secure = urlsplit(self._place).scheme == "https"
        if secure and self._tls is None:  # Loading the roots is slow.
            self._tls = self._tls_context()
        try:
            with ExitStack() as failure:
                connected = socket.create_connection((host, port), self.settings.timeout)
                failure.callback(connected.close)
                connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                if self._tls is not None:
                    connected = self._tls.wrap_socket(connected, server_hostname=host)
                failure.pop_all()
        except OSError as error:
            raise self._unreachable(error.strerror or error) from None
        return connected

    def _exchange(self, request: Request) -> tuple[int | None, str]:
        """The status, if a reply came, and the output."""
        try:
            response = self._send_until_admitted(request)
        except TimeoutError:
            return None, self._timed_out(f"no reply to {request.send} came")
        except ProtocolError as error:
            raise self._fault(f"{request.send} {error}") from None
        except OSError as error:
            raise self._unreachable(error.strerror or error) from None
        if response is None or not response.complete:
            self._connect().close()  # Hanging up is behaviour, but dying is a fault.
        if response is None:
            return None, CLOSED
        url = urlsplit(self._place)
        origin = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
        return response.status, self._outputs.read(request, response, origin)

    def _send_until_admitted(self, request: Request) -> Response | None:
        """A refusal that `outputs` names is an ordinary reply."""
        waited = 0.0
        while (response := self._send(request)) is not None:
            seconds = retry_after(response)
            if seconds is None or self._replies.name(response.text) is not None:
                break
            self._refusals.wait(request, response.status, seconds, waited)
            waited += seconds
        self._refusals.admit(request)
        return response

    def _send(self, request: Request) -> Response | None:
        url, target = urlsplit(self._place), self._target(request)
        message = self._message(request)
        headers = message.headers
        host = re.sub(r":\d+$", "", headers["Host"]).strip("[]").lower()
        path = target.partition("?")[0]
        secure = url.scheme == "https" or is_loopback(url.hostname or "")
        cookies = self._cookie_header(request, self._cookies.matching(host, path, secure))
        fields = [(name, value) for name, value in headers.raw if name.lower() != b"cookie"]
        fields += [(b"Cookie", cookies.encode("latin-1"))] if cookies else []
        self._control.pace()
        response = self._connection.exchange(
            request.method, target, fields, message.read(), self.settings.timeout
        )
        for header in self._connection.cookies:
            self._cookies.store(header.decode("latin-1"), host, path)
        return response

    def _target(self, request: Request) -> str:
        """The path as it is written, between the path and the query of `url`."""
        url = urlsplit(self._place)
        path, mark, query = self._variables.fill(request.path, _path_segment).partition("?")
        query = "&".join(filter(None, [url.query, query]))
        target = url.path.rstrip("/") + path + (f"?{query}" if query else mark)
        return quote(target, safe=string.punctuation, errors="surrogateescape")

    def _message(self, request: Request) -> "httpx.Request":
        """The headers and the body."""
        import httpx

        url, headers = urlsplit(self._place), httpx.Headers(_USUAL_HEADERS)
        for given in (self.settings.headers, request.headers):
            headers.update({name.encode(): self._header(text) for name, text in given.items()})
        if url.username or url.password:
            pair = unquote(f"{url.username or ''}:{url.password or ''}").encode()
            headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
        return httpx.Request(
            request.method,
            f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
            headers=headers,
            data=self._filled(request.form),
            json=self._filled(request.json_body, typed=True),
            content=self._filled(request.body),
            files={name: self._part(part) for name, part in (request.multipart or {}).items()},
        )

    def _header(self, template: str) -> bytes:
        # A variable that is still empty would leave "Bearer ", which HTTP does not allow.
        return self._variables.fill(template).strip().encode(errors="surrogateescape")

    def _part(self, part: str | Upload) -> tuple[str | None, bytes]:
        fill = self._variables.fill
        if isinstance(part, str):
            return None, fill(part).encode()
        return fill(part.filename), fill(part.content).encode()

    def _cookie_header(self, request: Request, stored: list[tuple[str, str]]) -> str:
        """The settings' cookies, then the server's, then the input's; if that is empty, none."""
        general, own = (
            next((text for name, text in given.items() if name.lower() == "cookie"), None)
            for given in (self.settings.headers, request.headers)
        )
        if own == "":
            return ""
        first, last = (
            split_cookies(self._header(text or "").decode("latin-1")) for text in (general, own)
        )
        return merge_cookies(first, stored, last)

    def _filled(self, value: Any, typed: bool = False) -> Any:
        if isinstance(value, dict):
            return {name: self._filled(part, typed) for name, part in value.items()}
        if isinstance(value, list):
            return [self._filled(part, typed) for part in value]
        if not isinstance(value, str):
            return value
        text = self._variables.fill(value)
        if typed and (alone := REFERENCE.fullmatch(value)):
            names = {alone[1], alone[1].rpartition(".")[0]}
            if names & set(self.settings.numbers) and type(parse_json(text)) in (int, float):
                return parse_json(text)
        return text


def _path_segment(value: str) -> str:
    """A value stays one segment: even ``..`` must not climb out of its place."""
    if value in (".", ".."):
        return value.replace(".", "%2E")
    return quote(value, safe="", errors="surrogateescape")
