"""Messages and replies over a stream of bytes, whether a program's or a socket's."""

import re
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Literal, Self, TypeVar

from pydantic import Field, field_validator, model_validator

from querist.automata.errors import UsageError
from querist.queries.systems.connectors.base import Connector
from querist.queries.systems.connectors.framing import FORMATS, End, Framing, Stream, until
from querist.queries.systems.connectors.settings import (
    Inputs,
    OneOrMore,
    Pattern,
    Seconds,
    Settings,
    Table,
    known_encoding,
)
from querist.queries.systems.connectors.variables import REFERENCE

SENT = "sent"


class Message(Table):
    send: str
    reply: bool = True
    connection: str = ""
    when: Pattern | None = None
    then: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _plain(cls, value: object) -> object:
        if not isinstance(value, str | dict):
            raise ValueError("a message is a string, or a table with `send`")
        return {"send": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if (self.when is None) != (self.then is None) or (self.when and not self.reply):
            raise ValueError("`when` and `then` go together, in a message that has a reply")
        return self


class DialogueSettings(Settings):
    inputs: Inputs[Message]
    reset: OneOrMore[Message] = Field(default_factory=list)
    startup: Seconds = 30
    greeting: bool = False
    format: Literal["line", "numbered", "resp"] = "line"
    until: Pattern | None = None
    prompt: str | None = None
    quiet: Seconds | None = None
    newline: str = "\n"
    encoding: str = "utf-8"

    @field_validator("encoding")
    @classmethod
    def _encoding(cls, name: str) -> str:
        return "hex" if name.lower() == "hex" else known_encoding(name)

    @model_validator(mode="after")
    def _one_framing(self) -> Self:
        given = [key for key in ("until", "prompt", "quiet") if getattr(self, key) is not None]
        given += {"format"} & self.model_fields_set
        if len(given) > 1:
            raise ValueError(f"{given[0]}: {given[1]} also says where replies end; keep one")
        if self.prompt == "" or (self.until and self.until.search("")):
            raise ValueError(f"{given[0]}: this matches before any reply has come")
        if self.encoding == "hex" and given not in (["quiet"], ["until"]):
            raise ValueError("encoding: binary replies need `quiet` or `until` to end them")
        return self

    def encode(self, text: str) -> bytes:
        return bytes.fromhex(text) if self.encoding == "hex" else text.encode(self.encoding)

    def as_in_replies(self, value: str) -> str:
        if self.encoding == "hex":
            with suppress(ValueError):
                return bytes.fromhex(value).hex(" ")
        return super().as_in_replies(value)

    def framing(self) -> Framing | None:
        if self.prompt is not None:
            return until(rb"(?:\A|\n)" + re.escape(self.encode(self.prompt)) + rb"\Z")
        if self.until is not None:
            encoding = "latin-1" if self.encoding == "hex" else self.encoding
            return until(self.until.pattern.encode(encoding))
        return None if self.quiet else FORMATS[self.format]


D = TypeVar("D", bound=DialogueSettings)


class Dialogue(Connector[D], ABC):
    def _configure(self, settings: D, worker: int) -> None:
        super()._configure(settings, worker)
        self.alphabet = tuple(settings.inputs)
        self._streams: dict[str, Stream] = {}
        try:
            self._framing = settings.framing()
        except (ValueError, re.error) as error:
            raise UsageError(f"{'until' if settings.until else 'prompt'}: {error}") from None
        for key, text in settings.texts():
            if key.endswith((".send", ".then")):
                try:
                    settings.encode(REFERENCE.sub("", text))
                except ValueError:
                    raise UsageError(f"{key}: this is not valid {settings.encoding}") from None

    @abstractmethod
    def _open(self) -> Stream:
        """A new stream to the system."""

    @abstractmethod
    def _closed(self, stream: Stream) -> str:
        """The output of a step that finds `stream` closed, unless that is a fault."""

    def step(self, symbol: str) -> str:
        return self._control.step(symbol, lambda: self._exchange(self.settings.inputs[symbol]))

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _hang_up(self) -> None:
        while self._streams:
            self._streams.popitem()[1].close()

    def _send_reset(self) -> None:
        stream = self._stream("")
        for message in self.settings.reset:
            self._exchange(message)
        if stream.ended and self.settings.reset:
            raise self._fault(f"the system went away during `reset` ({self._closed(stream)})")

    def _stream(self, name: str) -> Stream:
        if name not in self._streams:
            self._streams[name] = self._open()
            self._replies.capture(self._greeting(self._streams[name]))
        return self._streams[name]

    def _greeting(self, stream: Stream) -> str:
        settings = self.settings
        if not settings.greeting and settings.prompt is None:
            return ""
        text, end = self._receive(stream, settings.startup)
        if end is not End.COMPLETE:
            awaited = "greeting" if settings.prompt is None else "prompt"
            when = (
                f"in {settings.startup:g} s" if end is End.TIMEOUT else "before the system closed"
            )
            raise self._fault(f"no {awaited} came {when}; it sent {self._excerpt(text)}")
        return text

    def _exchange(self, message: Message) -> str:
        stream = self._stream(message.connection)
        if not message.reply:
            self._send(stream, message.send)
            return SENT
        reply, output = self._ask(stream, message.send)
        if message.when and message.then is not None and message.when.search(reply):
            output += " + " + self._ask(stream, message.then)[1]
        return output

    def _ask(self, stream: Stream, template: str) -> tuple[str, str]:
        """A reply and its output."""
        self._send(stream, template)
        reply, end = self._receive(stream, self.settings.timeout)
        parts = [self._replies.output(reply)] if reply or end is End.COMPLETE else []
        if end is End.CLOSED:
            parts.append(self._closed(stream))
        elif end is End.TIMEOUT:
            what = f"the reply {self._excerpt(reply)} did not end" if reply else "no reply came"
            parts.append(self._timed_out(what))
        return reply, " + ".join(parts)

    def _send(self, stream: Stream, template: str) -> None:
        settings = self.settings
        # Taken for the next reply, a surplus would shift every later output and give a wrong model.
        if self._framing is not None and (surplus := stream.unread()):
            raise self._fault(
                f"the system sent {self._excerpt(self._decode(surplus))} beyond its reply; set "
                "`greeting` if it speaks first, `format`, `until`, `prompt` or `quiet` if replies "
                "span lines, or a longer `timeout` if this one came late"
            )
        self._control.pace()
        text = self._variables.fill(template, self._one_message)
        try:
            newline = "" if settings.encoding == "hex" else settings.newline
            stream.send(settings.encode(text + newline), settings.timeout)
        except TimeoutError:
            raise self._fault(f"the system read nothing for {settings.timeout:g} s") from None

    def _one_message(self, value: str) -> str:
        if "\n" in value or "\r" in value:
            raise self._fault("a variable holds a line break, which would split its message in two")
        return value

    def _receive(self, stream: Stream, seconds: float) -> tuple[str, End]:
        data, end = stream.receive(self._framing, seconds, self.settings.quiet or 0)
        return self._decode(data).removesuffix(self.settings.prompt or "").rstrip("\n"), end

    def _decode(self, data: bytes) -> str:
        if self.settings.encoding == "hex":
            return data.hex(" ")
        return data.decode(self.settings.encoding, "backslashreplace").replace("\r\n", "\n")
