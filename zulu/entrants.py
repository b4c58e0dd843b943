"""The built-in entrants: querist's learners of DFAs, and AALpy's."""

import importlib.util
import math
from dataclasses import dataclass
from typing import Any

from querist.automata.errors import LimitError, UsageError
from querist.automata.machines import DFA
from querist.learners.budgeted.testing import ShortWords
from querist.learners.driver import Driver
from querist.learners.registry import make_learner
from querist.learners.result import Result
from querist.queries.budget import Budget, Meter, StopReason
from querist.queries.gateway.opening import open_gateway
from querist.zulu.referee import BudgetSpent, Entrant, Face
from querist.zulu.tasks import MAX_BUDGET, Task

BASELINE_ACCURACY = 70


@dataclass(frozen=True)
class Learning:
    """One of querist's learners. All but the champion are tested on words like the test words."""

    learner: str

    def __call__(self, face: Face) -> DFA:
        result = self.run(face.ask, face.alphabet, face.budget)
        # Only a spent budget may lead on to the submission, which cannot be taken back.
        if result.stop_reason is StopReason.INTERRUPTED:
            raise KeyboardInterrupt
        if result.error is not None and not isinstance(result.error.__cause__, BudgetSpent):
            raise result.error
        model: DFA = result.model
        return model

    def run(self, function: object, alphabet: str, budget: int, **options: Any) -> Result:
        tester = None if self.learner == "budgeted" else ShortWords(max(1, budget))
        meter = Meter(Budget(max_queries=budget))
        with open_gateway(function, alphabet, meter, step_timeout=math.inf) as gateway:
            return Driver(make_learner(self.learner), gateway, tester, **options).run()


@dataclass(frozen=True)
class Peer:
    """One of AALpy's learners."""

    algorithm: str

    def __call__(self, face: Face) -> DFA:
        from querist.zulu.peers import learn_with_aalpy

        return learn_with_aalpy(self.algorithm, face)


_LEARNERS = ("budgeted", "lstar", "maler-pnueli", "rivest-schapire", "kv", "ttt")
ENTRANTS: dict[str, Entrant] = {
    "baseline": Learning("lstar"),
    **{name: Learning(name) for name in (*_LEARNERS, "lsharp", "lsharp-ads")},
    **{f"aalpy-{name}": Peer(name) for name in ("lstar", "kv")},
}


def built_in(name: str) -> Entrant:
    entrant = ENTRANTS.get(name.lower())
    if entrant is None:
        raise UsageError(
            f"there is no entrant {name!r}; choose from {', '.join(ENTRANTS)}, "
            "or name your own as module:function"
        )
    if isinstance(entrant, Peer) and importlib.util.find_spec("aalpy") is None:
        raise UsageError(f"{name} needs AALpy: pip install 'querist[aalpy]'")
    return entrant


def baseline_budget(task: Task) -> int:
    """The queries after which the baseline first has a hypothesis that scores 70%."""

    def good_enough(hypothesis: DFA) -> bool:
        return task.score(list(map(hypothesis.accepts, task.tests))) >= BASELINE_ACCURACY

    result = Learning("lstar").run(
        task.target.accepts, task.alphabet, MAX_BUDGET, on_hypothesis=good_enough
    )
    if result.stop_reason is StopReason.INTERRUPTED:
        raise KeyboardInterrupt
    if result.stop_reason is not StopReason.REQUESTED:
        raise LimitError(f"the baseline stays below {BASELINE_ACCURACY}%; give the task a budget")
    return result.cost.resets
