"""What the learners from samples share: one call for a given sample, and a loop that draws one."""

import random
from abc import abstractmethod

from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.probabilistic import PFA
from querist.automata.samples import Sample
from querist.automata.symbols import Codes
from querist.automata.transducers import Transducer
from querist.learners.base import Learner
from querist.learners.merging.core import RedBlue
from querist.queries.budget import Stop, StopReason
from querist.queries.gateway import Gateway
from querist.queries.oracles import Metered, Teacher


class SampleLearner(Learner):
    def __init__(self, oracle: object = None, distribution: PFA | None = None) -> None:
        self._oracle = oracle
        self._distribution = distribution
        self._teacher: Teacher | None = None

    @abstractmethod
    def infer(self, sample: Sample) -> Model:
        """The model of a given sample."""

    @abstractmethod
    def _draw(self) -> None:
        """Enlarge the sample."""

    @abstractmethod
    def _merger(self) -> RedBlue:
        """The prefix tree of everything seen so far."""

    def _build(self, merger: RedBlue) -> Model:
        return merger.model()

    def teacher(self, target: Model) -> object:
        if isinstance(target, DFA | Transducer | PFA):
            self._teacher = Teacher(target, self._distribution)
        return target

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        oracle, self._teacher = self._teacher if self._oracle is None else self._oracle, None
        self._gateway, self._rng = gateway, rng
        self._source = None if oracle is None else Metered(oracle, gateway.dispatcher, rng)
        self._model: Model | None = None
        self._learn()

    def refine(self, counterexample: Codes) -> None:
        self._learn()

    def hypothesis(self) -> Model:
        return self._build(self._merger()) if self._model is None else self._model

    def _learn(self) -> None:
        try:
            self._draw()
        except Stop as stop:
            if stop.reason is StopReason.MAX_QUERIES:  # The last words were paid for: use them.
                self._merge()
            raise
        self._merge()

    def _merge(self) -> None:
        merger = self._merger()
        try:
            merger.run(self._watch)
        except Stop:
            if self._model is None:
                self._model = self._build(merger)
            raise
        self._model = self._build(merger)

    def _watch(self, states: int, access: Codes | None) -> None:
        meter, growth = self._gateway.meter, self._gateway.growth
        meter.check_time()
        if access is None:
            return
        # A sample that is too small takes more states than the system has.
        if meter.budget.max_states is not None and states > meter.budget.max_states:
            message = f"the sample so far takes more than {meter.budget.max_states:,} states"
            raise Stop(StopReason.MAX_STATES, message)
        if growth is not None:
            growth.admit(states, access)
        meter.admit_states(states)
