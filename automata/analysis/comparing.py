"""`diff`, which hands two models to the comparison for their kind."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from querist.automata.analysis.acceptors import diff_acceptors
from querist.automata.analysis.causes import diff_machines
from querist.automata.analysis.differences import SHOWN_CAUSES, Cause, Diff
from querist.automata.analysis.outcomes import diff_outcomes
from querist.automata.analysis.parts import diff_products
from querist.automata.analysis.traces import Trace
from querist.automata.choosing import ChoosingMachine
from querist.automata.errors import UsageError
from querist.automata.languages import NestedAutomaton, TextDFA
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import show_word

COMPARISONS: dict[type, Callable[[Any, Any, tuple[str, str]], Diff]] = {
    ChoosingMachine: diff_outcomes,
    NestedAutomaton: diff_acceptors,
    TextDFA: diff_acceptors,
    MealyProduct: diff_products,
}
"""The kinds of model with a comparison of their own. The first that fits either model is used."""


def diff(
    first: Model, second: Model, names: tuple[str, str] = ("A", "B"), *, limit: int = SHOWN_CAUSES
) -> Diff:
    """Compare two models on the inputs that they share. `limit` bounds what is shown."""
    if not (isinstance(first, Model) and isinstance(second, Model)):
        raise UsageError("diff compares two models; load files with querist.load")
    if not (isinstance(limit, int) and limit > 0):
        raise UsageError(f"limit must be a whole number of at least 1, not {limit!r}")
    if names[0] == names[1]:
        names = ("A", "B")
    fitting = (k for k in COMPARISONS if isinstance(first, k) or isinstance(second, k))
    compare = next(map(COMPARISONS.__getitem__, fitting), _diff_plainly)
    found = compare(first, second, names)
    return replace(found, unfinished=(first.unfinished, second.unfinished), limit=limit)


def _diff_plainly(first: Model, second: Model, names: tuple[str, str]) -> Diff:
    """Two machines by cause, and any other models by one shortest difference."""
    if isinstance(first, Machine) and isinstance(second, Machine):
        return diff_machines(first, second, names)
    # A machine compares with machines only; another kind of model may know how to.
    one, other = (second, first) if isinstance(first, Machine) else (first, second)
    word, causes = one.shortest_difference(other), []
    if word is not None:
        trace = Trace.of(word, {n: [m.answer(word)] for n, m in zip(names, (first, second))})
        causes.append(Cause("answer", f"The answers to {show_word(word)} differ.", trace))
    return Diff(names, tuple(causes), ((), ()), (first, second))
