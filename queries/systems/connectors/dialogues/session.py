"""A dialogue with a server, over whichever transport."""

import ssl
from abc import abstractmethod
from contextlib import closing
from typing import Self, TypeVar

from pydantic import model_validator

from querist.queries.errors import SystemFault
from querist.queries.systems.connectors.control_settings import optional
from querist.queries.systems.connectors.dialogues.connections import Connection
from querist.queries.systems.connectors.dialogues.dialogue import Dialogue
from querist.queries.systems.connectors.dialogues.messages import DialogueSettings
from querist.queries.systems.connectors.server import Served, ServerSettings
from querist.queries.systems.connectors.transports.channel import Channel

_MIN_CONNECT_SECONDS = 5
"""A `timeout` that stands for silence may be far too short for a handshake."""


class SessionSettings(DialogueSettings, ServerSettings):
    keep_open: bool = optional(default=False)

    @model_validator(mode="after")
    def _can_reset(self) -> Self:
        if self.keep_open and not (self.reset or self.reset_command or self.restart):
            raise ValueError(
                "reset: the connection stays open (`keep_open`), so give a message that resets "
                "the system, or `reset_command`"
            )
        return self


S = TypeVar("S", bound=SessionSettings)


class Session(Dialogue[S], Served[S]):
    """Once the server closes a connection, its outputs are ``closed``."""

    place_key = "address"

    def _configure(self, settings: S, worker: int) -> None:
        super()._configure(settings, worker)
        self._data_connections = {each.connection for _, each in settings.messages() if each.port}
        self._first: Channel | None = None
        """The connection that found the server ready, which may be the only one that it takes."""

    @abstractmethod
    def _dial(self, port: int | None, seconds: float) -> Channel:
        """A new channel, before any handshake. Raises `OSError`."""

    def _shake_hands(self, channel: Channel, seconds: float) -> Channel:
        return channel

    @property
    def _connect_seconds(self) -> float:
        return max(self.settings.timeout, _MIN_CONNECT_SECONDS)

    @property
    def _keeps_connection(self) -> bool:
        return not self._may_reopen

    @property
    def _may_reopen(self) -> bool:
        return self.settings.restart or not self.settings.keep_open

    def _prepare(self, keeping: bool) -> None:
        self._prepare_server()

    def _open(self, port: int | None = None) -> Channel:
        if port is not None:
            return self._dial(port, self._connect_seconds)
        channel, self._first = self._first or self._dial(None, self._connect_seconds), None
        try:
            return self._shake_hands(channel, self._connect_seconds)
        except BaseException:
            channel.close()
            raise

    def _listening(self) -> bool:
        try:
            channel = self._dial(None, self._connect_seconds)
        except OSError:
            return False
        if self.settings.keep_open and self._server is not None:
            self._first = channel
        else:
            channel.close()
        return True

    def _stop_server(self) -> None:
        first, self._first = self._first, None
        if first is not None:
            first.close()
        super()._stop_server()

    def _broken(self, error: OSError) -> SystemFault:
        if isinstance(error, ssl.SSLError):  # Waiting would not mend it.
            return self._fault(f"TLS with {self._where()} failed: {error.strerror or error}")
        return self._unreachable(error.strerror or error)

    def _closed(self, connection: Connection) -> str:
        """Hanging up is behaviour, but dying is a fault and must not be stored as an answer."""
        if connection.name not in self._data_connections:
            probe = self._probe()
            with closing(probe.channel):
                self._await_greeting(probe)
        return connection.channel.ending
