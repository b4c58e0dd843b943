"""Steps as lines of text."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from querist.automata.symbols import show, show_word
from querist.trying.attempts import Step

MAX_LINES, MAX_WIDTH = 12, 200
"""How much is shown of each message, unless all is asked for."""
_ARROWS = {"sent": ">", "received": "<"}
_PRINTABLE_RUN = re.compile(r"(?:\b(?:[3-6][0-9a-f]|2[0-68-9a-f]|7[0-9a-e])\b ?){4,}")


class Transcript:
    def __init__(self, conceal: Callable[[str], str], binary: bool, full: bool) -> None:
        self._conceal, self._binary, self._full = conceal, binary, full

    def lines(self, step: Step, stepwise: bool) -> Iterator[str]:
        is_reset = stepwise and not step.inputs
        head = "reset" if is_reset else show_word(step.inputs)
        if step.failure is None and not (is_reset and step.output is None):
            head += f" -> {show(step.output)}"
        yield f"{self._cut(printable(head))}  ({_duration(step.seconds)})"
        for (direction, connection), group in groupby(step.traffic, lambda t: (t[1], t[3])):
            chunks = list(group)
            lines = self._message(b"".join(each.data for each in chunks))
            label = f"{connection} {_ARROWS[direction]}".lstrip()
            when = _duration(chunks[0].time - step.started)
            for index, line in enumerate(lines):
                yield f"  {'' if index else when:>8}  {label} {self._cut(line)}"
        if step.failure is not None:
            yield f"  failed: {printable(step.failure)}"

    def _message(self, data: bytes) -> list[str]:
        """Secrets go before anything is cut or escaped, which would disguise them."""
        if self._binary:
            return [_PRINTABLE_RUN.sub(_quoted, self._conceal(data.hex(" "))).strip()]
        text = self._conceal(data.decode(errors="backslashreplace"))
        lines = [printable(line) for line in re.findall(r"[^\n]*\n|[^\n]+", text)] or [""]
        if self._full or len(lines) <= MAX_LINES + 1:
            return lines
        return [*lines[:MAX_LINES], f"... and {len(lines) - MAX_LINES} more lines (--full)"]

    def _cut(self, line: str) -> str:
        return line if self._full or len(line) <= MAX_WIDTH else f"{line[:MAX_WIDTH]}... (--full)"


def printable(text: str) -> str:
    """`text` with escapes for whatever a terminal would act on."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _quoted(run: re.Match[str]) -> str:
    return f"'{bytes.fromhex(run[0]).decode()}' "


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.{seconds < 0.01:d}f} ms"
