"""Learning a strongly connected Mealy machine in one run.

As in Rivest and Schapire (1993), a homing sequence stands in for the reset, and grows by any word
that gives two answers after one response. As in hW (Groz, Bremond, Simao and Oriat, 2020), all the
places where it ends contribute to one model.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from querist.automata.errors import UsageError
from querist.automata.machines import Machine, Mealy
from querist.automata.machines.separation import Separators, access_codes
from querist.automata.symbols import Codes, Word
from querist.learners.base import BaseLearner
from querist.learners.resetfree.conjecture import Atlas, Landing, NotHoming, Unasked
from querist.learners.resetfree.gateway import UnbrokenGateway
from querist.queries.budget import Stop, StopReason
from querist.queries.dispatch import Dispatcher
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.equivalence.base import random_word
from querist.queries.gateway import GatewaySetup

MAX_HOMING = 1000
MAX_STATES = 1000
"""Past either, a run without `max_states` or an exact teacher ends as growing."""

_REPEAT = 0.1  # The share of walks that repeat an earlier one, to expose a sequence as not homing.


class Homing(BaseLearner[UnbrokenGateway]):
    """Resets the system once, at the start. `max_queries` limits its walks between landings."""

    shape = "steps"

    def open(self, dispatcher: Dispatcher, setup: GatewaySetup) -> UnbrokenGateway:
        if not (setup.labels_edges and dispatcher.local):
            raise UsageError("homing learns a Mealy machine from one system that has step(symbol)")
        return UnbrokenGateway(dispatcher, setup)

    def start(self, gateway: UnbrokenGateway, rng: random.Random) -> None:
        self._gateway, self._rng = gateway, rng
        self._walks = 0
        self._model: Machine | None = None
        self._origins: list[int] = []  # The states in which the run may have begun.
        self._adopt(())
        self._settle()
        self._conjecture()

    def hypothesis(self) -> Machine:
        return self._gateway.blank_model() if self._model is None else self._model

    def default_equivalence(self) -> Equivalence:
        return _Roaming(self)

    def refine(self, word: Word) -> None:
        """The word is a beginning of the run or a teacher's, and neither can be asked again.

        So walk on, playing its end from here and there, until the atlas has to change.
        """
        gateway, rng, counterexample = self._gateway, self._rng, self._gateway.alphabet.encode(word)
        taken = gateway.has_taken(counterexample)
        atlas, version, model = self._atlas, self._atlas.version, self.hypothesis()
        origins, explained = gateway.origins(model)
        others = [state for state in self._origins[1:] if state in origins]
        if others and explained == len(gateway.inputs):  # The run may have begun elsewhere.
            self._origins, self._model = others, _starting_at(model, others[0])
            return
        for _ in range(5 * _tests(model)):
            self._settle()
            if self._atlas is not atlas or atlas.version != version:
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

    def _adopt(self, homing: Codes) -> None:
        self.homing = homing
        self._atlas = Atlas(len(self._gateway.alphabet))
        self._landings: dict[Codes, Landing] = {}
        self._land(self._gateway.go(homing))

    def _land(self, response: Codes) -> None:
        if response not in self._landings:
            self._landings[response] = Landing(self._gateway.alphabet)
        self._here = self._landings[response]

    def _walk(self, word: Codes) -> None:
        """Play `word` from the landing where the system is, and go home."""
        meter, here = self._gateway.meter, self._here
        if meter.budget.max_queries is not None and self._walks >= meter.budget.max_queries:
            raise Stop(StopReason.MAX_QUERIES, f"the budget of {self._walks:,} walks is spent")
        self._walks += 1
        meter.note("walk")
        labels = self._gateway.go(word + self.homing)
        here.walks.append((word + self.homing, labels))
        self._land(labels[len(word) :])
        try:
            here.record(word, labels)
        except NotHoming as proof:
            self._adopt(self.homing + proof.word)

    def _settle(self) -> None:
        """Walk until the atlas is complete from where the system is."""
        while True:
            self._check_growth()
            try:
                self._paths = self._atlas.complete(self._here)
                return
            except NotHoming as proof:
                self._adopt(self.homing + proof.word)
            except Unasked as gap:
                word, walks = gap.word, self._here.walks
                if walks and self._rng.random() < _REPEAT:
                    word = self._rng.choice(walks)[0]
                    word = word[: len(word) - len(self.homing)]
                self._walk(word)

    def _check_growth(self) -> None:
        # Until the sequence is homing, some states are mixtures of others: leave room for those.
        limit = self._gateway.meter.budget.max_states
        states = max(len(self._landings), self._atlas.states)
        if limit is not None and max(states, len(self.homing) / limit) > 2 * limit + 10:
            raise Stop(StopReason.MAX_STATES, f"no model of up to {limit:,} states was found")
        if self._gateway.growth and (states > MAX_STATES or len(self.homing) > MAX_HOMING):
            raise Stop(
                StopReason.GROWING,
                f"no homing sequence was found within {MAX_HOMING:,} inputs and {MAX_STATES:,} "
                "states: the outputs are noisy, or the states too many; set max_states to go on",
            )

    # Conjecturing and testing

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

    def roam(self, machine: Machine, trial: Trial) -> Codes | None:
        """Test on the way: go to a random state, stray a little, and check where that led."""
        gateway, rng = self._gateway, trial.rng
        separators, paths = Separators(machine), dict[int, Sequence[Codes]]()
        state, checked = machine.initial, 0
        trial.begin("random walks")
        for _ in trial.repeats(_tests(machine) if machine.alphabet else 0):
            for code, label in zip(gateway.inputs[checked:], gateway.labels[checked:]):
                checked += 1
                if machine.labels[state][code] != label:
                    return tuple(gateway.inputs[:checked])
                state = machine.transitions[state][code]
            if state not in paths:
                paths[state] = list(access_codes(_starting_at(machine, state)).values())
            word = rng.choice(paths[state])
            if gateway.examples and rng.random() < 0.3:
                word += rng.choice(gateway.examples)
            word += random_word(rng, len(machine.alphabet), 1, 4)
            self._walk(
                word + rng.choice(separators.identifiers[machine.follow(word, state)] or [()])
            )
        _, explained = gateway.origins(machine)
        if explained < len(gateway.inputs):
            return tuple(gateway.inputs)
        if len(self._origins) > 1:
            note = f"The run may have begun in any of {len(self._origins)} states; one is initial."
            trial.establish(notes=(note,))
        return None


@dataclass(frozen=True)
class _Roaming:
    learner: Homing

    def find_counterexample(self, hypothesis: Machine, trial: Trial) -> Word | None:
        word = self.learner.roam(hypothesis, trial)
        return None if word is None else hypothesis.alphabet.decode(word)


def _tests(machine: Machine) -> int:
    return 300 + 5 * len(machine) * len(machine.alphabet)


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
