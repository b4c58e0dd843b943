"""Mealy machines side by side, as one model whose combinations of states are never tabulated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import prod
from typing import TypeAlias

from querist.automata.drawing import Diagram
from querist.automata.errors import LimitError, ModelError
from querist.automata.machines import UNDEFINED, Mealy
from querist.automata.model import Model, common_alphabet, keeps_unfinished
from querist.automata.parts.picture import side_by_side
from querist.automata.symbols import NO_LABEL, UNKNOWN, Alphabet, Codes, Outputs, Symbol, Word, show
from querist.automata.wording import abridged, counted

Joint: TypeAlias = tuple[int, ...]
"""A state of each of several machines."""

SMALL = 1000
"""A product with at most so many states is given to users as an ordinary Mealy machine."""
MAX_TRANSITIONS = 2_000_000
"""The largest table that `MealyProduct.flatten` builds."""
_LISTED = 6  # Inputs in one line of a summary.


def explore(machines: Sequence[Mealy]) -> Iterator[tuple[Joint, Codes]]:
    """The joint states of complete machines over one alphabet, each with a shortest word to it."""
    tables = [machine.transitions for machine in machines]
    queue: list[tuple[Joint, Codes]] = [(tuple(machine.initial for machine in machines), ())]
    seen = {queue[0][0]}
    for joint, word in queue:
        yield joint, word
        for code, target in enumerate(zip(*map(tuple.__getitem__, tables, joint))):
            if target not in seen:
                seen.add(target)
                queue.append((target, (*word, code)))


class MealyProduct(Model):
    """An input moves every part that has it, and gets the output of the first of them.

    The model's states, as `len` counts them and a picture shows them, are those of its parts.
    """

    kind = "product"
    labels_edges = True

    parts: tuple[Mealy, ...]
    """Each over its own inputs."""
    values: tuple[Symbol, ...]
    """The outputs that the labels of all parts stand for."""
    holders: tuple[tuple[int, ...], ...]
    """For each input code, the parts that have it."""
    initial: Joint

    def __init__(self, parts: Iterable[Mealy], alphabet: Iterable[Symbol] | None = None) -> None:
        """`alphabet` puts the parts' inputs in another order."""
        given = list(parts)
        if not given or not all(isinstance(part, Mealy) and part.is_complete for part in given):
            raise ModelError("a product needs one or more complete Mealy machines")
        offered = Alphabet(symbol for part in given for symbol in part.alphabet)
        inputs = offered if alphabet is None else Alphabet(alphabet)
        if inputs.identities() != offered.identities():
            raise ModelError("a product's alphabet must be the inputs of its parts")
        outputs = Outputs(max(given, key=lambda part: len(part.values)).values)
        recoded = [[outputs.code(value) for value in part.values] for part in given]
        holders: list[Joint] = [()] * len(inputs)
        for index, (part, recode) in enumerate(zip(given, recoded)):
            labels = (tuple([recode[label] for label in row]) for row in part.labels)
            given[index] = Mealy.from_codes(
                part.alphabet, part.transitions, labels, outputs.values, part.initial, part.names
            )
            for code in inputs.encode(part.alphabet):
                holders[code] += (index,)
        self._freeze(alphabet=inputs, parts=tuple(given), values=tuple(outputs.values))
        self._freeze(holders=tuple(holders), initial=tuple(part.initial for part in given))

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    @property
    def shared(self) -> Word:
        """The inputs that several parts have."""
        return tuple(s for s, holders in zip(self.alphabet, self.holders) if len(holders) > 1)

    @cached_property
    def widened(self) -> tuple[Mealy, ...]:
        """Each part over all inputs. Those of others are loops, and only its own have a label."""
        machines = []
        for index, part in enumerate(self.parts):
            wide, own = part.with_alphabet(self.alphabet), [h[0] == index for h in self.holders]
            rows = (
                tuple([state if target < 0 else target for target in row])
                for state, row in enumerate(wide.transitions)
            )
            labels = (
                tuple([label if speaks else NO_LABEL for label, speaks in zip(row, own)])
                for row in wide.labels
            )
            machines.append(
                Mealy.from_codes(self.alphabet, rows, labels, self.values, part.initial)
            )
        return tuple(machines)

    # Running

    def advance(self, states: list[int], code: int) -> int:
        """Move `states` on by one encoded input, and give the label of its output."""
        machines, holders = self.widened, self.holders[code]
        label = machines[holders[0]].labels[states[holders[0]]][code]
        for index in holders:
            states[index] = machines[index].transitions[states[index]][code]
        return label

    def trace(self, codes: Iterable[int], state: Joint) -> list[int]:
        """The label of each step of an encoded word from `state`."""
        states = list(state)
        return [self.advance(states, code) for code in codes]

    def run(self, word: Iterable[Symbol]) -> Word:
        """The output of each step of `word`."""
        labels = self.trace(self.alphabet.encode(word), self.initial)
        return tuple([self.values[label] for label in labels])

    def answer(self, word: Iterable[Symbol]) -> Symbol:
        outputs = self.run(word)
        return outputs[-1] if outputs else UNKNOWN

    def simulate(self) -> _Simulation:
        """This model as a system with ``reset()`` and ``step(symbol)``."""
        return _Simulation(self)

    # Other forms

    @keeps_unfinished
    def minimize(self) -> MealyProduct:
        """The same parts, each of them minimal."""
        return MealyProduct((part.minimize() for part in self.parts), self.alphabet)

    @keeps_unfinished
    def reduced(self) -> MealyProduct:
        """Minimal parts. The inputs of the last go to another, if they add no state there."""
        product = self.minimize()
        *parts, last = product.parts
        for index, part in enumerate(parts if len(parts) > 1 else ()):
            if (both := MealyProduct([part, last])).has_at_most(len(part)):
                parts[index] = both.flatten()
                folded = MealyProduct(parts, self.alphabet)
                return folded if folded.equivalent(product) else product
        return product

    @keeps_unfinished
    def with_alphabet(self, alphabet: Iterable[Symbol]) -> MealyProduct:
        """This model over some of its inputs."""
        inputs = Alphabet(alphabet)
        self.alphabet.encode(inputs)
        kept = ((part, [s for s in part.alphabet if s in inputs]) for part in self.parts)
        return MealyProduct((part.with_alphabet(own) for part, own in kept if own), inputs)

    def has_at_most(self, states: int) -> bool:
        """Whether no more than so many combinations of the parts' states can be reached."""
        combinations = prod(len(part.reachable()) for part in self.parts)
        if combinations <= states or not self.shared:
            return combinations <= states
        return next(islice(explore(self.widened), states, None), None) is None

    @keeps_unfinished
    def flatten(self) -> Mealy:
        """The minimal ordinary Mealy machine that behaves like this model."""
        if not self.has_at_most(limit := MAX_TRANSITIONS // max(1, len(self.alphabet))):
            raise LimitError(
                f"this needs the {len(self.parts)} parts as one machine, which would have more "
                f"than {limit:,} states; work on one of the model's parts"
            )
        machines, owners = self.widened, [holders[0] for holders in self.holders]
        number = {joint: state for state, (joint, _) in enumerate(explore(machines))}
        rows, labels = [], []
        for joint in number:
            targets = zip(*[machine.transitions[s] for machine, s in zip(machines, joint)])
            shown = [machine.labels[s] for machine, s in zip(machines, joint)]
            rows.append(tuple(map(number.__getitem__, targets)))
            labels.append(tuple([shown[owner][code] for code, owner in enumerate(owners)]))
        return Mealy.from_codes(self.alphabet, rows, labels, self.values).minimize()

    def along(self, words: Iterable[Word]) -> Mealy:
        """The partial machine of the steps that `words` take. Names list the parts that moved."""
        number = {self.initial: 0}
        steps: dict[tuple[int, int], tuple[int, int]] = {}
        for word in words:
            states = list(self.initial)
            for code in self.alphabet.encode(word):
                source, label = number[tuple(states)], self.advance(states, code)
                steps[source, code] = number.setdefault(tuple(states), len(number)), label
        codes, undefined = range(len(self.alphabet)), (UNDEFINED, NO_LABEL)
        table = [
            [steps.get((state, code), undefined) for code in codes] for state in number.values()
        ]
        rows, labels = ([tuple([step[at] for step in row]) for row in table] for at in (0, 1))
        names = tuple(map(self._name, number))
        return Mealy.from_codes(self.alphabet, rows, labels, self.values, 0, names)

    def _name(self, joint: Joint) -> str:
        placed = enumerate(zip(self.parts, joint), 1)
        moved = [f"{n}.{part.name(state)}" for n, (part, state) in placed if state != part.initial]
        return " ".join(moved) or "start"

    def simplest(self, max_states: int | None = None) -> Mealy | MealyProduct:
        """An ordinary Mealy machine if that is small, and otherwise this product."""
        return self.flatten() if self.has_at_most(min(SMALL, max_states or SMALL)) else self

    # Showing

    @keeps_unfinished
    def diagram(self, *, show_all: bool = False) -> Diagram:
        pictures = [part.diagram(show_all=show_all) for part in self.parts]
        note = f"{len(self.parts)} parts run side by side, and an input moves those that have it."
        if self.shared:
            note += f" They share {_listed(self.shared)}."
        return side_by_side(pictures, list(map(len, self.parts))).with_notes(note)

    def described(self) -> list[str]:
        """A line for each part, and one for the inputs that they share."""
        shared, lines = Alphabet(self.shared), []
        for number, part in enumerate(self.parts, 1):
            own = _listed([symbol for symbol in part.alphabet if symbol not in shared])
            lines.append(f"{number}: {counted(len(part), 'state')}; {own}")
        return [*lines, f"shared: {_listed(shared)}"] if shared else lines

    def _summary(self) -> str:
        return (
            f"{counted(len(self.parts), 'part')}, {super()._summary().replace(', ', ' in all, ')}"
        )

    # Comparing

    def shortest_difference(self, other: MealyProduct | Mealy) -> Word | None:
        """An output comes from one part on either side, so two parts are compared at a time."""
        if not isinstance(other, MealyProduct | Mealy):
            raise ModelError(f"cannot compare a MealyProduct with a {type(other).__name__}")
        inputs = common_alphabet(self, other)
        left = MealyProduct(self.parts, inputs)
        right = MealyProduct(other.parts if isinstance(other, MealyProduct) else [other], inputs)
        recode = list(map(Outputs(left.values).code, right.values))
        found: list[Codes] = []
        for (one, two), codes in left.counterparts(right).items():
            ours, theirs = left.widened[one], right.widened[two]
            differences = (
                (*word, code)
                for (p, q), word in explore([ours, theirs])
                for code in codes
                if ours.labels[p][code] != recode[theirs.labels[q][code]]
            )
            found += islice(differences, 1)
        return inputs.decode(min(found, key=lambda word: (len(word), word))) if found else None

    def counterparts(self, other: MealyProduct) -> dict[tuple[int, int], list[int]]:
        """The inputs whose outputs come from each two parts, of this and of a like alphabet."""
        pairs: dict[tuple[int, int], list[int]] = {}
        for code, (ours, theirs) in enumerate(zip(self.holders, other.holders)):
            pairs.setdefault((ours[0], theirs[0]), []).append(code)
        return pairs


def _listed(inputs: Sequence[Symbol]) -> str:
    return abridged(list(map(show, inputs)), _LISTED) or "no input of its own"


class _Simulation:
    def __init__(self, product: MealyProduct) -> None:
        self._product = product
        self.reset()

    def reset(self) -> None:
        self._states = list(self._product.initial)

    def step(self, symbol: Symbol) -> Symbol:
        product = self._product
        return product.values[product.advance(self._states, product.alphabet.code(symbol))]
