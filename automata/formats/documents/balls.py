"""The JSON fields of a ball."""

from querist.automata.balls.ball import Ball
from querist.automata.formats.codec import Json, decode_symbol, encode_symbol
from querist.automata.formats.envelope import alphabet_field, field


def encode(ball: Ball) -> dict[str, Json]:
    return {
        "alphabet": list(map(encode_symbol, ball.alphabet)),
        "centre": encode_symbol(ball.centre),
        "radius": ball.radius,
    }


def decode(document: dict[str, Json]) -> Ball:
    centre = decode_symbol(field(document, "centre", list))
    return Ball(alphabet_field(document), centre, field(document, "radius", int))
