"""Samples a system along a model that chooses, and compares the counts.

Half of `FALSE_ALARMS` goes to comparing all counts, mostly at the end. The other half goes to
repeating traces that gave a new outcome: a wrong target shows only after one way into a state, and
would be lost among that state's other visits.
"""

import math
import random
from collections import Counter, defaultdict

import numpy as np

from querist.automata.analysis import Step, Trace
from querist.automata.analysis.outcomes import FALSE_ALARMS, Side, describe, last_step, p_values
from querist.automata.choosing import ChoosingMachine, Outcome
from querist.automata.symbols import show, show_distinctly
from querist.learners.choosing.agenda import Agenda, Separated, Task
from querist.learners.choosing.model import WorkingModel
from querist.learners.choosing.planner import Planner
from querist.learners.choosing.rivals import compare_targets
from querist.learners.choosing.steering import Steering
from querist.queries.counting import CountingGateway
from querist.queries.counting.store import open_letter, walk_starts

# At effort 1: the samples of a certain transition and of one with several outcomes, the inputs in
# tests for each transition, and the repeats of a trace.
_CERTAIN, _UNCERTAIN, _TESTS, _REPEATS = 15, 400, 20, 60
_SUSPECTS = 20  # The most traces that are repeated.
_ROUNDS = 40
_EARLY = 0.1  # The share of the comparisons' false alarms that goes to those after each round.
_PER_TASK = 20  # Inputs, besides those on the way to it.


class Sampling:
    def __init__(
        self, machine: ChoosingMachine, gateway: CountingGateway, effort: float, seed: int
    ) -> None:
        self._store, self._gateway, self._effort = gateway.store, gateway, effort
        self._machine = machine.minimize().with_outputs(gateway.store.outputs)
        self._model = WorkingModel.fixed(self._machine, gateway.store)
        self._rng = random.Random(f"checking {seed}")
        self._dice = np.random.default_rng(self._rng.getrandbits(64))
        self._separated: Separated = defaultdict(Counter)
        self.suspects: set[tuple[int, int]] = set()
        """The state and letter of each outcome that the model lacks."""
        self.difference: tuple[str, Trace] | None = None
        self.finished = False
        self.unreached = 0
        """The transitions that chance never led to."""

    def sample(self) -> None:
        model = self._model
        model.update()
        steering = Steering(model, self._gateway.prices.reset)
        wanted = np.where(model.mixed, _UNCERTAIN, _CERTAIN) * (model.samples > 0) * self._effort
        tests = _TESTS * self._effort * model.samples.size
        left = math.inf
        for number in range(_ROUNDS if wanted.any() else 0):
            rivals = compare_targets(model, self._dice)
            agenda = Agenda(model, rivals, steering, self._separated, ())
            lacking = np.maximum(wanted - model.by_input(self._counts()), 0)
            tasks: list[Task] = agenda.identifications()
            before, left = left, len(tasks) + lacking.sum()
            tasks += agenda.samples(np.ceil(lacking / (2 if number else 10)))
            if number == 1:
                tasks += agenda.tests(tests, self._dice)
            if number > 1 and (not tasks or left >= before):
                break
            # Without a limit, walks would wait for ever for an outcome that the system has lost.
            budget = sum(_PER_TASK + 3 * steering.reach[task.state] for task in tasks)
            Planner(self._gateway, model, agenda, self._rng).carry_out(tasks, budget)
            self._repeat_surprises()
            self._gateway.review()
            if self.difference is None:
                self._compare_counts(_EARLY / _ROUNDS)
            if self.difference is not None:
                return
        self._compare_counts(1 - _EARLY)
        self.finished = True
        self.unreached = int(((wanted > 0) & (model.by_input(self._counts()) == 0)).sum())

    def _counts(self) -> np.ndarray:
        """By state and letter. A walk counts up to its first outcome that the model lacks."""
        model = self._model
        model.update()
        lost = np.cumsum(model.at_positions(model.count == 0))
        before = np.concatenate([[0], lost[:-1]])
        self._valid = before == before[walk_starts(model.letters)]
        counts = np.zeros_like(model.count)
        np.add.at(counts, (model.state[:-1][self._valid], model.letters[self._valid]), 1)
        return counts

    def _easiest(self, state: int, code: int, letter: int | None = None) -> list[int]:
        """The shortest stored trace after which the model was in `state` and got that input."""
        model = self._model
        fits = model.input[model.letters] == code if letter is None else model.letters == letter
        (positions,) = (fits & (model.state[:-1] == state) & self._valid).nonzero()
        lengths = positions - walk_starts(model.letters)[positions]
        return self._store.trace(positions[lengths.argmin()])

    def _repeat_surprises(self) -> None:
        model, counts = self._model, self._counts()
        new = (counts > 0) & (model.count == 0) & (model.by_letter(model.samples) > 0)
        found = [(s, x) for s, x in np.argwhere(new).tolist() if (s, x) not in self.suspects]
        traces = {(s, x): self._easiest(s, model.input[x], x) for s, x in found}
        for state, letter in sorted(found, key=lambda step: len(traces[step])):
            trace, code = traces[state, letter], int(model.input[letter])
            self.suspects.add((state, letter))
            seen = Counter([letter])  # Once is enough against a model that is exact.
            if self._machine.samples(state, self._machine.alphabet[code]):
                if len(self.suspects) > _SUSPECTS:
                    continue
                plans = [[*trace, open_letter(code)]] * math.ceil(_REPEATS * self._effort)
                seen = Counter(x for w in self._gateway.walk_all(plans) for x in w[len(trace) :])
            sides = self._sides(state, code, seen)
            label = self._store.label[letter]
            if p_values(*sides).get(label, 1) <= FALSE_ALARMS / 2 / model.samples.size:
                return self._report(trace, code, label, sides)
        return None

    def _compare_counts(self, share: float) -> None:
        model, counts, tests = self._model, self._counts(), []
        for state, code in np.argwhere(model.by_input(counts) > 0).tolist():
            (letters,) = (counts[state] * (model.input == code)).nonzero()
            seen = Counter({x: int(counts[state, x]) for x in letters.tolist()})
            sides = self._sides(state, code, seen)
            tests += [(p, state, code, label, sides) for label, p in p_values(*sides).items()]
        if tests and min(tests)[0] <= share * FALSE_ALARMS / 2 / len(tests):
            _, state, code, label, sides = min(tests)
            self._report(self._easiest(state, code), code, label, sides)

    def _sides(self, state: int, code: int, seen: Counter[int]) -> tuple[Side, Side]:
        labels, total = self._store.label, seen.total()
        live = tuple(Outcome(labels[x], state, n / total, n) for x, n in seen.items())
        return Side(self._machine.outcomes[state][code], self._machine.has_chances), Side(
            live, True
        )

    def _report(self, trace: list[int], code: int, label: int, sides: tuple[Side, Side]) -> None:
        store, values = self._store, self._store.outputs.values
        steps = [Step((store.symbol[x],), (store.output[x],) * 2) for x in trace]
        outputs = tuple(values[each] for each in last_step(label, sides))
        steps.append(Step((store.alphabet[code],), outputs))
        named = dict(zip(("the model", "the system"), sides))
        text = describe(show(store.alphabet[code]), show_distinctly(values)[label], label, named)
        self.difference = text, Trace(("model", "system"), tuple(steps))
