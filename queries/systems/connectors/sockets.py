"""Servers spoken to over TCP, UDP, WebSocket or a Unix socket."""

import ssl
from functools import cached_property
from typing import ClassVar, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from querist.queries.systems.connectors.dialogues.dialogue import MESSAGE_NUMBER
from querist.queries.systems.connectors.dialogues.session import Session, SessionSettings
from querist.queries.systems.connectors.network import LOOPBACK, Networked, NetworkSettings
from querist.queries.systems.connectors.settings import OneOrMore
from querist.queries.systems.connectors.transports.channel import Channel
from querist.queries.systems.connectors.transports.sockets import (
    DatagramSocket,
    StreamSocket,
    udp_port_is_bound,
)
from querist.queries.systems.connectors.transports.tls import Tls


class _InternetSettings(SessionSettings, NetworkSettings):
    pass


S = TypeVar("S", bound=_InternetSettings)


class _Internet(Session[S], Networked[S]):
    provides: ClassVar[tuple[str, ...]] = ("tmp", "port", MESSAGE_NUMBER)

    def _as_url(self, place: str) -> str:
        return f"//{place}"

    def _default_place(self) -> str:
        return LOOPBACK + ":{{port}}"

    def _dial(self, port: int | None, seconds: float) -> Channel:
        host, usual = self._endpoint(self._place)
        return StreamSocket.tcp(host, port or usual, seconds)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return self._tls_context()

    def _secured(self, channel: Channel) -> Channel:
        try:
            return Tls(channel, self._tls, self._endpoint(self._place)[0], self._connect_seconds)
        except (ConnectionError, TimeoutError) as error:
            raise self._fault(f"TLS with {self._where()} failed: {error}") from None


class TcpSettings(_InternetSettings):
    address: OneOrMore[str] = Field(default_factory=list)
    tls: bool = False
    newline: str = "\r\n"


class Tcp(_Internet[TcpSettings]):
    """A server spoken to over TCP, with or without TLS."""

    schema = TcpSettings

    def _shake_hands(self, channel: Channel, seconds: float) -> Channel:
        return self._secured(channel) if self.settings.tls else channel


class UdpSettings(_InternetSettings):
    keeps_boundaries = True
    lacks = ("starttls",)

    address: OneOrMore[str] = Field(default_factory=list)
    newline: str = ""


class Udp(_Internet[UdpSettings]):
    """A server spoken to by datagrams. A connection is a socket with a port of its own."""

    schema = UdpSettings

    def _dial(self, port: int | None, seconds: float) -> Channel:
        host, usual = self._endpoint(self._place)
        return DatagramSocket(host, port or usual)

    def _listening(self) -> bool:
        return udp_port_is_bound(self._endpoint(self._place)[1])


class WebSocketSettings(_InternetSettings):
    keeps_boundaries = True
    lacks = ("starttls",)

    url: OneOrMore[str] = Field(default_factory=list)
    headers: dict[str, str] = Field(default_factory=dict)
    subprotocols: OneOrMore[str] = Field(default_factory=list)
    newline: str = ""

    @model_validator(mode="after")
    def _text_is_utf8(self) -> Self:
        if self.encoding not in ("utf-8", "hex"):
            raise ValueError('encoding: WebSocket messages are "utf-8" text, or binary as "hex"')
        return self


class WebSocket(_Internet[WebSocketSettings]):
    """A WebSocket server. No proxy is used and no redirect followed."""

    schema = WebSocketSettings
    place_key = "url"

    def _as_url(self, place: str) -> str:
        return place if place.lower().startswith(("ws://", "wss://")) else ""

    def _default_place(self) -> str:
        return f"ws://{LOOPBACK}:" + "{{port}}"

    def _shake_hands(self, channel: Channel, seconds: float) -> Channel:
        from querist.queries.systems.connectors.transports.websocket import WebSocketChannel

        settings, url = self.settings, self._place
        if urlsplit(url).scheme == "wss":
            channel = self._secured(channel)
        headers = {
            key: self._variables.fill(text).strip() for key, text in settings.headers.items()
        }
        binary = settings.shows_bytes
        return WebSocketChannel(channel, url, headers, settings.subprotocols, binary, seconds)


class UnixSettings(SessionSettings):
    lacks = ("starttls", "port")

    address: OneOrMore[str] = Field(min_length=1)


class Unix(Session[UnixSettings]):
    """A server at a Unix stream socket. Its `address` is a path."""

    schema = UnixSettings

    def _dial(self, port: int | None, seconds: float) -> Channel:
        return StreamSocket.unix(str(self.settings.folder / self._place), seconds)
