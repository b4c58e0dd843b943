"""What the labels in other tools' DOT files mean. Every symbol read from a label is a string.

Labels are split first and unescaped afterwards, so ``&#47;`` and ``&#44;`` separate nothing.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from querist.automata.errors import FormatError
from querist.automata.formats.dot.tokens import Attributes, Html
from querist.automata.symbols import Symbol

Steps: TypeAlias = list[tuple[str, str]]
"""The inputs on one edge, each with its output. Neither is unescaped yet."""

# Patterns are compiled on first use: our own files need none of them.
_ESCAPE = r"(?s)\\(.)|&#?\w{1,8};"
_LINE_BREAKS = {"n": "\n", "l": "\n", "r": "\n"}
_SPACED_SLASH = r"(?<=\s)/(?!\S)"
_SLASH_OUTSIDE_PATH = r"(?!(?<=<)/\w+>)(?:(?<=\S)/|/(?!\S))"  # Nor in a closing tag.


class Label(NamedTuple):
    text: str
    """Without markup, but with its escapes."""
    is_html: bool = False


def label_of(attributes: Attributes, names: dict[str, str]) -> Label:
    """The label of a node or an edge. `names` says what escapes such as ``\\N`` stand for."""
    text = attributes.get("label", "")
    if not text.strip():
        text = attributes.get("xlabel", "")
    is_html = isinstance(text, Html)
    if is_html:
        text = re.sub(r"(?i)</td\s*>", " ", " ".join(text.split()))
        text = re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<br\b[^<>]*>|</tr\s*>", "\n", text))
    if "\\" in text:

        def expanded(match: re.Match[str]) -> str:
            if match[1] in names:
                return names[match[1]].replace("\\", "\\\\")
            return "\\" + match[0] if is_html and match[1] != "\\" else match[0]

        text = re.sub(r"(?s)\\(.)", expanded, text)
    return Label(text, is_html)


def plain(text: str) -> str:
    """What Graphviz shows for a label's text, or a part of it."""
    if "\\" not in text and "&" not in text:
        return text.strip()
    import html

    def unescaped(match: re.Match[str]) -> str:
        if match[1] is None:
            return html.unescape(match[0])
        return match[1] if match[1] in "\\{}|<> " else _LINE_BREAKS.get(match[1], match[0])

    return re.sub(_ESCAPE, unescaped, text).strip()


def state_parts(label: Label, shape: str) -> tuple[str, str | None]:
    """The name and output in ``name / output`` or ``{ name | output }``."""
    text, is_record = label.text.strip(), shape in ("record", "mrecord")
    if text.startswith("{") and text.endswith("}") and (is_record or "|" in text):
        text, is_record = text[1:-1], True
    if shape in ("record", "mrecord") and not label.is_html:
        text = re.sub(r"(\\.)|<[^<>]*>|[{}]", r"\1", text)  # Ports and nesting are not drawn.
    if "|" not in text and "/" not in text:
        return plain(text), None
    parts = re.split(r"(?<!\\)\|" if is_record else r"[/|]", text, maxsplit=1)
    return plain(parts[0]), plain(parts[1]) if len(parts) == 2 else None


def meaning(text: str, known: Mapping[str, Symbol]) -> Symbol:
    """The symbol that `known` gives for a part of a label, or else its text."""
    return known[text.strip()] if text.strip() in known else plain(text)


def edge_steps(
    edges: Sequence[tuple[str, Label, str]],
    with_outputs: bool,
    inputs: Mapping[str, Symbol],
    outputs: Mapping[str, Symbol],
) -> dict[Label, list[tuple[Symbol, Symbol]]]:
    """The inputs on each label, in order of first use, each with its output or None.

    A text that is in `inputs` or `outputs` stands for that symbol, and is never split.
    """
    labels = dict.fromkeys([edge[1] for edge in edges])
    texts: dict[Label, Steps] = {label: [(label.text, "")] for label in labels}
    if with_outputs:
        parts = {label: label.text.split("/") for label in labels}
        texts = {k: [(v[0], v[1])] for k, v in parts.items() if len(v) == 2 and v[0] in inputs}
        texts |= mealy_steps([label for label in labels if label not in texts])
        if len(texts) < len(labels):
            source, label, target = next(edge for edge in edges if edge[1] not in texts)
            raise FormatError(f"the edge {source} -> {target} ({label.text!r:.60}) has no output")
    new = {text for steps in texts.values() for text, _ in steps if text.strip() not in inputs}
    uses = ((p, text) for p, label, _ in edges for text, _ in texts[label] if text in new)
    lists = _input_lists(new, uses)
    return {
        label: [
            (meaning(item, inputs), meaning(output, outputs) if with_outputs else None)
            for text, output in texts[label]
            for item in lists.get(text, [text])
        ]
        for label in labels
    }


