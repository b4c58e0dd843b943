"""Learning as a whole, or in parts for as long as the system seems to have any."""

import math
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count
from typing import Any

from querist.automata.machines import Mealy
from querist.automata.model import Model
from querist.automata.parts import Dependencies, Group, MealyProduct, divide, entangled
from querist.automata.symbols import Codes, Word
from querist.automata.wording import counted
from querist.learners.base import BaseLearner, Learner
from querist.learners.hints import guide_for
from querist.learners.parts import constants
from querist.learners.parts.independence import IndependenceTests
from querist.learners.parts.part import Part
from querist.learners.parts.random_walks import random_walks
from querist.learners.parts.survey import add_dependence, read_dependencies, survey
from querist.learners.parts.ungrouped import ungrouped_repetitions, ungrouped_tests
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.gateway import Gateway, StepGateway
from querist.queries.gateway.restricted import RestrictedGateway


class _Divides(Exception):
    """Unwinds the learner of the undivided system."""


def _undivided_size(gateway: Gateway) -> int:
    """The states of the largest earlier model that has no parts. Few answers may suggest some."""
    whole = (m for m in gateway.hints.previous if isinstance(m, Mealy) and m.is_complete)
    return max((len(m) for m in whole if len(divide(m).parts) == 1), default=0)


