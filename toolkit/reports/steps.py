"""The page that shows a learner's run step by step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from querist.automata.drawing import Diagram
from querist.automata.drawing.diagram import to_svgs
from querist.automata.errors import LimitError, UsageError
from querist.automata.wording import counted
from querist.learners.steps import Step

MAX_STEPS = 200
_MAX_NODES, _MAX_EDGES = 150, 200  # In one picture. A larger tree is shown as an outline.
_LAYOUT_BUDGET = 12_000  # Edges in all pictures, which take a few seconds to lay out.
_MAX_CELLS = 400_000  # In all tables.
_ACTIONS = {"make_consistent": "make consistent", "new_state": "new state"}


@dataclass
class StepsPage:
    steps: list[dict[str, Any]]
    pictures: list[str]
    """Each distinct one once."""
    cut_short: bool


def describe_steps(steps: Sequence[object]) -> StepsPage:
    listed = [step for step in steps if isinstance(step, Step)]
    if not listed or len(listed) < len(steps):
        raise UsageError("a list to report on holds the steps that a learner gave to on_step")
    numbers: dict[Diagram, int] = {}

    def picture(diagram: Diagram | None) -> dict[str, Any] | None:
        if diagram is None or len(diagram.nodes) > _MAX_NODES or len(diagram.edges) > _MAX_EDGES:
            return None
        number = numbers.setdefault(replace(diagram, notes=()), len(numbers))
        return {"number": number, "notes": " ".join(diagram.notes)}

    shown, cells = [], 0
    for step in listed[:MAX_STEPS]:
        if sum(len(each.edges) for each in numbers) > _LAYOUT_BUDGET or cells > _MAX_CELLS:
            break
        table, tree = step.table, picture(step.tree)
        cells += len(table.red + table.blue) * len(table.experiments) if table else 0
        shown.append(
            {
                "action": _ACTIONS.get(step.action, step.action),
                "explanation": step.explanation,
                "queries": "" if step.queries is None else counted(step.queries, "query"),
                "table": table and table._repr_html_(),
                "tree": tree,
                "outline": "" if tree else step.outline(),
                "hypothesis": picture(_hypothesis(step)),
            }
        )
    # Two pictures stand side by side, and would share their ids.
    pictures = [re.sub(r'<g id="[^"]*"', "<g", svg) for svg in to_svgs(numbers)]
    return StepsPage(shown, pictures, len(shown) < len(listed))


def _hypothesis(step: Step) -> Diagram | None:
    try:
        return step.hypothesis_diagram()
    except LimitError:
        return None
