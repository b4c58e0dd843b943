"""The settings of a dialogue: what each input does, and how replies are cut and read."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from querist.queries.systems.connectors.control_settings import optional
from querist.queries.systems.connectors.settings import (
    Inputs,
    OneOrMore,
    Pattern,
    Seconds,
    Settings,
    Table,
    known_encoding,
)

MAIN = ""
"""The name of the connection that messages use unless they name another."""
_ENDINGS = ("until", "prompt", "frame", "format")


class Message(Table):
    """What an input does on one connection, in this order: open, start TLS, send, wait, drop."""

    send: str | None = None
    reply: bool = True
    connection: str = MAIN
    when: Pattern | None = None
    then: "Message | None" = None
    open: bool = optional(default=False)
    port: str | None = optional(default=None)
    starttls: bool = optional(default=False)
    listen: bool = optional(default=False)
    wait: Seconds | None = optional(default=None)
    drop: bool = optional(default=False)

    @model_validator(mode="before")
    @classmethod
    def _plain(cls, value: object) -> object:
        if not isinstance(value, str | dict):
            raise ValueError("a message is a string, or a table with `send`")
        keys = {"send": value} if isinstance(value, str) else value
        then = {"send": then} if isinstance(then := keys.get("then"), str) else then
        if isinstance(then, dict):
            return keys | {"then": {"connection": keys.get("connection", MAIN)} | then}
        return keys

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.send is None and not (
            self.open or self.starttls or self.listen or self.wait or self.drop
        ):
            raise ValueError("give `send`, `open`, `drop`, `starttls`, `listen` or `wait`")
        if self.when and (self.then is None or not self.awaits_reply):
            raise ValueError("`when` and `then` go together, in a message that has a reply")
        if self.port is not None and not (self.open and self.connection):
            raise ValueError("`port` goes with `open = true` and the name of a `connection`")
        if self.listen and self.wait:
            raise ValueError("`listen` ends with the first reply and `wait` does not; keep one")
        return self

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler) -> Any:
        """A journal knows a `then` that only sends by its text."""
        keys, then = dump(self), self.then
        if then is not None and then == Message(send=then.send or "", connection=self.connection):
            keys["then"] = then.send
        return keys

    @property
    def awaits_reply(self) -> bool:
        usual = not self.drop and not self.wait
        expected = self.reply if "reply" in self.model_fields_set else usual
        return self.listen or (self.send is not None and expected)

    def chain(self) -> Iterator["Message"]:
        message: Message | None = self
        while message is not None:
            yield message
            message = message.then


def _function(value: object) -> object:
    if not callable(value) and not (isinstance(value, str) and re.fullmatch(r".+:[\w.]+", value)):
        raise ValueError("name a function as module:name or file.py:name")
    return value


Function = Annotated[
    str | Callable[..., Any] | None,
    BeforeValidator(_function),
    PlainSerializer(lambda value: getattr(value, "__qualname__", str(value))),
]


class DialogueSettings(Settings):
    keeps_boundaries: ClassVar[bool] = False
    """Whether the transport delivers whole messages, so that nothing else need end a reply."""
    lacks: ClassVar[tuple[str, ...]] = ()
    """The keys of a message that the transport cannot honour."""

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
    frame: str | None = optional(default=None)
    replies: dict[str, str] = optional(default_factory=dict)
    encode: Function = optional(default=None)
    decode: Function = optional(default=None)
    ignore: Pattern | None = optional(default=None)
    echo: bool = optional(default=False)

    @model_validator(mode="before")
    @classmethod
    def _binary_by_default(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if any(keys.get(key) for key in ("frame", "replies", "decode")):
            return {"encoding": "hex", "newline": ""} | keys
        return keys

    @field_validator("encoding")
    @classmethod
    def _encoding(cls, name: str) -> str:
        return "hex" if name.lower() == "hex" else known_encoding(name)

    @model_validator(mode="after")
    def _one_framing(self) -> Self:
        given = self._endings()
        if len(given) > 1:
            raise ValueError(f"{given[0]}: {given[1]} also says where replies end; keep one")
        if self.prompt == "" or (self.until and self.until.search("")):
            raise ValueError(f"{given[0]}: this matches before any reply has come")
        if self.binary and self.ending == "prompt":
            raise ValueError("prompt: this is for text; binary replies may end with `until`")
        if self.binary and self.ending == "format" and not given:
            raise ValueError(
                "encoding: binary replies need `frame`, `quiet` or `until` to end them"
            )
        if self.replies and (self.decode or not self.binary):
            raise ValueError("replies: this names binary frames, so not with `decode` or text")
        if self.ignore and self.ending is None and not self.keeps_boundaries:
            raise ValueError(
                "ignore: also say where a reply ends, with `format`, `until` or `frame`"
            )
        return self

    @model_validator(mode="after")
    def _messages_suit_the_transport(self) -> Self:
        for key, message in self.messages():
            for lacking in filter(message.__getattribute__, self.lacks):
                raise ValueError(f"{key}.{lacking}: this kind of connector cannot do that")
        return self

    def _endings(self) -> list[str]:
        return [
            key
            for key in _ENDINGS
            if key in self.model_fields_set and getattr(self, key) is not None
        ]

    @property
    def ending(self) -> str | None:
        """The key that says where a reply ends. None if silence or the transport does."""
        usual = None if self.quiet or self.keeps_boundaries else "format"
        return next(iter(self._endings()), usual)

    @property
    def binary(self) -> bool:
        return self.encoding == "hex"

    @property
    def shows_bytes(self) -> bool:
        """Whether the traffic is best read as hexadecimal."""
        return self.binary or self.frame is not None

    def messages(self) -> Iterator[tuple[str, Message]]:
        """Every message, with its dotted key."""
        firsts = [(f"inputs.{name}", message) for name, message in self.inputs.items()]
        for key, first in firsts + [("reset", message) for message in self.reset]:
            for depth, message in enumerate(first.chain()):
                yield key + ".then" * depth, message

    def connections(self) -> set[str]:
        """The names of the connections that messages use. Waiting uses none."""
        return {
            message.connection
            for _, message in self.messages()
            if message.model_fields_set - {"wait", "then"}
        }
