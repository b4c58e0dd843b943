"""One move of a learner."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from html import escape

from querist.automata.drawing import Diagram, Edge
from querist.automata.drawing.markup import joined
from querist.automata.errors import LimitError
from querist.automata.machines import Machine
from querist.automata.symbols import Word
from querist.learners.steps.table_view import TableView

_DRAWN_WHOLE = 4  # Inputs. With more, a hypothesis's sink is folded away as in any picture.


@dataclass(frozen=True, repr=False)
class Step:
    """A move, and what the learner holds after it: a table or a tree, and a hypothesis."""

    action: str
    explanation: str
    table: TableView | None = None
    tree: Diagram | None = None
    hypothesis: Machine | None = None
    """Until the action is ``hypothesis``, some of its transitions may be guesses."""
    counterexample: Word | None = None
    """At a counterexample, the word. The hypothesis is then the one that it refutes."""
    queries: int | None = None
    """How many the run has asked so far, for tests too. None if it learns from a sample."""

    def hypothesis_diagram(self) -> Diagram | None:
        """The picture of the hypothesis, in which a counterexample stands out."""
        if (machine := self.hypothesis) is None:
            return None
        taken = machine.steps(self.counterexample or ())
        return machine.diagram(show_all=len(machine.alphabet) <= _DRAWN_WHOLE, highlight=taken)

    def outline(self) -> str:
        """The tree as indented lines. An arrow leads to a node that has a line of its own."""
        if self.tree is None:
            return ""
        nodes = {node.state: node for node in self.tree.nodes}
        leaving: dict[int, list[Edge]] = defaultdict(list)
        for edge in self.tree.edges:
            leaving[edge.source] += [edge] * (not edge.dashed)
        root = self.tree.nodes[0].state
        lines, seen, stack = [], {root}, [(root, "", 0, True)]
        while stack:
            state, label, depth, first = stack.pop()
            name, *details = nodes[state].lines
            if not first:
                lines.append(f"{'  ' * depth}{label}→ {name}")
                continue
            details += ["accepts"] * nodes[state].accepting + [*filter(None, [nodes[state].tone])]
            lines.append(f"{'  ' * depth}{label}{name}" + f" ({', '.join(details)})" * any(details))
            for edge in reversed(leaving[state]):
                label = ", ".join(map(joined, edge.lines)) + ": "
                stack.append((edge.target, label, depth + 1, edge.target not in seen))
                seen.add(edge.target)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"{self.explanation}\n{self.table or self.outline()}\n"

    def _repr_html_(self) -> str:
        parts = [self.table._repr_html_()] if self.table else []
        with suppress(LimitError):
            parts += (each.to_svg() for each in (self.tree, self.hypothesis_diagram()) if each)
        beside = "display:flex;flex-wrap:wrap;gap:2em;align-items:start"
        return f'<p>{escape(self.explanation)}</p><div style="{beside}">{"".join(parts)}</div>'
