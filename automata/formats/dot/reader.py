"""From DOT text to a machine: its kind, and the symbols on its states and edges."""

import re
from collections.abc import Sequence
from typing import Any

from querist.automata.errors import FormatError, ModelError
from querist.automata.formats.dot import pushdown
from querist.automata.formats.dot.header import KINDS, PART, Header, find_header
from querist.automata.formats.dot.labels import (
    could_be_mealy,
    edge_steps,
    have_chances,
    meaning,
    shows_output,
    state_parts,
)
from querist.automata.formats.dot.states import StateGraph, state_graph
from querist.automata.formats.dot.syntax import parse
from querist.automata.machines import DFA, Machine, Mealy, Moore
from querist.automata.machines.named import NamedTable
from querist.automata.model import Model
from querist.automata.symbols import Symbol

_PART = rf"^{PART.strip()}\s*$"
_EMPTY_WORD = ("", "ε", "ϵ")


def loads(text: str) -> Model:
    if re.match(rf"\s*{_PART}", text, re.MULTILINE):
        from querist.automata.parts import MealyProduct

        parts: list[Any] = list(map(loads, re.split(_PART, text, flags=re.MULTILINE)[1:]))
        product, reason = MealyProduct(parts), parts[0].unfinished
        return product.as_unfinished(reason) if reason else product
    parsed, header = parse(text), find_header(text)
    declared = parsed.attributes.get("querist")
    if declared == "picture":
        raise FormatError("this is the source of a picture, which leaves transitions out")
    if declared not in (None, *KINDS):
        raise FormatError(f"querist={declared:.40} must be one of {', '.join(KINDS)}")
    graph = state_graph(parsed, keep_isolated=header is not None)
    if not (header or declared) and pushdown.fits(graph):
        return pushdown.read(graph)
    kind = header.kind if header else declared or _kind(graph)

    model: Model | None = None
    if kind not in ("nondeterministic", "mdp"):
        try:
            model = _own(graph, header) if header else _foreign(graph, kind)
        except ModelError:  # Two transitions on one input.
            if header or declared or kind != "mealy" or not _has_choices(graph):
                raise
            kind = "nondeterministic"
    if model is None:
        from querist.automata.formats.dot import choosing

        model = choosing.read(graph, header or Header(kind, {}, {}, {}), text)
    for symbol in () if header or declared else _EMPTY_WORD:
        if symbol in model.alphabet:
            raise FormatError(
                f"a machine has no steps on the empty word; if {symbol!r} is an input, "
                f"add the line querist={kind}"
            )
    return model.as_unfinished(header.unfinished) if header and header.unfinished else model


def _own(graph: StateGraph, header: Header) -> Machine:
    """Labels that are not in the header were added by hand, and are read like other tools'."""
    shown = []
    for name, state in graph.states.items() if header.kind == "moore" else ():
        _, slash, output = state.label.text.partition("/")
        if not slash:
            raise FormatError(f"state {name} has no output after a / in its label")
        shown.append(meaning(output, header.outputs))
    return _machine(graph, header, shown, [header.names.get(name, name) for name in graph.states])


def _foreign(graph: StateGraph, kind: str) -> Machine:
    titles, shown = _state_parts(graph)
    if kind == "moore" and None in shown:  # Declared so: a label may be the output alone.
        shown = [title if output is None else output for title, output in zip(titles, shown)]
        titles = list(graph.states)
    telling = all(title and not title.isdigit() for title in titles)
    names = titles if telling and len(set(titles)) == len(titles) else list(graph.states)
    return _machine(graph, Header(kind, {}, {}, {}), shown, names)


def _state_parts(graph: StateGraph) -> tuple[list[str], list[str | None]]:
    parts = [state_parts(label, shape) for label, shape, _ in graph.states.values()]
    return [title for title, _ in parts], [output for _, output in parts]


def _kind(graph: StateGraph) -> str:
    """The kind of machine that the marks on states and edges allow."""
    titles, shown = _state_parts(graph)
    accepting = any(state.accepting for state in graph.states.values())
    if have_chances(graph.labels):
        if accepting:
            raise FormatError(
                "the edges have probabilities, but states have double circles; "
                "add the line querist=mdp or querist=dfa"
            )
        return "mdp"
    if None not in shown or accepting:
        if could_be_mealy(graph.edges, graph.labels):
            marks = "outputs" if None not in shown else "double circles"
            raise FormatError(
                f"the edges have outputs, but the states have {marks}; add the line querist=mealy, "
                "or write each / that belongs to an input as &#47;"
            )
        return "dfa" if None in shown else "moore"
    if any(map(shows_output, graph.labels)):
        return "mealy"
    if any(output is not None for output in shown):
        bare = list(graph.states)[shown.index(None)]
        raise FormatError(f"state {bare} has no output, but other states do")
    if len(titles) == 1 and (titles[0] in ("", graph.initial) or titles[0].isdigit()):
        return "dfa"  # As tools write the empty language.
    raise FormatError(
        "no state is accepting and nothing has an output after a /; add the line querist=moore if "
        "the states' labels are their outputs, or querist=dfa for a DFA that accepts nothing"
    )


def _has_choices(graph: StateGraph) -> bool:
    """Whether some state has two outputs for one input."""
    steps = edge_steps(graph.edges, True, {}, {})
    seen: dict[tuple[str, str], str] = {}
    for source, label, _ in graph.edges:
        for symbol, output in steps[label]:
            if seen.setdefault((source, symbol), output) != output:
                return True
    return False


def _machine(
    graph: StateGraph, header: Header, shown: Sequence[Symbol], names: list[str]
) -> Machine:
    steps = edge_steps(graph.edges, header.kind == "mealy", header.inputs, header.outputs)
    table = NamedTable(
        [(p, symbol, output, q) for p, label, q in graph.edges for symbol, output in steps[label]],
        graph.initial,
        graph.states,
        [*header.inputs.values(), *(symbol for listed in steps.values() for symbol, _ in listed)],
    )
    given = None if all(name == f"s{state}" for state, name in enumerate(names)) else names
    if header.kind == "mealy":
        return Mealy(table.alphabet, table.transitions, table.outputs, table.initial, given)
    if header.kind == "moore":
        return Moore(table.alphabet, table.transitions, shown, table.initial, given)
    accepting = [number for number, state in enumerate(graph.states.values()) if state.accepting]
    return DFA(table.alphabet, table.transitions, accepting, table.initial, given)
