"""Testing by the agenda, and deciding when there has been enough of it."""

import math
import random
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import takewhile

from querist.automata.machines import Machine
from querist.automata.symbols import Codes, Word
from querist.learners.walker.agenda import Agenda
from querist.learners.walker.model import UNPLACED, WorkingModel
from querist.learners.walker.planner import Plan
from querist.learners.walker.prior import Prior
from querist.learners.walker.repair import Repair
from querist.queries.equivalence import Trial
from querist.queries.equivalence.complete import Suite
from querist.queries.equivalence.default.generators import Generators
from querist.queries.gateway.steps import StepGateway, Walk
from querist.queries.tree import ROOT

# At effort 1 a hypothesis must predict this many new answers: a multiple of all that went into
# it, since a system that was slow to give up its last state may be slower with the next, and a
# floor that grows with the hypothesis.
_TIMES_NEEDED, _PER_EDGE, _AT_LEAST = 6, 20, 3000

_SHORT_PLAN, _LONG_PLAN = 12, 40
_GENERAL_SHARE = 0.12
_ANSWERS_PER_TEST = 5  # About what one test of a complete suite costs, in new answers of a walk.
_MAX_DEPTH = 64  # Steps past the hypothesis's size after which a walk starts afresh.


class WalkTester:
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
        self.head_start = 0
        """Answers of an earlier run that tested the present hypothesis, and need no repeating."""
        self._overrun = 0  # Answers that workers brought in after a surprise had ended a round.
        self._round_began = 0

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
        less about the system and vary the examples, and to the complete suites that it can afford.
        """
        gateway, model, tree = self._gateway, self._model, self._gateway.tree
        edges, self._round_began = len(model.target), len(tree)
        needed = self._repair.needed - self._overrun
        allowance = max(_TIMES_NEEDED * needed, _AT_LEAST + _PER_EDGE * edges)
        enough = allowance * trial.effort
        done = min(enough, 100 + edges)
        yield self._walk(done)
        done = max(done, min(self.head_start, enough - done))

        if gateway.growth is not None:
            gateway.growth.review(hypothesis)
        generators = Generators(hypothesis, trial)
        general, share = generators.tests(), _GENERAL_SHARE * (2 if trial.examples else 1)
        yield gateway.test(hypothesis, generators.one_level_deeper())
        suite, extra = None, 0
        while done < enough:
            # Workers stand idle at the end of each part of a stage, so they get fewer stages.
            stage, size = min(done * (1 if gateway.width == 1 else 8), enough - done), len(tree)
            done += stage
            words = self._bringing(general, stage * share)
            if gateway.width == 1:  # Workers take what is left of them along with the walks.
                yield gateway.test(hypothesis, words)
            if done >= min(enough, allowance / 2):
                suite = suite or Suite.hybrid(hypothesis, stepwise=True)
                while (suite.size(extra) + extra) * _ANSWERS_PER_TEST * (1 + extra**2) <= 2 * done:
                    trial.begin("complete suite")
                    yield gateway.test(hypothesis, suite.level(extra))
                    trial.passed_up_to(extra)
                    extra += 1
            given = ((word, hypothesis.trace(word, 0), ROOT) for word in words)
            yield self._walk(max(stage / 2, size + stage - len(tree)), given)

        untaken = [divmod(edge, model.width) for edge, uses in enumerate(model.uses) if not uses]
        yield gateway.test(hypothesis, [(*tree.word(model.access[s]), code) for s, code in untaken])
        yield gateway.stored_conflict(hypothesis)

    def _bringing(self, words: Iterable[Codes], left: float) -> Iterator[Codes]:
        """As many of `words` as should bring so many new answers."""
        tree = self._gateway.tree
        for word in words:
            if left <= 0:
                return
            node, stored = ROOT, 0
            while stored < len(word) and word[stored] in tree.children[node]:
                node, stored = tree.children[node][word[stored]], stored + 1
            left -= max(1, len(word) - stored)
            yield word

    def _walk(self, answers: float, first: Iterable[Walk] = ()) -> Codes | None:
        """Take the `first` walks, then the agenda's, until so many new answers or a surprise."""
        gateway, model, tree = self._gateway, self._model, self._gateway.tree
        under_way: deque[tuple[Walk, Plan | None, int]] = deque()
        model.absorb()
        goal = len(tree) + answers

        def walks() -> Iterator[Walk]:
            for walk in takewhile(lambda _: not model.conflicts, first):
                under_way.append((walk, None, len(tree)))
                yield walk
            # A walk that is already stored counts for one answer, so this ends whatever happens.
            for _ in range(math.ceil(answers)):
                coming = sum([len(walk[0]) for walk, _, _ in under_way]) * 0.8  # Mostly new.
                if model.conflicts or len(tree) + coming >= goal:
                    return
                gateway.meter.check_time()
                self._agenda.update()
                position = self._position()
                state = None if position == ROOT else model.state[position]
                plan = Plan(
                    model, self._agenda, self._rng, state, self._length(goal - len(tree) - coming)
                )
                walk = tuple(plan.word), plan.expected, ROOT if plan.resets else position
                under_way.append((walk, plan, len(tree)))
                yield walk

        # Once surprises are rare, a longer queue keeps workers busy behind a slow walk.
        for end in gateway.walk_all(walks(), queue=5 if len(tree) > self._round_began else 2):
            (_, _, start), plan, size = under_way.popleft()
            self._overrun += max(0, end + 1 - len(model.state)) if model.conflicts else 0
            model.absorb(end)
            if plan is None:
                continue
            plan.close(len(tree.word(end, start)))
            if end < size and not model.conflicts:
                # The answers were there all along, deeper than the search for objections looks.
                for edge in plan.doubted:
                    self._prior.exclude(edge, list(self._prior.doubts(edge)))
        return tree.word(model.conflicts[0]) if model.conflicts else None

    def _length(self, left: float) -> int:
        """How far to plan. A walk that cannot be continued should be worth its reset."""
        gateway = self._gateway
        if gateway.width == 1:
            return _LONG_PLAN if gateway.position is None else _SHORT_PLAN
        # A surprise outdates all walks under way, so they grow only as surprises stay away.
        # They shrink again with the answers `left` to get, so that the workers end together.
        quiet = len(gateway.tree) - self._round_began
        return int(min(_LONG_PLAN, quiet / 4 / gateway.width, 8 + left / gateway.width))

    def _position(self) -> int:
        """The node from which the next walk may go on."""
        model, node = self._model, self._gateway.position
        if node is None or model.state[node] == UNPLACED:
            return ROOT
        # A reset now and then keeps counterexamples short, and keeps a budget of queries binding.
        return node if len(model.tree.word(node)) < _MAX_DEPTH + min(len(model), 64) else ROOT
