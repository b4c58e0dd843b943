"""Tests that the parts of a product do not interact.

A *context* is a set of parts whose states are combined: all parts if the product is small, and
otherwise each two. A *case* is an input in one combination of a context's states. An interaction
would make a case give another output, or leave one of those parts in another state. The tests take
every case, and then again until the steps after it have ruled out each such state. One walk serves
all contexts at once: while one part takes its inputs, all the others are looking on.
"""

import random
from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from operator import itemgetter

from querist.automata.machines import Mealy
from querist.automata.parts import Joint, MealyProduct, explore
from querist.automata.symbols import Codes
from querist.learners.apartness.relation import members
from querist.learners.parts import constants
from querist.learners.parts.faults import Doubt, WrongTargets
from querist.learners.parts.pairs import transition_pairs
from querist.learners.parts.random_walks import random_walks
from querist.queries.equivalence import Trial
from querist.queries.gateway import Gateway

_METHOD = "the parts interleaved"


class _Context:
    def __init__(self, parts: Joint, machines: list[Mealy], inputs: int) -> None:
        self.parts, self.inputs = parts, inputs
        self.joint = itemgetter(*parts)
        reached = explore([machines[part] for part in parts])
        self.access = dict(islice(reached, constants.MAX_COMBINATIONS))
        self.doubts: dict[tuple[Joint, int], list[Doubt]] = {}
        """For each case that was taken, a doubt about each part."""
        self.waiting: dict[Joint, int] = {}
        """The inputs that this pass has yet to take, where that is not all of them."""


