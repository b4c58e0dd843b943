"""The largest picture that is drawn."""

from querist.automata.errors import LimitError

MAX_NODES, MAX_EDGES, MAX_SPAN = 500, 1500, 3500


def too_large(reason: str) -> LimitError:
    return LimitError(f"too large to draw: {reason}; save it as .json or .dot instead")


def check_size(nodes: int, edges: int = 0) -> None:
    """Refuse a picture that nobody could read. Call it before building a large diagram."""
    for count, limit, what in ((nodes, MAX_NODES, "states"), (edges, MAX_EDGES, "edges")):
        if count > limit:
            raise too_large(f"{count:,} {what}, and the limit is {limit:,}")
