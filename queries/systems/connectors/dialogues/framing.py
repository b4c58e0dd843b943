"""Where a reply ends in a stream of bytes."""

import re
from collections.abc import Callable
from typing import NamedTuple

from querist.queries.errors import SystemFault
from querist.queries.systems.connectors.dialogues.layouts import Incomplete, Layout, Mismatch
from querist.queries.systems.connectors.transports.channel import MAX_REPLY_BYTES, too_long

_NUMBERED_LINE = re.compile(rb"(?m)^(\d{3})(-|(?: .*|\r?)\n)")
_RESP_PUSH = re.compile(rb">|\*[34]\r\n\$\d+\r\n[ps]?(?:(?:un)?subscribe|message)\r\n")


class Framing(NamedTuple):
    length: Callable[[bytes], int | None]
    """Gives the length of the first reply in some bytes, or None while it is incomplete."""
    pause: Callable[[bytes], float] = lambda reply: 0
    """The seconds to wait for a further reply, if this one says that there may be one."""


def until(pattern: bytes) -> Framing:
    search = re.compile(pattern).search
    return Framing(lambda data: (found.end() or None) if (found := search(data)) else None)


def laid_out(layout: Layout) -> Framing:
    def length(data: bytes) -> int | None:
        try:
            return layout.measure(data)
        except Incomplete as incomplete:
            if incomplete.needed > MAX_REPLY_BYTES:
                raise too_long(f"frame: a reply announces {incomplete.needed:,} bytes,") from None
            return None
        except Mismatch as mismatch:
            offset = min(mismatch.offset, len(data) - 1)
            raise SystemFault(
                f"frame: a reply does not fit at its byte {offset}, which is {data[offset]:02x}"
            ) from None

    return Framing(length)


def _numbered(data: bytes) -> int | None:
    """A reply that begins with ``211-`` ends with the line that begins with ``211`` and a space."""
    lines = _NUMBERED_LINE.finditer(data)
    code = None
    for line in lines:
        code = code or line[1]
        if line[1] == code and line[2] != b"-":
            return line.end()
    return None


def _resp(data: bytes) -> int | None:
    """One value of the Redis serialisation protocol, with all that is nested in it."""
    position, awaited = 0, 1
    while awaited:
        end = data.find(b"\r\n", position)
        if end < 0:
            return None
        kind, size = data[position : position + 1], data[position + 1 : end]
        position, awaited = end + 2, awaited - 1
        if size.isdigit() and len(size) < 20:
            if kind in b"$=!":
                position += int(size) + 2
                if position > MAX_REPLY_BYTES:
                    raise too_long(f"a reply announces {position:,} bytes,")
            elif kind in b"*~>":
                awaited += int(size)
            elif kind in b"%|":  # Attributes come before the value that they describe.
                awaited += 2 * int(size) + (kind == b"|")
    return position if position <= len(data) else None


FORMATS = {
    "line": until(rb"\n"),
    # RFC 959, section 4.2: after a 1yz reply, expect another.
    "numbered": Framing(_numbered, lambda reply: 0.25 * reply.startswith(b"1")),
    # A push is not the reply to a command, and SUBSCRIBE is answered by one for each channel.
    "resp": Framing(_resp, lambda reply: 0.02 * bool(_RESP_PUSH.match(reply))),
}
