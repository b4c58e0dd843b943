"""Where a server listens and, if the settings give its command, the server itself."""

import socket
import ssl
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import ClassVar, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import model_validator

from querist.automata.errors import UsageError
from querist.queries.errors import SystemFault, Unavailable
from querist.queries.systems.connectors.base import Connector
from querist.queries.systems.connectors.control_settings import optional
from querist.queries.systems.connectors.processes import Child, ending
from querist.queries.systems.connectors.settings import Arguments, Seconds, Settings
from querist.queries.systems.connectors.variables import REFERENCE

LOOPBACK = "127.0.0.1"


class NetworkSettings(Settings):
    server: Arguments | None = None
    restart: bool = False
    startup: Seconds = 30
    verify: bool = True
    certificate: str | None = None
    client_certificate: str | None = optional(default=None)
    client_key: str | None = optional(default=None)

    @model_validator(mode="after")
    def _keys_that_need_others(self) -> Self:
        if self.restart and self.server is None:
            raise ValueError("restart: only a server that `server` starts can be restarted")
        if self.client_key and not self.client_certificate:
            raise ValueError("client_key: give the `client_certificate` that it belongs to")
        return self


N = TypeVar("N", bound=NetworkSettings)


class Networked(Connector[N], ABC):
    provides = ("tmp", "port")
    place_key: ClassVar[str]
    """The setting that lists where the server is, with one entry for each worker or one for all."""

    def _configure(self, settings: N, worker: int) -> None:
        super()._configure(settings, worker)
        self._server: Child | None = None
        self._prepared = False
        self._places: list[str] = getattr(settings, self.place_key)
        chooses_port = "server" in self._variables.used.get("port", ())
        if not self._places and not chooses_port:
            raise UsageError(f"{self.place_key}: give this, or a `server` that uses {{{{port}}}}")
        if "port" in self._variables.used and not chooses_port:
            raise UsageError("server: {{port}} is used, so this command must pass it to the server")
        self._variables.fixed |= {"port": "1", "tmp": ""}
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

    @property
    def _place(self) -> str:
        places = self._places or [self._default_place()]
        return self._variables.fill(places[self.worker % len(places)])

    def _endpoint(self, place: str) -> tuple[str, int]:
        with suppress(ValueError):
            parts = urlsplit(self._as_url(place))
            port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
            if parts.hostname and port and parts.hostname.encode("idna"):
                return parts.hostname, port
        example = self._default_place().replace("{{port}}", "8000")
        raise UsageError(f"{self.place_key}: write it like {example}")

    def _isolated(self, index: int) -> bool:
        if "port" in self._variables.used:
            return True
        places = [self._variables.fill(place) for place in self._places]
        return index < len(places) and places[index] not in places[:index]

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

    def _prepare_server(self) -> None:
        """Do the part of a reset that comes before connecting."""
        self._control.reset()
        if self.settings.restart or not self._prepared:
            self._stop_server()
            self._empty_scratch()
            if self.settings.server is not None:
                self._start_server(self.settings.server)
            self._prepared = True
        self._run_reset_command(self.settings.startup)

    def _start_server(self, command: list[str]) -> None:
        with socket.create_server((LOOPBACK, 0)) as vacant:
            self._variables.fixed["port"] = str(vacant.getsockname()[1])
        if self._listening():  # Resetting someone else's server could destroy their data.
            raise self._fault(f"`server` was not started: {self._where()} is already in use")
        server = self._server = self._start(command)
        started = time.monotonic()
        while not self._listening():
            waited = time.monotonic() - started
            if server.process.poll() is not None:
                raise self._unreachable("it never listened")
            if waited > self.settings.startup:
                raise self._fault(
                    f"{server.name} did not listen on {self._where()} within "
                    f"{self.settings.startup:g} s (`startup`){server.last_words()}"
                )
            time.sleep(min(0.1, 0.001 + waited / 10))

    def _listening(self) -> bool:
        try:
            socket.create_connection(self._endpoint(self._place), self.settings.timeout).close()
        except OSError:
            return False
        return True

    def _where(self) -> str:
        return "{}:{}".format(*self._endpoint(self._place))

    def _unreachable(self, cause: object) -> SystemFault:
        server, self._prepared = self._server, False
        if server is not None and (status := server.process.poll()) is not None:
            return self._fault(f"{server.name} {ending(status)}{server.last_words()}")
        fault = self._fault(f"cannot reach {self._where()}: {cause}")
        return Unavailable(str(fault)) if self._has_answered else fault

    def _stop_server(self) -> None:
        server, self._server, self._prepared = self._server, None, False
        if server is not None:
            server.close()

    def close(self) -> None:
        self._stop_server()
        super().close()
