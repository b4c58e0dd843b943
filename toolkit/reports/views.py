"""A diagram with the moves behind it, and the traces that run on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from querist.automata.analysis import Trace
from querist.automata.drawing import Diagram, Edge, Line
from querist.automata.drawing.markup import rows
from querist.automata.errors import QueristError
from querist.automata.symbols import Symbol, Word, identity, show, show_word
from querist.reports.graphs import Graph, Move

FOREIGN = -1
"""In a trace, the code of an input that the view's model lacks."""


class View:
    def __init__(
        self,
        draw: Callable[[], Diagram],
        graph: Graph | None,
        name: str = "",
        *,
        is_part: bool = False,
    ) -> None:
        """A part stays where it is on the inputs of other parts."""
        self.graph, self.name, self.is_part = graph, name, is_part
        try:
            self.diagram = draw()
            self.svg, self.no_picture = replace(self.diagram, notes=()).to_svg(), ""
        except QueristError as error:
            self.diagram, self.svg = Diagram((), ()), ""
            self.no_picture = str(error).partition("; save it")[0]

    def rows_of_word(self, word: Iterable[Symbol], outputs: Word = ()) -> list[dict[str, Any]]:
        """A row for each input. `outputs` are for a model that chooses."""
        listed = [{"input": show(symbol), "code": self._code(symbol)} for symbol in word]
        if self.graph and self.graph.choices:
            for row, output in zip(listed, outputs):
                row["chosen"] = self.graph.choices.get(identity(output), "")
        return listed

    def rows_of_trace(self, trace: Trace) -> list[dict[str, Any]]:
        """A step that stands for a whole word becomes a row for each of its inputs."""
        listed = []
        for step in trace.steps:
            chosen = step.outputs[-1:] * (len(step.inputs) == 1)
            listed += self.rows_of_word(step.inputs, chosen) or [{"input": show_word(())}]
            listed[-1] |= {"cells": step.shown()[1:], "differs": step.differs}
        return listed

    def to_json(self) -> dict[str, Any]:
        return {
            "isPart": self.is_part,
            "graph": self.graph and self.graph.to_json(),
            "edges": list(map(self._edge, self.diagram.edges)) if self.graph else [],
        }

    def _code(self, symbol: Symbol) -> int:
        known = self.graph is not None and symbol in self.graph.alphabet
        return self.graph.alphabet.code(symbol) if self.graph and known else FOREIGN

    def _edge(self, edge: Edge) -> dict[str, Any]:
        """Which moves an edge stands for, and on which line of its label each is written."""
        assert self.graph is not None
        codes = set(map(self._code, edge.inputs))
        lines: list[list[int]] = [[] for _ in edge.lines or [""]]
        for ends in {
            (edge.source, edge.target),
            *pairwise((edge.source, *edge.through, edge.target)),
        }:
            for number in self._moves_between[ends]:
                move = self.graph.moves[number]
                if move.input in codes or not codes:
                    fits = [self._fit(move, line) for line in edge.lines or [""]]
                    lines[fits.index(max(fits))].append(number)
        heights = [len(rows([line])) for line in edge.lines] or [0]
        return {
            "id": edge.id,
            "source": edge.source,
            "target": edge.target,
            "through": edge.through,
            "lines": list(zip(heights, lines)),
        }

    def _fit(self, move: Move, line: Line) -> tuple[bool, bool, bool]:
        inputs, output = (line, "") if isinstance(line, str) else line
        name = self._inputs[move.input]
        says_output = output == move.output or output.startswith(f"{move.output} (")
        return says_output, name in inputs.split(", "), name in inputs

    @cached_property
    def _inputs(self) -> list[str]:
        return self.graph.inputs() if self.graph else []

    @cached_property
    def _moves_between(self) -> dict[tuple[int, int], list[int]]:
        between: dict[Any, list[int]] = defaultdict(list)
        for number, move in enumerate(self.graph.moves if self.graph else ()):
            more = move.more or {}
            box, sources = more.get("box"), more.get("children", [move.source])
            ends = [(source, box or move.target) for source in sources]
            for pair in {*ends, *[(box, move.target)] * bool(box)}:
                between[pair].append(number)
        return between
