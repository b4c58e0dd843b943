"""The outcome of a run as HTML, for notebooks."""

from collections.abc import Iterable
from contextlib import suppress
from html import escape

from querist.automata.errors import QueristError
from querist.automata.model import Model

_CELL = 'style="text-align:left;vertical-align:top"'


def outcome_html(summary: Iterable[tuple[str, str]], blocks: Iterable[str], model: Model) -> str:
    """The summary as a table, `blocks` of aligned text, and the model if it can be drawn."""
    rows = (
        f"<tr><th {_CELL}>{escape(h)}</th><td {_CELL}>{escape(t)}</td></tr>" for h, t in summary
    )
    parts = [f"<table>{''.join(rows)}</table>", *(f"<pre>{escape(b)}</pre>" for b in blocks)]
    with suppress(QueristError):
        parts.append(f'<div style="overflow:auto;max-height:40em">{model.diagram().to_svg()}</div>')
    return "".join(parts)
