"""Removes what a terminal adds to a dialogue: the echo of each line, and escape sequences."""

import re

from querist.queries.systems.connectors.transports.channel import Channel, Layer

# ECMA-48: control sequences, control strings and other escapes. GNU Readline follows the one that
# ends bracketed paste with a carriage return.
_ESCAPE = re.compile(
    rb"\x1b(?:\[\?2004l\r?|\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\a\x1b]*(?:\a|\x1b\\)"
    rb"|[ -/]+[0-~]|(?![\[\]PX^_])[0-~])"
)
_UNFINISHED = re.compile(
    rb"\x1b(?:\[\?2004l|\[[0-?]*[ -/]*|[\]PX^_][^\a\x1b]{,4096}\x1b?|[ -/]*)\Z"
)


class WithoutEcho(Layer):
    def __init__(self, below: Channel) -> None:
        super().__init__(below)
        self._lines: list[bytes] = []
        """Sent, and not yet seen again."""
        self._raw = self._held = b""

    def send(self, data: bytes, seconds: float) -> None:
        self._lines += data.splitlines()
        self.below.send(data, seconds)

    def read(self, seconds: float) -> list[bytes]:
        raw = self._raw + b"".join(self.below.read(seconds))
        self.ended = self.below.ended
        cut = found.start() if (found := _UNFINISHED.search(raw)) else len(raw)
        text, self._raw = self._held + _ESCAPE.sub(b"", raw[:cut]), raw[cut:]
        self._held = b""
        while self._lines and text:
            line = self._lines[0]
            if line.startswith(text.rstrip(b"\r")):  # Too early to tell.
                self._held, text = text, b""
            elif echo := re.match(re.escape(line) + rb"(?:\r*\n|\r+)", text):
                text = text[echo.end() :]
                del self._lines[0]
            else:  # The echo is off, as for a password.
                self._lines.clear()
        return [text] if text else []
