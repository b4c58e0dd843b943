"""Testing by the agenda, and deciding when there has been enough of it."""

import math
import random
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, count, takewhile

from querist.automata.machines import Machine
from querist.automata.symbols import Codes, Word
from querist.learners.hints import guide_for
from querist.learners.walker import constants
from querist.learners.walker.agenda import Agenda
from querist.learners.walker.model import UNPLACED, WorkingModel
from querist.learners.walker.pairs import move_pairs
from querist.learners.walker.planner import Plan
from querist.learners.walker.prior import Prior
from querist.learners.walker.pumping import pumped, repeatable, retries
from querist.learners.walker.repair import Repair
from querist.learners.walker.spending import Spending
from querist.queries.equivalence import Trial
from querist.queries.equivalence.breadth import check_growth
from querist.queries.equivalence.complete import Suite
from querist.queries.equivalence.default.generators import Generators
from querist.queries.gateway.steps import StepGateway, Walk
from querist.queries.tree import ROOT


class WalkTester:
    """Amounts of testing are in resets and inputs, as `Spending` counts them."""

    def __init__(
        self,
        gateway: StepGateway,
        model: WorkingModel,
        prior: Prior,
        agenda: Agenda,
        repair: Repair,
        rng: random.Random,
    ) -> None:
        self._gateway = gateway
        self._model = model
        self._prior = prior
        self._agenda = agenda
        self._repair = repair
        self._rng = rng
        self._spending = Spending(gateway.tree)
        self.tested_until = 0
        """An earlier run's answers up to this node tested the present hypothesis."""
        self._overrun = 0  # Answers that workers brought in after a surprise had ended a round.
        self._round_began = 0  # The size of the tree.
        self._uncounted = 0.0  # What tests on top of the allowance have cost in this round.

    def find_counterexample(self, hypothesis: Machine, trial: Trial) -> Word | None:
        trial.begin("guided walks")
        try:
            found = next((w for w in self._search(hypothesis, trial) if w is not None), None)
        except BaseException:
            if guessed := self._model.uses.count({}):
                note = f"{guessed:,} of its transitions were never taken, and are guesses."
                trial.establish(notes=(*trial.evidence.notes, note))
            raise
        return None if found is None else self._gateway.alphabet.decode(found)

    def _search(self, hypothesis: Machine, trial: Trial) -> Iterator[Codes | None]:
        """The outcome of each step of testing. A step is taken only if all before it passed.

        Stages double in size. Most of each goes to the agenda. The rest goes to tests that assume
        less about the system and vary the examples. The stage that ends the allowance, and each
        after it, also runs the complete suites that it can afford, and repeats inputs.
        """
        gateway, model = self._gateway, self._model
        if trial.effort < math.inf:  # Otherwise the run has no limit that growth could pass.
            check_growth(hypothesis, trial)
        self._round_began, self._uncounted, needed = len(gateway.tree), 0, self._repair.needed
        self._trial, self._pumps_left = trial, constants.MIN_PUMPS * min(1, trial.effort)
        goal = min(2 * (100 + len(model.target)), self._least() * trial.effort)
        self._enough = math.inf
        if gateway.hints.previous or gateway.hints.traces:
            yield self._walk(min(goal, constants.BEFORE_HINTS))
            yield guide_for(gateway).search(hypothesis, gateway)
        yield self._walk(goal)
        allowance = self._allowance(self._spending.until(needed - min(self._overrun, needed // 2)))
        enough = self._enough = allowance * trial.effort
        if self.tested_until > needed:
            earlier = self._spending.until(self.tested_until) - self._spending.until(needed)
            self._uncounted -= max(0, min(earlier, enough - 2 * goal))

        generators = Generators(hypothesis, trial)
        general, share = generators.tests(), constants.GENERAL_SHARE * (2 if trial.examples else 1)
        yield gateway.test(hypothesis, generators.one_level_deeper())
        pairs = self._pairs(count())
        suite, extra, pumps = None, 0, 0
        while True:
            # Workers stand idle at the end of each part of a stage, so they get fewer stages.
            done = max(1, self._done())  # The first walks may all have been stored.
            goal = min(enough, done * (2 if gateway.width == 1 else 9))
            goal = min(goal, allowance) if done < allowance else goal
            words: Iterator[Codes] = chain(
                self._costing(pairs, (goal - done) * constants.PAIR_SHARE),
                self._costing(general, (goal - done) * share),
            )
            if gateway.width == 1:  # Workers take what is left of them along with the walks.
                yield gateway.test(hypothesis, words)
            if is_late := goal >= min(enough, allowance):
                suite = suite or Suite.hybrid(hypothesis, stepwise=True)
                while self._affords(suite, extra, goal):
                    trial.begin("complete suite")
                    yield gateway.test(hypothesis, suite.level(extra))
                    trial.passed_up_to(extra)
                    extra += 1
                if not extra:  # One guess may be wrong all along a chain, and never be doubted.
                    some = self._costing(suite.sample(self._rng), goal * constants.SUITE_SAMPLE)
                    yield gateway.test(hypothesis, some)
            given = ((word, hypothesis.trace(word, 0), ROOT) for word in words)
            yield self._walk(max(goal, self._done() + (goal - done) / 3), given)
            if is_late:
                if not pumps:
                    amount = constants.PAIRS * self._scale() ** 2 * min(1, trial.effort)
                    last = self._costing(self._pairs(range(constants.PAIR_PASSES)), amount)
                    yield self._test_on_top(hypothesis, last)
                pumps = yield from self._pump(hypothesis, pumps, goal)
            if goal >= enough:
                break
            self._uncounted -= max(0, goal - self._done())  # Stored walks cost nothing.

        untaken = [divmod(edge, model.width) for edge, uses in enumerate(model.uses) if not uses]
        yield gateway.test(hypothesis, [(*model.words[state], code) for state, code in untaken])
        yield gateway.stored_conflict(hypothesis)

    def _least(self) -> float:
        return constants.AT_LEAST + constants.PER_EDGE * len(self._model.target)

    def _allowance(self, cost: float) -> float:
        """How long to test a hypothesis that cost so much, at effort 1."""
        earned = constants.TIMES_NEEDED * cost + constants.TIMES_ROOT * math.sqrt(cost)
        return max(self._least(), earned) * self._scale()

    def _scale(self) -> float:
        """Outputs that say little hide more, and lengthen testing."""
        labels = self._model.label
        return float(constants.UNIFORM ** (max(Counter(labels).values()) / len(labels) - 0.5))

    def _done(self) -> float:
        """How much testing this hypothesis has had."""
        now = len(self._gateway.tree)
        return self._spending.until(now) - self._spending.until(self._round_began) - self._uncounted

    def _pairs(self, passes: Iterable[int]) -> Iterator[Codes]:
        agenda = self._agenda
        for _ in passes:
            yield from agenda.paths.from_reset(move_pairs(self._model, agenda.words, self._rng))

    def _test_on_top(self, hypothesis: Machine, words: Iterable[Codes]) -> Codes | None:
        """Run tests that do not count towards the allowance."""
        before, found = self._done(), self._gateway.test(hypothesis, words)
        self._uncounted += self._done() - before
        return found

    def _pump(
        self, hypothesis: Machine, start: int, goal: float
    ) -> Generator[Codes | None, None, int]:
        """Repeat the repeatable edges from number `start` on, and say how many are now done."""
        gateway, model, trial = self._gateway, self._model, self._trial
        model.absorb()
        self._agenda.update(gateway.prices)
        paths = self._agenda.paths
        edges, classes = repeatable(model, paths)
        end = constants.MIN_PUMPS + constants.PUMP_SHARE * goal / constants.REPEATS
        end = min(len(edges), math.ceil(max(classes, end) * min(1, trial.effort)))
        if not start:
            yield self._test_on_top(hypothesis, paths.from_reset(retries(model, paths)))
        if end <= start:
            return max(1, start)
        yield self._test_on_top(
            hypothesis, paths.from_reset(pumped(model, paths, edges[start:end]))
        )
        self._pumps_left = 0
        which = "Every loop on one input was"
        if end < len(edges):
            which = f"Of {len(edges):,} loops on one input, {end:,} were"
        notes = [note for note in trial.evidence.notes if "on one input" not in note]
        trial.establish(notes=(*notes, f"{which} taken {constants.REPEATS} times in a row."))
        return end

    def _affords(self, suite: Suite, extra: int, goal: float) -> bool:
        """Whether a level of the suite is cheap enough. The higher ones seldom find anything."""
        words, paths = self._model.words, self._agenda.paths
        reset, inputs = paths.prices
        access = sum(map(paths.price, words)) / len(words)
        test = reset + access + (2 + extra) * sum(inputs) / len(inputs)
        price = (suite.size(extra) + extra) * test * (1 + extra**2)
        return price <= goal * (constants.SUITE_SHARE if extra else constants.FIRST_SUITE)

    def _costing(self, words: Iterable[Codes], left: float) -> Iterator[Codes]:
        """As many of `words` as cost so much. Those that are dear beyond that are left out."""
        paths = self._agenda.paths
        for word in words:
            if left <= 0:
                return
            price = paths.prices.reset + paths.price(word)
            if price <= 1 + len(word) + left:
                left -= price
                yield word
            else:
                left -= 1 + len(word)

    def _walk(self, goal: float, first: Iterable[Walk] = ()) -> Codes | None:
        """Take the `first` walks, then the agenda's, until testing is at `goal` or a surprise."""
        gateway, model, tree = self._gateway, self._model, self._gateway.tree
        under_way: deque[tuple[Walk, Plan | None, int]] = deque()
        model.absorb()

        def walks() -> Iterator[Walk]:
            for walk in takewhile(lambda _: not model.conflicts, first):
                under_way.append((walk, None, len(tree)))
                yield walk
            # A walk that is already stored counts for one input, so this ends whatever happens.
            for _ in range(math.ceil(goal - self._done())):
                done = self._done() + sum([len(walk[0]) for walk, _, _ in under_way])
                if model.conflicts or done >= goal:
                    return
                self._report(done)
                gateway.meter.check_time()
                self._agenda.update(gateway.prices)
                position = self._position()
                state = None if position == ROOT else model.state[position]
                plan = Plan(model, self._agenda, self._rng, state, self._length(goal - done))
                walk = tuple(plan.word), plan.expected, ROOT if plan.resets else position
                under_way.append((walk, plan, len(tree)))
                yield walk

        # Once surprises are rare, a longer queue keeps workers busy behind a slow walk.
        for end in gateway.walk_all(walks(), queue=5 if len(tree) > self._round_began else 2):
            (word, _, start), plan, size = under_way.popleft()
            self._overrun += max(0, end + 1 - len(model.state)) if model.conflicts else 0
            model.absorb(end)
            if plan is None:
                continue
            plan.close(len(tree.word(end, start)) if model.conflicts else len(word))
            if end < size and not model.conflicts:
                # The answers were there all along, deeper than the search for objections looks.
                path = tree.path(end)[-len(word) - 1 :]
                for step, edge, rivals in plan.doubted:
                    self._prior.refute(edge, rivals, path[step], word[step:])
        return tree.word(model.conflicts[0]) if model.conflicts else None

    def _report(self, done: float) -> None:
        if self._enough < math.inf:
            left = max(0, self._enough - done) + self._pumps_left * constants.REPEATS
            self._trial.remaining = round(left)

    def _length(self, left: float) -> int:
        """How far to plan. A surprise outdates plans, so they grow as surprises stay away."""
        gateway, longest = self._gateway, constants.LONG_PLAN
        quiet = len(gateway.tree) - self._round_began
        if gateway.width > 1:  # They shrink with what is `left`, so that workers end together.
            return int(min(longest, quiet / 4 / gateway.width, 8 + left / gateway.width))
        if gateway.position is None:  # A walk that cannot be continued should be worth its reset.
            return longest
        return min(longest, constants.SHORT_PLAN + quiet // 8)

    def _position(self) -> int:
        """The node from which the next walk may go on."""
        model, node = self._model, self._gateway.position
        if node is None or model.state[node] == UNPLACED:
            return ROOT
        # A walk may have entered a hidden sink, and a long one makes a surprise dear to trace.
        limit = constants.WALK_BASE + constants.WALK_PER_STATE * len(model)
        limit *= constants.WALK_SPREAD ** self._rng.random()
        limit += int(constants.TYPICAL_TEST * self._agenda.paths.surcharge(model.state[node]))
        return node if len(model.tree.word(node)) < limit else ROOT
