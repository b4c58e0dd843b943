"""Relating a result to its hints: what changed, and which sessions the system contradicts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from querist.automata import analysis
from querist.automata.analysis.matching import match_states
from querist.automata.machines import DFA, UNDEFINED, Machine, Mealy
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.samples.traces import Trace
from querist.automata.symbols import Outputs, show
from querist.automata.text import TEXT
from querist.automata.wording import counted
from querist.learners.hints import constants
from querist.learners.hints.models import contradictions, over, respelled
from querist.learners.result import Result
from querist.queries.gateway import Hints
from querist.queries.tree import ObservationTree

_SIDES = "the earlier model", "this one"


def with_hints(result: Result[Any], hints: Hints) -> Result[Any]:
    """The result with its states named as in the nearest earlier model, and notes on each hint."""
    model, tree, notes, changes = result.model, result.observations, [], None
    if not (hints.previous or hints.products or hints.traces):
        return result
    usable = isinstance(tree, ObservationTree) and tree.alphabet is not TEXT
    usable = usable and isinstance(model, Machine | MealyProduct)
    if not usable:
        notes.append("Earlier models and sessions are not compared with this kind of model.")
    elif isinstance(model, MealyProduct) or not hints.previous:
        if result.converged and (only := _only_earlier(hints, model)) is not None:
            changes = analysis.diff(only, result.product or model, _SIDES)
            notes += _described(changes, only, result.product or model, _SIDES[0])
    else:
        wrong = [contradictions(over(each, tree.alphabet), tree) for each in hints.previous]
        shared = [
            sum(s in model.alphabet for s in respelled(each, model.alphabet).alphabet)
            for each in hints.previous
        ]
        best = min(range(len(wrong)), key=lambda i: (not shared[i], len(wrong[i]), -shared[i]))
        names = _names(hints)
        earlier = respelled(hints.previous[best], model.alphabet, model.values)
        if len(wrong) > 1:
            notes.append(_identification(tree, wrong, names, best))
        if not shared[best] or earlier.labels_edges != model.labels_edges:
            why = "is another kind of machine" if shared[best] else "has none of these inputs"
            notes.append(f"There is no comparison with {names[best]}, which {why}.")
        else:
            model = renumbered(model, earlier)
            if result.converged:
                changes = analysis.diff(earlier, model, _SIDES)
                notes += _described(changes, earlier, model, names[best])
    if hints.traces and result.converged and usable:
        notes += _contradicted(model, hints.traces)
    evidence = replace(result.evidence, notes=(*result.evidence.notes, *notes))
    return replace(result, model=model, evidence=evidence, changes=changes)


def _only_earlier(hints: Hints, model: Model) -> Model | None:
    """The earlier model to compare part by part, if there is just one and it can be."""
    earlier: list[Model] = [*hints.previous, *hints.products]
    if len(earlier) != 1 or not any(symbol in model.alphabet for symbol in earlier[0].alphabet):
        return None
    tables = (each for each in (model, *earlier) if not isinstance(each, MealyProduct))
    return earlier[0] if all(isinstance(m, Mealy) and m.is_complete for m in tables) else None


def renumbered(model: Machine, earlier: Machine) -> Machine:
    """The same machine, in which each state that matches an earlier one has its name and number.

    New states take the numbers of those that are gone, and names that the earlier model never had.
    """
    outputs = Outputs(model.values)
    labels = earlier.labels_in(outputs)
    old = earlier.from_codes(
        earlier.alphabet, earlier.transitions, labels, outputs.values, earlier.initial
    )
    shared = [symbol for symbol in model.alphabet if symbol in earlier.alphabet]
    partner = match_states(model.with_alphabet(shared), old.with_alphabet(shared))

    number = {state: was for state, was in partner.items() if was < len(model)}
    free = iter(sorted(set(range(len(model))) - set(number.values())))
    number |= {state: next(free) for state in range(len(model)) if state not in number}
    taken = set(map(earlier.name, range(len(earlier))))
    fresh = (name for name in map("s{}".format, count(len(earlier))) if name not in taken)
    order = sorted(number, key=number.__getitem__)
    names = tuple([earlier.name(partner[s]) if s in partner else next(fresh) for s in order])
    plain = earlier.names is None and names == tuple(map("s{}".format, range(len(names))))
    machine = model.from_codes(
        model.alphabet,
        [tuple([number.get(to, UNDEFINED) for to in model.transitions[state]]) for state in order],
        [model.labels[state] for state in order],
        model.values,
        number[model.initial],
        None if plain else names,
    )
    return machine if model.unfinished is None else machine.as_unfinished(model.unfinished)


def _names(hints: Hints) -> list[str]:
    if len(hints.previous) == 1:
        return ["the earlier model"]
    given = [*hints.names, *[""] * len(hints.previous)][: len(hints.previous)]
    return [
        name if name and given.count(name) == 1 else f"earlier model {number}"
        for number, name in enumerate(given, 1)
    ]


def _identification(
    tree: ObservationTree, wrong: list[list[int]], names: list[str], best: int
) -> str:
    """Which models the answers leave, and how few answers it took to rule out the others."""
    left = [name for name, nodes in zip(names, wrong) if not nodes]
    if len(left) == len(names):
        return f"No answer tells the {len(names)} earlier models apart."
    last = max(nodes[0] for nodes in wrong if nodes)
    first = f"The first {counted(sum(map(bool, tree.label[: last + 1])), 'answer')}"
    if left:
        return f"{first} ruled out every earlier model but {' and '.join(left)}."
    return f"{first} ruled out all {len(names)} earlier models. The nearest is {names[best]}."


def _described(changes: "analysis.Diff", earlier: Model, model: Model, name: str) -> Iterator[str]:
    for verb, inputs in zip(("Gone", "New"), changes.unshared):
        if inputs:
            yield f"{verb} since {name}: the inputs {', '.join(map(show, inputs))}."
    if not changes.causes:
        yield f"The model behaves like {name}{' on their common inputs' * any(changes.unshared)}."
        return
    sizes = f"{counted(len(earlier), 'state')}, now {len(model):,}"
    yield f"{counted(len(changes.causes), 'change')} since {name} ({sizes}):"
    yield from _listed([cause.description for cause in changes.causes], "diff shows all")


def _contradicted(model: Model, traces: Sequence[Trace]) -> Iterator[str]:
    from querist.automata.analysis.sessions import deviations

    if not (isinstance(model, DFA) or any(trace.has_outputs for trace in traces)):
        return
    found = deviations(model, traces)
    sessions = counted(len(traces), "recorded session")
    if not found:
        yield f"The model allows {'all ' * (len(traces) > 1) or 'the '}{sessions}."
        return
    yield f"The model contradicts {len(found):,} of the {sessions}:"
    yield from _listed([f"{each}." for each in found], "check --traces lists all")


def _listed(sentences: list[str], where: str) -> Iterator[str]:
    yield from sentences[: constants.LISTED]
    if len(sentences) > constants.LISTED:
        yield f"There are {len(sentences) - constants.LISTED:,} more; querist {where}."