def split_chance(label: Label) -> tuple[str, str] | None:
    """The two parts of ``step:probability``."""
    step, colon, number = label.text.rpartition(":")
    fits = colon and re.fullmatch(r"\s*(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*", number)
    return (step, number.strip()) if fits and float(number) <= 1 else None


def have_chances(labels: Iterable[Label]) -> bool:
    """Whether all end in a probability. If all are whole, the colons belong to the symbols."""
    parts = list(map(split_chance, labels))
    return all(parts) and any(part and not part[1].isdigit() for part in parts)


def mealy_steps(labels: Collection[Label]) -> dict[Label, Steps]:
    """The steps of each label that has the form of a Mealy machine's."""
    # Symbols may hold slashes too. A file that spaces its separators does so everywhere.
    spaced = all(re.search(_SPACED_SLASH, label.text) for label in labels)

    def split(line: str) -> tuple[str, str]:
        slash = (spaced and re.search(_SPACED_SLASH, line)) or re.search(_SLASH_OUTSIDE_PATH, line)
        at = slash.start() if slash else line.index("/")
        return line[:at], line[at + 1 :]

    def listed(line: str) -> Steps:
        """``x/0, y/1`` is two steps, and ``x/0, y/1/2`` one."""
        for separator in (";", ", ", ",") if line.count("/") > 1 else ():
            items = _items(line, separator)
            slashes = [re.findall(_SPACED_SLASH if spaced else "/", item) for item in items]
            if len(items) > 1 and all(len(found) == 1 for found in slashes):
                return list(map(split, items))
        return [split(line)]

    steps: dict[Label, Steps] = {}
    for label in labels:
        lines = _lines(label.text)
        if label.is_html and len(lines) > 1 and "/" not in lines[0]:
            output = " ".join(map(str.strip, lines[1:]))  # ``a | b<br />output``
            steps[label] = [(symbol, output) for symbol in lines[0].split(" | ")]
        elif lines and all("/" in line for line in lines):
            last = len(lines) - 1
            ended = [line.rstrip(", ") if n < last else line for n, line in enumerate(lines)]
            steps[label] = [step for line in ended for step in listed(line)]
        elif "/" in label.text:
            steps[label] = [split(label.text)]
    return steps


def shows_output(label: Label) -> bool:
    """Whether a label has an input and an output. The slash in ``GET /x`` begins a path."""
    two_rows = label.is_html and len(_lines(label.text)) > 1
    return two_rows or re.search(_SLASH_OUTSIDE_PATH, label.text) is not None


def could_be_mealy(edges: Collection[tuple[str, Label, str]], labels: Collection[Label]) -> bool:
    """Whether every edge reads as ``input/output``, and no state then has an input twice."""
    if not all(
        "/" in label.text and re.search(_SLASH_OUTSIDE_PATH, label.text) for label in labels
    ):
        return False
    steps = mealy_steps(labels)
    taken = [
        (source, plain(symbol)) for source, label, _ in set(edges) for symbol, _ in steps[label]
    ]
    return 0 < len(taken) == len(set(taken))


def _input_lists(texts: Collection[str], uses: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The inputs in each of `texts`, such as ``a, b``. `uses` pairs each with its edges' sources.

    Commas belong to symbols only on evidence. Either the items are phrases that occur nowhere else
    (``SELECT a, b FROM t``), or they never stand alone and would give a state the same input twice
    (``0,0`` beside ``0,1``).
    """
    whole = {text: [text.strip()] for text in texts}
    listed = {
        text: [item.strip() for item in _items("\n".join(_lines(text)), r",\s*|\n")]
        for text in texts
    }
    count = Counter(item for items in {(*items,) for items in listed.values()} for item in items)
    for text, items in listed.items():
        phrases = "," in text and any(" " in item for item in items)
        if len(items) < 2 or (phrases and all(count[item] == 1 for item in items)):
            listed[text] = whole[text]
    lists = [items for items in listed.values() if len(items) > 1]
    alone = {items[0] for items in listed.values() if len(items) == 1}
    if not lists or any(alone.intersection(items) for items in lists):
        return listed
    taken = [(source, item) for source, text in set(uses) for item in listed[text]]
    return listed if len(taken) == len(set(taken)) else whole


def _lines(text: str) -> list[str]:
    if "\\" in text:
        text = re.sub(_ESCAPE, lambda match: _LINE_BREAKS.get(match[1], match[0]), text)
    return [line for line in text.split("\n") if line.strip()]


def _items(text: str, separator: str) -> list[str]:
    """The parts of `text` between separators that are outside brackets and references."""
    if not any(mark in text for mark in ",;\n"):
        return [text]
    items, start, depth = [], 0, 0
    for match in re.finditer(rf"&#?\w+;|[(\[{{]|[)\]}}]|({separator})", text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[1] and not depth:
            items.append(text[start : match.start()])
            start = match.end()
    items.append(text[start:])
    return items if not depth and all(map(str.strip, items)) else [text]
