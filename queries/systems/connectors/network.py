"""A server at a host and a port, and the settings of TLS."""

import socket
import ssl
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import ClassVar, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import model_validator

from querist.automata.errors import UsageError
from querist.queries.systems.connectors.control_settings import optional
from querist.queries.systems.connectors.server import Served, ServerSettings
from querist.queries.systems.connectors.transports.sockets import udp_port_is_bound
from querist.queries.systems.connectors.variables import REFERENCE

LOOPBACK = "127.0.0.1"
_USUAL_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}


class NetworkSettings(ServerSettings):
    verify: bool = True
    certificate: str | None = None
    client_certificate: str | None = optional(default=None)
    client_key: str | None = optional(default=None)

    @model_validator(mode="after")
    def _key_needs_certificate(self) -> Self:
        if self.client_key and not self.client_certificate:
            raise ValueError("client_key: give the `client_certificate` that it belongs to")
        return self


N = TypeVar("N", bound=NetworkSettings)


class Networked(Served[N], ABC):
    provides: ClassVar[tuple[str, ...]] = ("tmp", "port")

    def _configure(self, settings: N, worker: int) -> None:
        super()._configure(settings, worker)
        chooses_port = "server" in self._variables.used.get("port", ())
        if not self._places and not chooses_port:
            raise UsageError(f"{self.place_key}: give this, or a `server` that uses {{{{port}}}}")
        if "port" in self._variables.used and not chooses_port:
            raise UsageError("server: {{port}} is used, so this command must pass it to the server")
        self._variables.fixed["port"] = "1"
        self._places = self._places or [self._default_place()]
        for place in self._places:
            if chooses_port and "port" not in REFERENCE.findall(place):
                raise UsageError(
                    f"{self.place_key}: the server listens on {{{{port}}}}; use it here"
                )
            self._endpoint(self._variables.fill(place))
        if settings.certificate or settings.client_certificate:
            self._tls_context()

    @abstractmethod
    def _as_url(self, place: str) -> str: ...

    @abstractmethod
    def _default_place(self) -> str: ...

    def _endpoint(self, place: str) -> tuple[str, int]:
        with suppress(ValueError):
            parts = urlsplit(self._as_url(place))
            port = parts.port or _USUAL_PORTS.get(parts.scheme)
            if parts.hostname and port and parts.hostname.encode("idna"):
                return parts.hostname, port
        example = self._default_place().replace("{{port}}", "8000")
        raise UsageError(f"{self.place_key}: write it like {example}")

    def _tls_context(self) -> ssl.SSLContext:
        settings = self.settings
        trusted = settings.certificate and settings.folder / settings.certificate
        try:
            context = ssl.create_default_context(cafile=trusted)
        except OSError as error:
            raise UsageError(f"certificate: cannot load {trusted}: {error.strerror}") from None
        if settings.client_certificate:
            key = settings.client_key and settings.folder / settings.client_key
            try:  # Without a password, OpenSSL would ask for one on the terminal.
                context.load_cert_chain(settings.folder / settings.client_certificate, key, "")
            except OSError as error:
                raise UsageError(
                    "client_certificate: cannot load it with an unencrypted key, from the same "
                    f"file or from `client_key`: {error.strerror}"
                ) from None
        if not settings.verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context

    def _start_server(self, command: list[str]) -> None:
        while True:
            with socket.create_server((LOOPBACK, 0)) as vacant:
                port = vacant.getsockname()[1]
            if not udp_port_is_bound(port):
                break
        self._variables.fixed["port"] = str(port)
        super()._start_server(command)

    def _listening(self) -> bool:
        try:
            socket.create_connection(self._endpoint(self._place), self.settings.timeout).close()
        except OSError:
            return False
        return True

    def _where(self) -> str:
        return "{}:{}".format(*self._endpoint(self._place))
