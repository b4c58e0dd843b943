"""A device on a serial line."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from querist.queries.systems.connectors.dialogues.connections import Connection
from querist.queries.systems.connectors.dialogues.session import Session, SessionSettings
from querist.queries.systems.connectors.settings import OneOrMore
from querist.queries.systems.connectors.transports.channel import Channel
from querist.queries.systems.connectors.transports.devices import SerialLine


class SerialSettings(SessionSettings):
    lacks = ("connection", "open", "drop", "starttls")

    address: OneOrMore[str] = Field(min_length=1)
    baud: Annotated[int, Field(gt=0, lt=1 << 31)] = 9600
    mode: Annotated[
        str, Field(pattern=r"^[5-8][NEOMS][12]$"), BeforeValidator(lambda mode: str(mode).upper())
    ] = "8N1"
    """Data bits, parity and stop bits."""
    flow: Literal["none", "rtscts", "xonxoff"] = "none"
    keep_open: bool = True
    newline: str = "\r\n"


class Serial(Session[SerialSettings]):
    """A device on a serial line.

    Its `address` is the path of the device. The line stays open from one query to the next.
    """

    schema = SerialSettings

    def _dial(self, port: int | None, seconds: float) -> Channel:
        settings = self.settings
        bits, parity, stops = list(settings.mode)
        return SerialLine(
            str(settings.folder / self._place),
            baudrate=settings.baud,
            bytesize=int(bits),
            parity=parity,
            stopbits=int(stops),
            rtscts=settings.flow == "rtscts",
            xonxoff=settings.flow == "xonxoff",
        )

    def _listening(self) -> bool:
        return (self.settings.folder / self._place).exists()

    def _closed(self, connection: Connection) -> str:
        raise self._unreachable("the device went away")
