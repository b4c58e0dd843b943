"""Where a server is and, if the settings give its command, the server itself."""

import time
from abc import ABC, abstractmethod
from typing import ClassVar, Self, TypeVar

from pydantic import model_validator

from querist.queries.errors import SystemFault, Unavailable
from querist.queries.systems.connectors.base import Connector
from querist.queries.systems.connectors.processes import Child, ending
from querist.queries.systems.connectors.settings import Arguments, Seconds, Settings
from querist.queries.systems.connectors.variables import REFERENCE


class ServerSettings(Settings):
    server: Arguments | None = None
    restart: bool = False
    startup: Seconds = 30

    @model_validator(mode="after")
    def _restart_needs_server(self) -> Self:
        if self.restart and self.server is None:
            raise ValueError("restart: only a server that `server` starts can be restarted")
        return self


S = TypeVar("S", bound=ServerSettings)


class Served(Connector[S], ABC):
    place_key: ClassVar[str]
    """The setting that lists where the server is, with one entry for each worker or one for all."""

    def _configure(self, settings: S, worker: int) -> None:
        super()._configure(settings, worker)
        self._server: Child | None = None
        self._prepared = False
        self._places: list[str] = getattr(settings, self.place_key)
        self._variables.fixed["tmp"] = ""

    @abstractmethod
    def _listening(self) -> bool: ...

    @property
    def _place(self) -> str:
        return self._variables.fill(self._places[self.worker % len(self._places)])

    def _where(self) -> str:
        return self._place

    def _isolated(self, index: int) -> bool:
        if any({"port", "tmp"} & set(REFERENCE.findall(place)) for place in self._places):
            return True
        places = [self._variables.fill(place) for place in self._places]
        return index < len(places) and places[index] not in places[:index]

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
