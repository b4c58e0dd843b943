"""The parts put together as learners, and the rule for when to stop."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from statistics import median
from typing import ClassVar, Literal

import numpy as np

from querist.automata.choosing import ChoosingMachine
from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Codes, Word
from querist.learners.base import BaseLearner
from querist.learners.choosing import constants
from querist.learners.choosing.agenda import Agenda, Separated, Task
from querist.learners.choosing.evidence import claims
from querist.learners.choosing.experiments import Experiments
from querist.learners.choosing.model import WorkingModel
from querist.learners.choosing.planner import Planner
from querist.learners.choosing.precision import allocate
from querist.learners.choosing.repair import Repair
from querist.learners.choosing.repetitions import Repetitions
from querist.learners.choosing.steering import Steering
from querist.queries.budget import Stop, StopReason
from querist.queries.counting import CountingGateway
from querist.queries.counting.store import Array, open_letter
from querist.queries.dispatch import Dispatcher
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.equivalence.complete import Suite
from querist.queries.gateway import GatewaySetup

_Purpose = Literal["explaining", "identifying", "sampling", "testing", "measuring"]


class _ChoosingLearner(BaseLearner[CountingGateway]):
    """It is its own tester, since each step both tests the model and adds to its counts."""

    shape = "steps"
    measures: ClassVar[bool]
    """Whether the model has probabilities."""

    def open(self, dispatcher: Dispatcher, setup: GatewaySetup) -> CountingGateway:
        return CountingGateway(dispatcher, setup)

    def teacher(self, target: Model) -> object:
        """Unlike the model itself, its simulator gives each worker choices of its own."""
        return target.simulate() if isinstance(target, ChoosingMachine) else target

    def start(self, gateway: CountingGateway, rng: random.Random) -> None:
        self._gateway, self._rng = gateway, rng
        self._dice = np.random.default_rng(rng.getrandbits(64))
        self._model = WorkingModel(gateway.store)
        self._repair = Repair(self._model, self._dice)
        self._experiments = Experiments(gateway, self._model, self._repair)
        self._repetitions = Repetitions(gateway)
        self._separated: Separated = defaultdict(Counter)
        self._spent: Counter[_Purpose] = Counter()
        self._states: set[int] = set()
        self._rounds = self._size = 0
        self._grown = self._changed = self._repeated = 0.0
        """On `_clock`: the last new state, change of any kind, and repetition of inputs."""
        self._delays: list[float] = []
        self._needed = [0.0]
        """By size: what it took to find so many states, less what went into reaching them."""
        self._effort = 1.0
        self._version = 0, 0
        self._repair.exposures += [list(word) for word in gateway.examples if word]
        plans = ([open_letter(code) for code in word] for word in self._first_words() if word)
        for _ in gateway.walk_all(plans):
            pass
        self._learn()

    def _first_words(self) -> Iterator[Codes]:
        gateway, alphabet = self._gateway, self._gateway.alphabet
        yield from ((code,) for code in range(len(alphabet)))
        yield from gateway.examples
        hinted = [tuple(trace.inputs) for trace in gateway.hints.traces]
        # A deterministic run kept only the winners of its votes, which would bias the counts.
        models = *gateway.hints.previous, gateway.setup.earlier
        for earlier in (model.minimize() for model in models if isinstance(model, Machine)):
            hinted += earlier.access_words().values()
            if earlier.is_complete:  # These words bring back its states, if the system has them.
                hinted += map(earlier.alphabet.decode, Suite.hybrid(earlier, True).level(0))
        for word in dict.fromkeys(hinted):
            yield alphabet.encode([symbol for symbol in word if symbol in alphabet])

    def refine(self, counterexample: object) -> None:
        """Nothing is left to do: the model changed as soon as the steps called for it."""
        if counterexample:
            raise UsageError("a system that chooses is sampled, and takes no equivalence oracle")

    def hypothesis(self) -> ChoosingMachine:
        self._model.update()
        mdp = self._model.mdp()
        return mdp if self.measures else mdp.without_chances()

    def default_equivalence(self) -> Equivalence:
        return self

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        """Ask until the model changes, which the empty word says, or there has been enough."""
        trial.begin("guided walks")
        changed = False
        try:
            while not changed:
                self._effort = self._effort if trial.effort == math.inf else trial.effort
                if self._ask(trial):
                    changed = self._learn()
                elif not (changed := self._learn(thorough=True)):
                    if trial.effort < math.inf:
                        return None
                    self._effort *= 2
            return ()
        finally:
            if not changed:
                self._conclude(trial)

    def _conclude(self, trial: Trial) -> None:
        """Give the model under test the counts that it has gained, however testing ended."""
        with suppress(IndexError, ValueError):  # Ctrl-C may have left the tables half updated.
            model, limit = self.hypothesis(), self._gateway.meter.budget.max_states
            if limit is None or len(model) <= limit:
                self._gateway.propose(model)
                unproven = self._experiments.count_unproven()
                growing = self._grown + self._floor() > self._quota()
                trial.establish(notes=tuple(claims(model, unproven, growing)))

    @property
    def _clock(self) -> float:
        """What this run has spent on finding states. Plain samples find few, and count for half."""
        spent = len(self._gateway.store) - self._gateway.inherited
        return spent - self._spent["measuring"] - self._spent["sampling"] / 2

    def _learn(self, thorough: bool = False) -> bool:
        """Bring the model up to date with the stored steps. Says whether its structure changed."""
        gateway, model, store = self._gateway, self._model, self._gateway.store
        gateway.review()
        if thorough:
            gateway.review(final=True, vanished=self._experiments.vanished())
        rivals, size = self._repair.settle(thorough), len(store)
        affordable = self._spent["explaining"] < constants.AT_LEAST + 0.4 * size
        if affordable and self._experiments.explain(max(200, size / 20)):
            self._spent["explaining"] += len(store) - size
            rivals = self._repair.settle()
        steering = Steering(model, gateway.prices.reset)
        self._agenda = Agenda(model, rivals, steering, self._separated, self._repair.exposures)
        before, self._version = self._version, (self._repair.changes, len(rivals.states))
        if before == self._version:
            return False
        self._changed = self._clock
        self._note_growth(steering)
        return True

    def _note_growth(self, steering: Steering) -> None:
        gateway, model = self._gateway, self._model
        size = self._size = len(model) if self.measures else len(self.hypothesis())
        gateway.meter.admit_states(size)
        if len(model) > constants.MAX_STATES:
            limit = f"a system that chooses may have {constants.MAX_STATES:,} states"
            raise Stop(StopReason.MAX_STATES, f"{limit}, and this one has more")
        used, self._states = self._states, set(np.flatnonzero(model.used).tolist())
        if size >= len(self._needed):
            self._grown = self._clock
            self._delays.append(min(steering.delay[list(self._states - used)], default=0))
            delay = median(self._delays[-5:])  # That of one new state rests on few samples.
            needed = max(self._needed[-1], self._clock / (1 + delay / constants.LUCK))
            self._needed += [needed] * (size + 1 - len(self._needed))
            if gateway.growth is not None:
                route = steering.route(0, int((steering.reach * model.used).argmax()))
                gateway.growth.admit(size, tuple(model.input[route].tolist()))

    def _ask(self, trial: Trial) -> bool:
        """Carry out the batch of tasks that is most needed, if any is."""
        store, size = self._gateway.store, len(self._gateway.store)
        self._rounds += 1
        due = max(self._quota() / 2, constants.REPEAT_AGAIN * self._repeated)
        if self._effort >= constants.REPEATING_EFFORT and self._clock > due:
            self._repeated = self._clock
            steering, unproven = self._agenda.steering, bool(self._experiments.unproven().any())
            if self._repetitions.run(steering, sorted(self._states), again=unproven):
                return True
        batch = self._batch(trial)
        if batch is None:
            return False
        purpose, tasks, budget = batch
        planner = Planner(self._gateway, self._model, self._agenda, self._rng)
        planner.carry_out(tasks, budget, bare=purpose == "measuring")
        self._spent[purpose] += len(store) - size
        return True

    def _batch(self, trial: Trial) -> tuple[_Purpose, list[Task], float] | None:
        model, agenda, spent, clock = self._model, self._agenda, self._spent, self._clock
        size, quota = len(self._gateway.store), self._quota()
        left = quota - clock
        trial.remaining = max(left, 0) + self._left_to_measure()
        # Batches grow while nothing changes. The work between them grows with the store.
        budget = max(100, size / 40, 0.4 * (clock - self._changed))
        due = spent["identifying"] < quota and (left <= 0 or self._rounds % 4 == 0)
        if due and (tasks := agenda.identifications()):
            return "identifying", tasks, budget
        lacking = np.ceil((self._wanted() * self._effort - model.samples) / 2)
        due = left < 0.4 * quota and spent["sampling"] < 10 * quota
        if due and (tasks := agenda.samples(lacking)):
            return "sampling", tasks, max(budget, size / 10)
        budget = min(budget, left + 10)
        if left > 0 and (tasks := agenda.tests(budget, self._dice)):
            return "testing", tasks, 1.5 * budget
        if (budget := min(self._left_to_measure(), max(1000, size / 5))) > 0:
            more, error = allocate(model, 2 + agenda.steering.reach / 2, budget)
            if error > constants.STANDARD_ERROR / self._effort**0.5:
                return ("measuring", tasks, budget) if (tasks := agenda.samples(more)) else None
        return None

    def _wanted(self) -> Array | int:
        """The samples of each cell. Where many choose, one that has not yet done so is suspect."""
        if not self._experiments.saw_chance:
            return constants.SAMPLES_IF_CERTAIN
        model, samples = self._model, constants.SAMPLES
        mixed, chance = model.mixed, model.chance
        floor = max(0.01, 0.1 * (1 - mixed[model.used].mean()))
        missing = 1 - np.maximum(chance[model.by_letter(mixed) * chance > 0], floor)
        while (missing**samples).sum() > constants.MISSED:
            samples += 1 + samples // 20
        far = self._agenda.steering.delay[:, None] > constants.LUCK
        return np.where(mixed | far, constants.SAMPLES, samples)

    def _quota(self) -> float:
        """The time on `_clock` at which testing ends."""
        transitions, floor = len(self._model) * self._model.width, self._floor()
        needed = self._needed[self._size]
        wanted = constants.TIMES_NEEDED * needed + self._gateway.inherited / 2
        testing = min(wanted, constants.MOST_PER_TRANSITION * transitions) * self._effort
        usual = needed + max(testing, floor)
        # A late state gets the floor and a late change a part of it, unless those never end.
        return min(2 * usual, max(usual, self._grown + floor, self._changed + floor / 8))

    def _floor(self) -> float:
        transitions = len(self._model) * self._model.width
        return (constants.AT_LEAST + constants.PER_TRANSITION * transitions) * self._effort

    def _left_to_measure(self) -> float:
        choices = int(self._model.mixed.sum()) * self.measures
        allowed = self._effort * min(constants.PER_CHOICE * choices, constants.MOST_FOR_CHOICES)
        return max(0, allowed - self._spent["measuring"])


class NondeterministicLearner(_ChoosingLearner):
    """Learns which outputs a system can give, as a `NondeterministicMealy`."""

    measures = False


class MDPLearner(_ChoosingLearner):
    """Learns how likely each output of a system is, as an `MDP`."""

    measures = True
