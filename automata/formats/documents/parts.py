"""The JSON fields of a product: its inputs, and the fields of a Mealy machine for each part."""

from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, encode_symbol
from querist.automata.formats.documents import machines
from querist.automata.formats.envelope import alphabet_field, field
from querist.automata.machines import Mealy
from querist.automata.parts import MealyProduct


def encode(product: MealyProduct) -> dict[str, Json]:
    inputs = list(map(encode_symbol, product.alphabet))
    return {"alphabet": inputs, "parts": list(map(machines.encode, product.parts))}


def decode(document: dict[str, Json]) -> MealyProduct:
    entries = field(document, "parts", list)
    if not all(type(entry) is dict for entry in entries):
        raise FormatError('"parts" must have an object for each part')
    parts = (machines.decode(entry | {"kind": "mealy"}) for entry in entries)
    return MealyProduct(
        (part for part in parts if isinstance(part, Mealy)), alphabet_field(document)
    )
