"""Plain text as Graphviz's HTML-like labels: wrapped, shortened, and never taken for markup."""

import html
import re
from collections.abc import Iterable

from querist.automata.drawing.elements import Line

OUTPUT_COLOUR = "#1463b8"
LINE_WIDTH = 36
MAX_ROWS = 80
"""For one line of a label. The rest becomes an ellipsis."""

_WORD = re.compile(r"[^ ]+ *")
_WORD_PART = re.compile(r".{1,24}(?:[_|+&,;:)]+(?![_|+&,;:) ])|$)|.{1,24}")


def joined(line: Line) -> str:
    return line if isinstance(line, str) else " / ".join(line)


def rows(lines: Iterable[Line], width: int = LINE_WIDTH) -> list[str]:
    """The markup of each row that `lines` take. Outputs are coloured."""
    result: list[str] = []
    for line in lines:
        if isinstance(line, str):
            result += map(escaped, _wrapped(line, width))
            continue
        inputs, output = _wrapped(line[0], width) or [""], _wrapped(f"/ {line[1]}", width)
        shown = [coloured(escaped(row), OUTPUT_COLOUR) for row in output]
        result += map(escaped, inputs)
        if len(output) == 1 and len(inputs[-1]) + len(output[0]) < width:
            result[-1] += f" {shown[0]}"
        else:
            result += [f"  {row}" for row in shown]
    return result


def table(left: Iterable[str] = (), *, centred: Iterable[str] = (), margin: int = 0) -> str:
    """A whole label, from the markup of its rows. Plain line breaks would set them too close."""
    pad = f'<td width="{margin}"></td>' if margin else ""
    cells = [f"<tr><td>{row}</td></tr>" for row in centred]
    cells += [f'<tr>{pad}<td align="left">{row}</td>{pad}</tr>' for row in left]
    return f'<<table border="0" cellspacing="0" cellpadding="1">{"".join(cells)}</table>>'


def coloured(markup: str, colour: str) -> str:
    return f'<font color="{colour}">{markup}</font>'


def escaped(text: str) -> str:
    """Graphviz expands ``\\N`` and its kin even here, and misreads a lone ``]``."""
    return html.escape(text).replace("\\", "\\\\").replace("]", "&#93;")


def _wrapped(text: str, width: int) -> list[str]:
    """Break at spaces, and inside a word that is too long, after punctuation."""
    kept = text[: 2 * width * MAX_ROWS]
    printable = "".join(c if c.isprintable() else repr(c)[1:-1] for c in kept)
    result: list[str] = []
    for word in _WORD.findall(printable):
        for piece in [word] if len(word) <= width + 8 else _WORD_PART.findall(word):
            if result and len(result[-1] + piece.rstrip()) <= max(width, len(piece) + 2):
                result[-1] += piece
            else:
                result.append(piece)
    if len(result) > MAX_ROWS or kept != text:
        result[MAX_ROWS - 1 :] = ["…"]
    return [row.rstrip() for row in result if row.strip()]
