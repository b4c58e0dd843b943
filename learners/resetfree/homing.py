"""Learning a strongly connected Mealy machine in one run.

As in Rivest and Schapire (1993), a homing sequence stands in for the reset, and grows by any word
that gives two answers after one response. As in hW (Groz, Bremond, Simao and Oriat, 2020), all the
places where it ends contribute to one model.
"""

import math
import random
from collections import Counter
from itertools import chain, cycle, product

from querist.automata.errors import UsageError
from querist.automata.machines import Machine, Mealy
from querist.automata.machines.separation import access_codes
from querist.automata.symbols import Codes, Word
from querist.learners.base import BaseLearner
from querist.learners.resetfree.gateway import UnbrokenGateway
from querist.learners.resetfree.model import HomeState, NotHoming, PartialModel, Unasked
from querist.queries.budget import Stop, StopReason
from querist.queries.dispatch import Dispatcher
from querist.queries.equivalence import Equivalence, Outcomes, StagedTester, Trial
from querist.queries.equivalence.base import random_word
from querist.queries.gateway import GatewaySetup

MAX_HOMING = 1000
MAX_STATES = 1000
"""Past either, a run without `max_states` or an exact teacher ends as growing."""

REPEAT = 0.1
"""The share of walks that repeat an earlier one, to expose a sequence as not homing."""
STEPS, STEPS_PER_TRANSITION, PATIENCE = 250, 20, 4
"""Steps of testing at effort 1: at least this many times what the hardest counterexample took."""
VARIED, MOST_RARITY = 0.4, 7
"""If a smaller share of outputs than this is unusual, testing is longer, up to this ratio."""
ATTEMPTS, ATTEMPTS_PER_TRANSITION = 1500, 25
"""Walks that try to meet a counterexample again, before the system is taken not to return."""


