"""Model JSON: one versioned envelope around the fields of each kind of model."""

from importlib import import_module
from typing import Any, TypeVar

from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, decode_symbol, json_text, parse_json
from querist.automata.model import Model
from querist.automata.symbols import Alphabet

FORMAT, VERSION = "querist-model", 1

KINDS = {
    "dfa": "machines",
    "nfa": "nfa",
    "moore": "machines",
    "mealy": "machines",
    "product": "parts",
    "nondeterministic": "choosing",
    "mdp": "choosing",
    "transducer": "transducers",
    "pfa": "probabilistic",
    "weighted": "probabilistic",
    "ball": "balls",
    "tree": "trees",
    "text": "languages",
    "nested": "languages",
}
"""For each kind, its module in `querist.automata.formats.documents`."""

T = TypeVar("T")
_JSON_NAMES = {list: "an array", dict: "an object", str: "a string", int: "an integer"}


def to_document(model: Model) -> dict[str, Json]:
    fields = _module(model.kind).encode(model)
    mark = {} if model.unfinished is None else {"unfinished": model.unfinished}
    return {"format": FORMAT, "version": VERSION, "kind": model.kind, **mark, **fields}


def from_document(document: Json) -> Model:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FormatError(f'not a querist model: "format" is not "{FORMAT}"')
    check_version(document)
    model: Model = _module(field(document, "kind", str)).decode(document)
    reason = unfinished_field(document)
    return model if reason is None else model.as_unfinished(reason)


def dumps(model: Model) -> str:
    """The JSON text of a model, with one field on each line."""
    lines = [f'  "{key}": {json_text(value)}' for key, value in to_document(model).items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def loads(text: str) -> Model:
    return from_document(parse_json(text))


def check_version(document: dict[str, Json]) -> None:
    version = field(document, "version", int)
    if not 1 <= version <= VERSION:
        raise FormatError(f"format version {version} is unknown; this release reads {VERSION}")


def field(document: dict[str, Json], name: str, kind: type[T]) -> T:
    """A field that must be present and of exactly this type."""
    value = document.get(name)
    if type(value) is not kind:
        raise FormatError(f'"{name}" must be {_JSON_NAMES.get(kind, "a " + kind.__name__)}')
    return value


def unfinished_field(document: dict[str, Json]) -> str | None:
    """The optional field that says why learning stopped early."""
    return None if document.get("unfinished") is None else field(document, "unfinished", str)


def alphabet_field(document: dict[str, Json], name: str = "alphabet") -> Alphabet:
    """A field that lists distinct symbols."""
    listed = field(document, name, list)
    alphabet = Alphabet([decode_symbol(value) for value in listed])
    if len(alphabet) < len(listed):
        raise FormatError(f'"{name}" lists a symbol twice')
    return alphabet


def _module(kind: str) -> Any:
    if kind not in KINDS:
        raise FormatError(f"{kind!r:.40} is not a kind of model; these are: {', '.join(KINDS)}")
    return import_module(f"querist.automata.formats.documents.{KINDS[kind]}")