class Dividing(Learner):
    """Until the system first seems to divide, another learner does all the work on the gateway.

    From then on there are parts, and a `MealyProduct` is the hypothesis while there are several.
    """

    shape = "steps"
    shortens_counterexamples = True

    def __init__(self, make_learner: Callable[[], Learner]) -> None:
        """`make_learner` gives a learner of Mealy machines, for the whole and for each part."""
        self._make_learner = make_learner
        self.__name__ = "walker, part by part"

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        assert isinstance(gateway, StepGateway)
        self._gateway, self._rng, self._inherited = gateway, rng, len(gateway.tree)
        self._dependencies = Dependencies(len(gateway.alphabet))
        self._look_at: float = max(constants.FIRST_LOOK, _undivided_size(gateway) + 1)
        self._parts: dict[Group, Part] = {}
        self._mixed: set[Group] = set()  # The last groups to pass a first test of independence.
        self._walked = 0  # The inputs of all random walks in those tests.
        self._untested: int | None = None  # The size of the tree before any long test.
        self._undivided = self._make_learner()
        self._until_it_divides(partial(self._undivided.start, gateway, rng))

    def refine(self, counterexample: Codes) -> None:
        if not self._parts:
            self._until_it_divides(partial(self._undivided.refine, counterexample))
            return
        self._correct(counterexample)
        if len(self._parts) == 1 and self._seems_to_divide(len(self.hypothesis())):
            survey(self._gateway, self._dependencies, self._rng)
        self._regroup()

    def hypothesis(self) -> Model:
        if len(self._parts) > 1:
            return self._product()
        return next(iter(self._parts.values()), self._undivided).hypothesis()

    @property
    def acting(self) -> BaseLearner[Any]:
        if len(self._parts) > 1:
            return self
        return next((part.learner for part in self._parts.values()), self._undivided).acting

    def default_equivalence(self) -> Equivalence:
        return self

    # Finding the groups

    def _until_it_divides(self, work: Callable[[], None]) -> None:
        def on_state(states: int) -> None:
            if self._seems_to_divide(states):
                raise _Divides

        try:
            with self._gateway.watching_states(on_state):
                work()
                return
        except _Divides:
            pass
        survey(self._gateway, self._dependencies, self._rng)
        self._regroup()

    def _seems_to_divide(self, states: int) -> bool:
        """Asks nothing, and reads the stored answers only now and then."""
        if states < self._look_at:
            return False
        self._look_at = states * constants.LOOK_AGAIN
        read_dependencies(self._gateway.tree, self._dependencies)
        return len(self._dependencies.groups()) > 1

    def _regroup(self) -> None:
        """Find groups and parts that pass a first, short test. There may be only one."""
        dependencies, everything = self._dependencies, Group(range(len(self._gateway.alphabet)))
        while True:
            self._gateway.meter.check_time()
            groups = len(dependencies.groups())
            cover = dependencies.cover() if groups > 1 else [everything]
            self._parts = {each: self._parts.get(each) or self._new_part(each) for each in cover}
            if groups < 2:
                return
            if (word := self._rough_counterexample()) is not None:
                self._correct(word)
            elif inputs := next(entangled(self._product(), groups), None):
                dependencies.join(inputs)
            else:
                return

    def _new_part(self, group: Group) -> Part:
        """Its learner tests for a multiple of the answers that it starts with, so it gets no more
        than it can use. Any others that it gets wrong are counterexamples for free.
        """

        def other_states() -> int:
            return sum(part.size for own, part in self._parts.items() if not own <= group)

        gateway = self._gateway
        alone = len(group) == len(gateway.alphabet)
        nodes = self._inherited if alone else self._untested or len(gateway.tree)
        view = RestrictedGateway(gateway, group, nodes, other_states)
        return Part(view, self._make_learner(), self._rng)

    def _rough_counterexample(self) -> Codes | None:
        """Mixed words come first while the groups are new, since they change the groups."""
        if self._mixed != set(self._parts):
            gateway, product = self._gateway, self._product()
            if (word := gateway.stored_conflict(product)) is not None:
                return word
            tests = IndependenceTests(product, random.Random(self._rng.getrandbits(64)), effort=0)
            words = tests.words(constants.ROUGH_PER_INPUT * len(gateway.alphabet))
            words = chain(words, self._rough_walks(product))
            if (word := gateway.test(product, words)) is not None:
                return word
            self._mixed = set(self._parts)
        found = (part.counterexample(constants.ROUGH_EFFORT) for part in self._parts.values())
        return next(filter(None, found), None)

    def _rough_walks(self, product: MealyProduct) -> Iterator[Codes]:
        """Those that earlier groups were put to are stored, and have tested these for free."""
        for word in random_walks(product, self._rng, constants.ROUGH_RANDOM, self._walked):
            self._walked += len(word)
            yield word

    def _correct(self, word: Codes) -> None:
        """Either a part that has the last input is wrong, or its group lacks an input."""
        dependencies, last = self._dependencies, word[-1]
        depends = partial(add_dependence, self._gateway, dependencies, word)
        # The inputs of no group must not be learned as one machine: they may hide several parts.
        grouped = len(self._parts) == 1 or any(last in group for group in dependencies.groups())
        if grouped or not depends(dependencies.needs(last)):
            holders = [group for group in self._parts if last in group]
            if not any(self._parts[group].correct(word) for group in holders):
                depends(holders[0])

    def _product(self) -> MealyProduct:
        machines = (part.hypothesis() for part in self._parts.values())
        return MealyProduct(machines, self._gateway.alphabet)

    # Testing

    def find_counterexample(self, hypothesis: Any, trial: Trial) -> Word | None:
        if not self._parts:
            return self._undivided.default_equivalence().find_counterexample(hypothesis, trial)
        search = self._test_parts if len(self._parts) > 1 else self._test_only_part
        found = self._gateway.stored_conflict(hypothesis)
        found = found or next(filter(None, search(hypothesis, trial)), None)
        return None if found is None else self._gateway.alphabet.decode(found)

    def _test_only_part(self, machine: Model, trial: Trial) -> Iterator[Codes | None]:
        [part] = self._parts.values()
        try:
            yield part.counterexample(trial.effort)
        finally:
            trial.evidence = part.evidence
        yield self._gateway.stored_conflict(machine)

    def _test_parts(self, product: MealyProduct, trial: Trial) -> Iterator[Codes | None]:
        """The outcome of each step of testing. A step is taken only if all before it passed."""
        gateway, parts = self._gateway, self._parts.values()
        self._untested = self._untested or len(gateway.tree)
        if gateway.growth is not None:
            for machine in product.widened:
                gateway.growth.review(machine)
        yield guide_for(gateway).search(product, gateway)
        ungrouped = sorted(Group().union(*self._parts).difference(*self._dependencies.groups()))
        yield gateway.test(product, ungrouped_tests(product, ungrouped))
        tests = None
        for effort in [trial.effort] if trial.effort < math.inf else (2.0**n for n in count()):
            yield gateway.test(product, ungrouped_repetitions(product, ungrouped, effort))
            trial.begin("each part alone")
            for part in parts:
                yield part.counterexample(effort)
            trial.establish(notes=self._bound_on_parts())
            if tests is None:
                tests = IndependenceTests(product, trial.dice(), trial.effort)
                tests.credit(map(gateway.tree.word, gateway.tree.leaves()))
            yield from tests.run(gateway, trial, effort)
        yield gateway.stored_conflict(product)

    def _bound_on_parts(self) -> tuple[str, ...]:
        bounds = [part.evidence.extra_states for part in self._parts.values()]
        if None in bounds:
            return ()
        extra = min(bound for bound in bounds if bound is not None)
        more = f"up to {counted(extra, 'more state')}" if extra else "no more states"
        return (f"Alone, each part passed a complete suite for {more}.",)
