"""The comment in our own DOT files that says which symbol each label stands for.

Other tools skip it. It is keyed by label, so a file stays right when its edges are edited.
"""

import re
from typing import NamedTuple

from querist.automata.errors import FormatError
from querist.automata.formats.codec import decode_symbol, encode_symbol, json_text, parse_json
from querist.automata.formats.envelope import VERSION, check_version, field, unfinished_field
from querist.automata.symbols import Symbol

KINDS = ("dfa", "moore", "mealy", "nondeterministic", "mdp")
PART = "// querist part\n"
"""A product's file has a graph for each part, each after this line."""

_PREFIX = "/* querist "
_LONGEST_LINE = 4000  # Graphviz refuses a line of comment that is much longer.
# AALpy finds statements by these words, and */ would end the comment. All occur only in strings.
_MISLEADING = re.compile(r"(?<=l)a(?=bel)|(?<=-)>|(?<=_)_(?=start)|(?<=\*)/")


class Header(NamedTuple):
    kind: str
    inputs: dict[str, Symbol]
    """Every input by its label, in the alphabet's order."""
    outputs: dict[str, Symbol]
    """The outputs that are not the same as their labels."""
    names: dict[str, str]
    """The states' names that are not the same as their nodes' names."""
    unfinished: str | None = None

    def comment(self) -> str:
        tables = {
            key: {label: encode_symbol(symbol) for label, symbol in getattr(self, key).items()}
            for key in ("inputs", "outputs", "names")
        }
        mark = {} if self.unfinished is None else {"unfinished": self.unfinished}
        document = {"version": VERSION, "kind": self.kind, **mark, **tables}
        text = json_text(document)
        if len(text) > _LONGEST_LINE:
            text = json_text(document, separators=(",\n", ": "))
        safe = _MISLEADING.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
        return f"{_PREFIX}{safe} */"


def find_header(text: str) -> Header | None:
    start = text.find(_PREFIX + "{")
    if start < 0:
        return None
    document = parse_json(text[start + len(_PREFIX) : text.find("*/", start)])
    check_version(document)
    kind = field(document, "kind", str)
    if kind not in KINDS:
        raise FormatError(f"{kind!r:.40} is not a kind of model that DOT holds")
    inputs, outputs, names = (
        {label: decode_symbol(value) for label, value in field(document, key, dict).items()}
        for key in ("inputs", "outputs", "names")
    )
    return Header(kind, inputs, outputs, names, unfinished_field(document))
