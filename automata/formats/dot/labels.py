"""What the labels in other tools' DOT files mean. Every symbol read from a label is a string."""

import html
import re
from collections.abc import Collection
from typing import TypeAlias

from querist.automata.formats.dot.syntax import Graph, Node

Steps: TypeAlias = list[tuple[str, str]]
"""The inputs on one edge, each with its output."""

_ESCAPE = re.compile(r"\\(.)|&#?\w{1,8};", re.DOTALL)
_TAG, _BREAK = re.compile(r"<[^<>]*>"), re.compile(r"<br\b[^<>]*>", re.IGNORECASE)
_ROW_END, _CELL_END = re.compile(r"</tr\s*>", re.IGNORECASE), re.compile(r"</td\s*>", re.IGNORECASE)
_LINE_BREAKS = {"n": "\n", "l": "\n", "r": "\n"}
_SPACED_SLASH = re.compile(r"(?<=\s)/(?!\S)")
_SLASH_OUTSIDE_PATH = re.compile(r"(?<!\s)/|/(?!\S)")


def plain(label: str) -> str:
    """The text that Graphviz shows for a label, or a part of one, that is not HTML."""

    def unescaped(match: re.Match[str]) -> str:
        if match[1] is None:
            return html.unescape(match[0])
        return match[1] if match[1] in "\\{}|<>" else _LINE_BREAKS.get(match[1], match[0])

    return _ESCAPE.sub(unescaped, label).strip()


def without_markup(label: str, graph: Graph) -> str:
    """A label in the spelling that `plain` reads."""
    if not graph.is_html.get(label):
        return label
    flat = " ".join(label.split()).replace("\\", "\\\\")
    return _TAG.sub("", _BREAK.sub("\n", _ROW_END.sub("\n", _CELL_END.sub(" ", flat))))


def state_parts(node: Node, graph: Graph) -> tuple[str, str | None]:
    """The name and output in ``name / output`` or ``{ name | output }``."""
    label = without_markup(node.label, graph).strip()
    is_record = node.shape.lower() in ("record", "mrecord")
    if label.startswith("{") and label.endswith("}") and (is_record or "|" in label):
        label, is_record = label[1:-1], True
    parts = re.split(r"(?<!\\)\|" if is_record else r"[/|]", label, maxsplit=1)
    return plain(parts[0]), plain(parts[1]) if len(parts) == 2 else None


def mealy_steps(labels: Collection[str], graph: Graph) -> dict[str, Steps]:
    """The steps of each label that has the form of a Mealy machine's."""
    texts = {label: without_markup(label, graph) for label in labels}
    # Symbols may hold slashes too. A file that spaces its separators does so everywhere.
    spaced = all(_SPACED_SLASH.search(text) for text in texts.values())

    def split(line: str) -> tuple[str, str]:
        slash = (spaced and _SPACED_SLASH.search(line)) or _SLASH_OUTSIDE_PATH.search(line)
        at = slash.start() if slash else line.index("/")
        return plain(line[:at]), plain(line[at + 1 :])

    steps: dict[str, Steps] = {}
    for label, text in texts.items():
        lines = _lines(text)
        if graph.is_html.get(label) and len(lines) > 1 and "/" not in lines[0]:
            output = " ".join(map(plain, lines[1:]))  # ``a | b<br />output``
            steps[label] = [(plain(symbol), output) for symbol in lines[0].split(" | ")]
        elif lines and all("/" in line for line in lines):
            steps[label] = list(map(split, lines))
        elif "/" in text:
            steps[label] = [split(text)]
    return steps


def could_be_mealy(edges: list[tuple[str, str, str]], graph: Graph) -> bool:
    """Whether every edge reads as ``input/output``, and no state then has an input twice."""
    labels = {label for _, label, _ in edges}
    if not all(_SLASH_OUTSIDE_PATH.search(without_markup(label, graph)) for label in labels):
        return False
    steps = mealy_steps(labels, graph)
    taken = [(source, symbol) for source, label, _ in set(edges) for symbol, _ in steps[label]]
    return 0 < len(taken) == len(set(taken))


def input_lists(edges: list[tuple[str, str, str]], graph: Graph) -> dict[str, list[str]]:
    """The inputs of each label of a DFA or Moore machine.

    ``a, b`` lists two inputs if the file uses one of them in another label too, and no state has
    it on two edges. Otherwise the comma belongs to a symbol.
    """
    texts = {label: plain(without_markup(label, graph)) for label in {edge[1] for edge in edges}}
    whole = {label: [text] for label, text in texts.items()}
    listed = {label: _items(text) for label, text in texts.items()}
    parts = [part for items in listed.values() for part in items]
    if listed == whole or len(set(parts)) == len(parts):
        return whole
    taken: dict[tuple[str, str], str] = {}
    for source, label, _ in edges:
        if any(taken.setdefault((source, part), label) != label for part in listed[label]):
            return whole
    return listed


def _lines(text: str) -> list[str]:
    broken = _ESCAPE.sub(lambda match: _LINE_BREAKS.get(match[1], match[0]), text)
    return [line for line in broken.split("\n") if line.strip()]


def _items(text: str) -> list[str]:
    items = [item.strip() for item in re.split(r",\n?|\n", text)]
    balanced = all(sum(map(item.count, "([{")) == sum(map(item.count, ")]}")) for item in items)
    return items if balanced and all(items) else [text]
