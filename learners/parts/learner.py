"""Learning as a whole, or in parts for as long as the system seems to have any."""

import math
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

from querist.automata.model import Model
from querist.automata.parts import Dependencies, Group, MealyProduct, entangled
from querist.automata.symbols import Codes, Word
from querist.automata.wording import counted
from querist.learners.base import BaseLearner, Learner
from querist.learners.parts import constants
from querist.learners.parts.independence import IndependenceTests
from querist.learners.parts.part import Part
from querist.learners.parts.survey import add_dependence, read_dependencies, survey
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.gateway import Gateway, StepGateway


class _Divides(Exception):
    """Unwinds the learner of the whole system."""


class Dividing(Learner):
    """Gives the hypotheses of a learner of the whole system, or a `MealyProduct`."""

    shape = "steps"
    shortens_counterexamples = True

    def __init__(self, make_learner: Callable[[], Learner]) -> None:
        """`make_learner` gives a learner of Mealy machines, for the whole and for each part."""
        self._make_learner = make_learner
        self.__name__ = "walker, part by part"

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        assert isinstance(gateway, StepGateway)
        self._gateway, self._rng = gateway, rng
        self._dependencies = Dependencies(len(gateway.alphabet))
        self._parts: dict[Group, Part] = {}
        self._mixed: set[Group] = set()  # The last groups to pass a first test of independence.
        self._look_at: float = constants.FIRST_LOOK
        if self._divides_during(self._start_whole):
            self._regroup()

    def refine(self, counterexample: Codes) -> None:
        if not self._parts:
            if self._divides_during(partial(self._whole.refine, counterexample)):
                self._regroup()
            return
        self._correct(counterexample)
        self._regroup()

    def hypothesis(self) -> Model:
        return self._product() if self._parts else self._whole.hypothesis()

    @property
    def acting(self) -> BaseLearner[Any]:
        return self if self._parts else self._whole.acting

    def default_equivalence(self) -> Equivalence:
        return self

    # As a whole

    def _start_whole(self) -> None:
        self._parts, self._whole = {}, self._make_learner()
        self._whole.start(self._gateway, self._rng)

    def _divides_during(self, work: Callable[[], None]) -> bool:
        """Let the learner of the whole work, unless its answers come to suggest parts."""
        try:
            with self._gateway.watching_states(self._look):
                work()
        except _Divides:
            survey(self._gateway, self._dependencies, self._rng)
            return True
        return False

    def _look(self, states: int) -> None:
        if states >= self._look_at:
            self._look_at = states * constants.LOOK_AGAIN
            read_dependencies(self._gateway.tree, self._dependencies)
            if len(self._dependencies.groups()) > 1:
                raise _Divides

    # In parts

    def _regroup(self) -> None:
        """Find groups and parts that pass a first, short test, or go back to the whole system."""
        while True:
            self._gateway.meter.check_time()
            if len(groups := self._dependencies.groups()) < 2:
                if not self._divides_during(self._start_whole):
                    return
                continue
            cover = self._dependencies.cover()
            self._parts = {each: self._parts.get(each) or self._new_part(each) for each in cover}
            if (word := self._rough_counterexample()) is not None:
                self._correct(word)
            elif inputs := next(entangled(self._product(), len(groups)), None):
                self._dependencies.join(inputs)
            else:
                return

    def _rough_counterexample(self) -> Codes | None:
        """Mixed words come first while the groups are new, since they change the groups."""
        if self._mixed != set(self._parts):
            gateway, product = self._gateway, self._product()
            if (word := gateway.stored_conflict(product)) is not None:
                return word
            tests = IndependenceTests(product, random.Random(self._rng.getrandbits(64)), effort=0)
            words = tests.words(constants.ROUGH_PER_INPUT * len(gateway.alphabet))
            if (word := gateway.test(product, words)) is not None:
                return word
            self._mixed = set(self._parts)
        found = (part.counterexample(constants.ROUGH_EFFORT) for part in self._parts.values())
        return next(filter(None, found), None)

    def _correct(self, word: Codes) -> None:
        """Either a part that has the last input is wrong, or its group lacks an input."""
        dependencies, last = self._dependencies, word[-1]
        depends = partial(add_dependence, self._gateway, dependencies, word)
        # The inputs of no group must not be learned as one machine: they may hide several parts.
        grouped = any(last in group for group in dependencies.groups())
        if grouped or not depends(dependencies.needs(last)):
            holders = [group for group in self._parts if last in group]
            if not any(self._parts[group].correct(word) for group in holders):
                depends(holders[0])

    def _new_part(self, group: Group) -> Part:
        def other_states() -> int:
            others = (part for own, part in self._parts.items() if not own <= group)
            return sum(len(part.view.latest or ()) for part in others)

        return Part(self._gateway, group, self._make_learner(), self._rng, other_states)

    def _product(self) -> MealyProduct:
        return MealyProduct(
            (part.hypothesis() for part in self._parts.values()), self._gateway.alphabet
        )

    def find_counterexample(self, hypothesis: Any, trial: Trial) -> Word | None:
        if not self._parts:
            return self._whole.default_equivalence().find_counterexample(hypothesis, trial)
        found = next((word for word in self._search(hypothesis, trial) if word is not None), None)
        return None if found is None else self._gateway.alphabet.decode(found)

    def _search(self, product: MealyProduct, trial: Trial) -> Iterator[Codes | None]:
        """The outcome of each step of testing. A step is taken only if all before it passed."""
        gateway, parts = self._gateway, self._parts.values()
        yield gateway.stored_conflict(product)
        tests = IndependenceTests(product, trial.dice(), trial.effort)
        tests.credit(map(gateway.tree.word, gateway.tree.leaves()))
        for effort in [trial.effort] if trial.effort < math.inf else (2.0**n for n in count()):
            if gateway.growth is not None:
                for machine in product.widened:
                    gateway.growth.review(machine)
            trial.begin("each part alone")
            for part in parts:
                yield part.counterexample(effort)
            self._report_parts(trial)
            answers = sum(len(part.view.tree) for part in parts)
            yield from tests.run(gateway, trial, constants.PER_ANSWER * answers)
        yield gateway.stored_conflict(product)

    def _report_parts(self, trial: Trial) -> None:
        bounds = [part.evidence.extra_states for part in self._parts.values()]
        if None not in bounds:
            extra = min(bound for bound in bounds if bound is not None)
            more = f"up to {counted(extra, 'more state')}" if extra else "no more states"
            trial.establish(notes=(f"Alone, each part passed a complete suite for {more}.",))