class IndependenceTests:
    """The words depend on the model alone, so workers may draw them ahead."""

    def __init__(self, product: MealyProduct, rng: random.Random, effort: float = 1.0) -> None:
        self._product, self._rng, self._holders = product, rng, product.holders
        machines = [machine.minimize() for machine in product.widened]
        self._parts = list(map(WrongTargets, machines))
        numbers, width = range(len(machines)), len(product.alphabet)
        self._inputs = [sum(1 << c for c in range(width) if n in self._holders[c]) for n in numbers]
        self._shared = sum(1 << c for c in range(width) if len(self._holders[c]) > 1)
        affordable = constants.WHOLE_PRODUCT * min(effort, constants.MAX_SCALE) // width
        self._whole = product.has_at_most(int(affordable))
        self._contexts = [
            _Context(parts, machines, sum(1 << c for c in self._codes(parts)))
            for parts in combinations(numbers, len(numbers) if self._whole else 2)
        ]
        self._of_input = [[x for x in self._contexts if x.inputs >> c & 1] for c in range(width)]
        self._of_part = [[x for x in self._contexts if n in x.parts] for n in numbers]
        self._paths: dict[tuple[int, int], dict[int, Codes]] = {}
        self._walks = self._all_walks()
        self._finished = False  # Whether every doubt about every case has been cleared.
        self._word: list[int] = []
        self._taken: set[tuple[_Context, Joint, int]] = set()  # The cases in that word.
        self._states = [machine.initial for machine in machines]
        self.spent = 0
        """The resets and inputs of all words so far."""

    def _codes(self, parts: Joint) -> set[int]:
        return {code for part in parts for code in members(self._inputs[part])}

    def credit(self, words: Iterable[Codes]) -> None:
        """Count words that the model has already passed, if they mix parts."""
        for word in words:
            if len({self._holders[c][0] for c in word if not self._shared >> c & 1}) > 1:
                self._begin()
                self._take(word)

    def words(self, total: float, *, finish: bool = False) -> Iterator[Codes]:
        """Tests until `total` is spent and, with `finish`, until no doubt is left."""
        while self.spent < total or (finish and not self._finished):
            yield next(self._walks)

    def run(self, gateway: Gateway, trial: Trial, effort: float) -> Iterator[Codes | None]:
        """Give the outcome of testing, and if the caller goes on, enter it in the evidence."""
        trial.begin(_METHOD)
        product, notes = self._product, []
        yield gateway.test(product, words := [*random_walks(product, self._rng, effort)])
        self.credit(words)
        transitions = sum(len(part) * len(part.alphabet) for part in product.parts)
        total = constants.PER_TRANSITION * transitions * effort + sum(map(len, words))
        pairs = constants.ALL_PAIRS * min(trial.effort, constants.MAX_SCALE)
        if product.has_at_most(int(pairs) // len(product.alphabet) ** 2):
            words = list(transition_pairs(product.flatten()))
            yield gateway.test(product, words)
            self.credit(words)
            notes.append("In every combination, each input was also followed by every input.")
        yield gateway.test(product, self.words(total, finish=self._whole))
        trial.establish(notes=(*trial.evidence.notes, self.account(), *notes))

    def account(self) -> str:
        """What passing the words so far establishes."""
        which = "all parts" if self._whole or len(self._parts) == 2 else "any two parts"
        claim = f"every input in every combination of the states of {which}"
        if self._finished:
            return f"Independence: {claim} was tried, and the states that it left were identified."
        cases = [doubts for x in self._contexts for doubts in x.doubts.values()]
        total = sum(len(x.access) * x.inputs.bit_count() for x in self._contexts)
        cleared = sum(not any(doubt[0] for doubt in doubts) for doubts in cases)
        least = "at least " * any(
            len(x.access) == constants.MAX_COMBINATIONS for x in self._contexts
        )
        return (
            f"Independence: of the {least}{max(total, len(cases)):,} cases of one input in one "
            f"combination of the states of {which}, {len(cases):,} were tried and gave the right "
            f"output, and after {cleared:,} the states were identified as well."
        )

    # Taking steps

    def _begin(self) -> None:
        self._word, self._taken = [], set()
        for number, part in enumerate(self._parts):
            part.reset()
            self._states[number] = part.state
        self.spent += 1

    def _take(self, word: Codes) -> None:
        parts, states = self._parts, self._states
        for code in word:
            cases = [(x, x.joint(states)) for x in self._of_input[code]]
            for number in self._holders[code]:
                parts[number].step(code)
                states[number] = parts[number].state
            for context, joint in cases:
                if (context, joint, code) in self._taken:
                    continue  # Had it gone wrong the first time, the system would not be here.
                self._taken.add((context, joint, code))
                waiting = context.waiting.get(joint, context.inputs)
                context.waiting[joint] = waiting & ~(1 << code)
                if (doubts := context.doubts.get((joint, code))) is None:
                    doubts = [parts[number].all_but_present() for number in context.parts]
                    context.doubts[joint, code] = doubts
                for number, doubt in zip(context.parts, doubts):
                    parts[number].follow(doubt)
        self._word += word
        self.spent += len(word)

    # Planning

    def _all_walks(self) -> Iterator[Codes]:
        """Pass after pass over the cases in doubt. When there are none, all are doubted anew."""
        while True:
            starts = [(x, joint) for x in self._contexts for joint in x.access]
            while starts := [(x, j) for x, j in starts if x.waiting.get(j, x.inputs)]:
                self._rng.shuffle(starts)
                for context, joint in starts:
                    if waiting := context.waiting.get(joint, context.inputs):
                        yield self._walk(context, joint, self._rng.choice([*members(waiting)]))
            doubted = False
            for context in self._contexts:
                for (joint, code), doubts in context.doubts.items():
                    if joint in context.access and any(doubt[0] for doubt in doubts):
                        context.waiting[joint] |= 1 << code
                        doubted = True
            if not doubted:
                self._finished = True
                for context in self._contexts:
                    context.doubts, context.waiting = {}, {}
                yield ()

    def _walk(self, context: _Context, joint: Joint, code: int) -> Codes:
        """A word that makes progress on one case, and on as many others as it can."""
        self._begin()
        self._take(context.access[joint])
        for number in range(len(self._parts)):
            if number not in context.parts:
                self._take(self._rng.choice([*self._ways(number).values()]))
        actor = self._rng.choice([n for n in self._holders[code] if n in context.parts])
        if (joint, code) not in context.doubts:
            self._take(self._loops(actor))
        self._take((code,))
        for number, doubt in zip(context.parts, context.doubts[joint, code]):
            if doubt[0]:
                self._take(self._parts[number].separator_for(doubt))
                break
        self._identify(actor)
        while len(self._word) < constants.WALK_LENGTH and (move := self._best_move(actor)):
            actor, way = move
            self._take(way)
            self._take(self._loops(actor))
            if leaving := self._waiting(actor) & ~self._shared:
                self._take((self._rng.choice([*members(leaving)]),))
            self._identify(actor)
        for number in range(len(self._parts)):
            self._identify(number)
        return tuple(self._word)

    def _identify(self, number: int) -> None:
        for _ in range(constants.SEPARATORS):
            self._take(self._parts[number].separator())

    def _loops(self, number: int) -> Codes:
        """The part's waiting inputs that leave every part where it is."""
        parts = self._parts
        loops = [
            code
            for code in members(self._waiting(number))
            if all(
                parts[n].machine.transitions[parts[n].state][code] == parts[n].state
                for n in self._holders[code]
            )
        ]
        return tuple(self._rng.sample(loops, len(loops)))

    def _waiting(self, number: int) -> int:
        """The part's inputs that some context is waiting for in the present states."""
        waiting = 0
        for context in self._of_part[number]:
            waiting |= context.waiting.get(context.joint(self._states), context.inputs)
        return waiting & self._inputs[number]

    def _best_move(self, last: int) -> tuple[int, Codes] | None:
        """A part, and a way to a state where many of its own inputs are waiting for little."""
        states, best, best_rate = self._states, None, 0.0
        others = [n for n in range(len(states)) if n != last]
        for number in [last, *self._rng.sample(others, len(others))]:
            present, own = states[number], self._inputs[number] & ~self._shared
            for state, way in self._ways(number).items():
                states[number] = state
                waiting = [
                    x.waiting.get(x.joint(states), x.inputs) & own for x in self._of_part[number]
                ]
                if (rate := sum(map(int.bit_count, waiting)) / (1 + len(way))) > best_rate:
                    best, best_rate = (number, way), rate
            states[number] = present
            if best is not None:
                return best
        return None

    def _ways(self, number: int) -> dict[int, Codes]:
        """Shortest words from a part's present state to its others, that move no other part."""
        start, rows = self._states[number], self._parts[number].machine.transitions
        if (number, start) not in self._paths:
            ways = self._paths[number, start] = {start: ()}
            own, queue = [*members(self._inputs[number] & ~self._shared)], [start]
            for state in queue:
                for code in own:
                    if (target := rows[state][code]) not in ways:
                        ways[target] = (*ways[state], code)
                        queue.append(target)
        return self._paths[number, start]
