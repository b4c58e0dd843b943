"""The edges of pushdown automata in AALpy's two dialects of DOT.

One has ``a / push(x)`` and ``b / pop(x)``. The other, for automata with a single entry, draws no
calls: ``b / ('q', 'a')`` returns from a call that state ``q`` made on ``a``, and every call goes
to the initial state.
"""

import re
from collections.abc import Hashable

from querist.automata.errors import FormatError
from querist.automata.formats.dot.labels import plain
from querist.automata.formats.dot.states import StateGraph
from querist.automata.model import Model

_STACK = re.compile(r"(.+?)\s*/\s*(push|pop)\(\s*(.*?)\s*\)", re.DOTALL)
_SINGLE_ENTRY = re.compile(r"(.+?)\s*/\s*\(\s*'?(.+?)'?\s*,\s*'?(.+?)'?\s*\)", re.DOTALL)


def fits(graph: StateGraph) -> bool:
    """Whether some state accepts, some edges use a stack, and no others have an output."""
    if not any(state.accepting for state in graph.states.values()):
        return False
    slashed = [text for label in graph.labels if "/" in (text := plain(label.text)).strip("/")]
    return bool(slashed) and any(all(map(d.fullmatch, slashed)) for d in (_STACK, _SINGLE_ENTRY))


def read(graph: StateGraph) -> Model:
    from querist.automata.languages.nested import NestedAutomaton

    states, initial = graph.states, graph.initial
    edges = []
    calls: list[tuple[str, str, Hashable, str]] = []
    returns: list[tuple[str, str, Hashable, str]] = []
    for source, written, target in graph.edges:
        label = plain(written.text)
        if found := _STACK.fullmatch(label):
            (calls if found[2] == "push" else returns).append((source, found[1], found[3], target))
        elif found := _SINGLE_ENTRY.fullmatch(label):
            symbol, caller, opening = found.groups()
            if caller not in states:
                raise FormatError(f"the edge {label!r:.60} returns to {caller}, which is no state")
            calls.append((caller, opening, (caller, opening), initial))
            returns.append((source, symbol, (caller, opening), target))
        else:
            edges.append((source, label, target))
    accepting = [name for name, state in states.items() if state.accepting]
    return NestedAutomaton.from_edges(
        edges, calls=calls, returns=returns, initial=initial, accepting=accepting, states=states
    )