class Homing(BaseLearner[UnbrokenGateway], StagedTester):
    """Resets the system once, at the start. `max_queries` limits its walks between home states."""

    shape = "steps"

    def open(self, dispatcher: Dispatcher, setup: GatewaySetup) -> UnbrokenGateway:
        if not (setup.labels_edges and dispatcher.local):
            raise UsageError("homing learns a Mealy machine from one system that has step(symbol)")
        return UnbrokenGateway(dispatcher, setup)

    def start(self, gateway: UnbrokenGateway, rng: random.Random) -> None:
        self._gateway, self._rng = gateway, rng
        self._walks = self._hardest = 0
        self._model: Machine | None = None
        self._origins: list[int] = []  # The states in which the run may have begun.
        self._restart_with(())
        self._settle()
        self._conjecture()

    def hypothesis(self) -> Machine:
        return self._gateway.blank_model() if self._model is None else self._model

    def default_equivalence(self) -> Equivalence:
        return self

    def refine(self, word: Word) -> None:
        """The word is a beginning of the run or a teacher's, and neither can be asked again.

        So walk on, playing its end from here and there, until the model has to change.
        """
        gateway, rng, counterexample = self._gateway, self._rng, self._gateway.alphabet.encode(word)
        taken = gateway.has_taken(counterexample)
        partial, version, model = self._partial, self._partial.version, self.hypothesis()
        origins, explained = gateway.origins(model)
        others = [state for state in self._origins[1:] if state in origins]
        if others and explained == len(gateway.inputs):  # The run may have begun elsewhere.
            self._origins, self._model = others, _starting_at(model, others[0])
            return
        for _ in range(ATTEMPTS + ATTEMPTS_PER_TRANSITION * len(model) * len(model.alphabet)):
            self._settle()
            if self._partial is not partial or partial.version != version:
                self._conjecture()
                return
            length = 1 + int(rng.expovariate(1 / (2 * len(model) + len(self.homing))))
            hint = counterexample[-length:] if taken else counterexample
            approach = rng.choice(list(self._paths.values()))
            detour = random_word(rng, len(gateway.alphabet), 0, rng.choice([0, len(model)]))
            self._walk(detour + hint if rng.random() < 0.3 else approach + hint)
        raise Stop(
            StopReason.FAULT,
            "the system did not return to how it first behaved, so it seems not to be strongly "
            "connected; the model is of the part where it stayed",
        )

    # Walking

    def _restart_with(self, homing: Codes) -> None:
        self.homing = homing
        self._partial = PartialModel(len(self._gateway.alphabet))
        self._homes: dict[Codes, HomeState] = {}
        self._unsettled: HomeState | None = None  # Where a mistake has been seen.
        self._arrive(self._gateway.go(homing))

    def _arrive(self, response: Codes) -> None:
        if response not in self._homes:
            self._homes[response] = HomeState(self._gateway.alphabet, self.homing, response)
        self._here = self._homes[response]

    def _walk(self, word: Codes) -> None:
        """Play `word` from the home state where the system is, and go home."""
        meter, here = self._gateway.meter, self._here
        if meter.budget.max_queries is not None and self._walks >= meter.budget.max_queries:
            raise Stop(StopReason.MAX_QUERIES, f"the budget of {self._walks:,} walks is spent")
        self._walks += 1
        meter.note("walk")
        labels = self._gateway.go(word + self.homing)
        here.walks.append((word + self.homing, labels))
        self._arrive(labels[len(word) :])
        try:
            here.record(word + self.homing, labels)
        except NotHoming as proof:
            self._restart_with(self.homing + proof.word)

    def _settle(self) -> None:
        """Walk until the model is complete from where the system is."""
        while True:
            self._check_growth()
            try:
                paths, wanted = self._partial.paths(self._here), self._unsettled
                # A repair takes several walks from one home state, so go back there for each.
                if wanted is not None and wanted is not self._here:
                    way = self._partial.way_to(wanted, paths)
                    if way is not None:
                        self._walk(way)
                    self._unsettled = wanted if self._here is wanted else None
                    continue
                self._unsettled = self._here
                if not self._partial.repair(self._here):
                    self._paths, self._unsettled = paths, None
                    return
            except NotHoming as proof:
                self._restart_with(self.homing + proof.word)
            except Unasked as gap:
                word, walks = gap.word, self._here.walks
                if walks and self._rng.random() < REPEAT:
                    word = self._rng.choice(walks)[0]
                    word = word[: len(word) - len(self.homing)]
                self._walk(word)

    def _check_growth(self) -> None:
        # Until the sequence is homing, some states are mixtures of others: leave room for those.
        limit = self._gateway.meter.budget.max_states
        states = max(len(self._homes), self._partial.states)
        if limit is not None and max(states, len(self.homing) / limit) > 2 * limit + 10:
            raise Stop(StopReason.MAX_STATES, f"no model of up to {limit:,} states was found")
        if self._gateway.growth and (states > MAX_STATES or len(self.homing) > MAX_HOMING):
            raise Stop(
                StopReason.GROWING,
                f"no homing sequence was found within {MAX_HOMING:,} inputs and {MAX_STATES:,} "
                "states: the outputs are noisy, or the states too many; set max_states to go on",
            )

    # The hypothesis, and testing it

    def _conjecture(self) -> None:
        gateway, number = self._gateway, {state: n for n, state in enumerate(self._paths)}
        steps = [[s.transitions[c] for c in range(len(gateway.alphabet))] for s in number]
        machine = gateway.machine(
            [tuple([number[step.target] for step in row]) for row in steps],
            [tuple([step.label for step in row]) for row in steps],
        )
        machine = _starting_at(machine, _recurrent_state(machine)).minimize()
        gateway.meter.admit_states(len(machine))
        self._origins, _ = gateway.origins(machine)
        self._model = _starting_at(machine, self._origins[0])

    def search(self, machine: Machine, trial: Trial) -> Outcomes:
        """Test on the way: take a transition and some random steps, and go home."""
        gateway, rng, inputs = self._gateway, trial.rng, len(machine.alphabet)
        paths, start = dict[int, dict[int, Codes]](), len(gateway.inputs)
        transitions = list(product(range(len(machine)), range(inputs)))
        rng.shuffle(transitions)
        state, checked, left = machine.initial, 0, None
        trial.begin("random walks")
        enough = max(_test_steps(machine), PATIENCE * self._hardest) * trial.effort
        for source, code in cycle(transitions):
            for taken, label in zip(gateway.inputs[checked:], gateway.labels[checked:]):
                checked += 1
                if machine.labels[state][taken] != label:
                    self._unsettled = left if left in self._homes.values() else None
                    self._hardest = max(self._hardest, checked - start)
                    yield tuple(gateway.inputs[:checked])
                state = machine.transitions[state][taken]
            if checked - start >= enough:
                break
            trial.remaining = enough - (checked - start) if enough < math.inf else None
            if state not in paths:
                paths[state] = access_codes(_starting_at(machine, state))
            word = (*paths[state].get(source, ()), code)
            if gateway.examples and rng.random() < 0.3:
                word += rng.choice(gateway.examples)
            left = self._here
            self._walk(word + random_word(rng, inputs, 0, 4))
        if len(self._origins) > 1:
            note = f"The run may have begun in any of {len(self._origins)} states; one is initial."
            trial.establish(notes=(note,))


def _test_steps(machine: Machine) -> float:
    """The more alike the outputs are, the longer a wrong state takes to show."""
    counts = Counter(chain.from_iterable(machine.labels))
    varied = 1 - max(counts.values(), default=0) / max(1, counts.total())
    rarity = min(MOST_RARITY, max(1.0, VARIED / max(varied, 1e-9)))
    return float((STEPS + STEPS_PER_TRANSITION * counts.total()) * rarity**1.3)


def _recurrent_state(machine: Machine) -> int:
    """A state of a part that cannot be left. A strongly connected system has no other."""
    import networkx

    graph = networkx.DiGraph(dict(enumerate(machine.transitions)))
    state: int = min(map(min, networkx.attracting_components(graph)))
    return state


def _starting_at(machine: Machine, state: int) -> Machine:
    return Mealy.from_codes(
        machine.alphabet, machine.transitions, machine.labels, machine.values, state
    )
