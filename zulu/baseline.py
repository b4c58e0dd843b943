"""Running querist's learners under Zulu's rules, and the budget that the L* baseline needs."""

import math
from collections.abc import Callable
from typing import Any

from querist.automata.errors import LimitError
from querist.automata.machines import DFA
from querist.learners.budgeted.testing import TypicalWords
from querist.learners.driver import Driver
from querist.learners.registry import make_learner
from querist.learners.result import Result
from querist.queries.budget import Budget, Meter, StopReason
from querist.queries.gateway.opening import open_gateway

BASELINE, BASELINE_ACCURACY = "lstar", 70


def run_learner(
    name: str, function: object, alphabet: str, budget: int, **options: Any
) -> Result[Any]:
    """Exact learners are tested on words like the test words. Ctrl-C is raised again."""
    tester = None if name == "budgeted" else TypicalWords(max(1, budget))
    meter = Meter(Budget(max_queries=budget))
    with open_gateway(function, alphabet, meter, step_timeout=math.inf) as gateway:
        result = Driver(make_learner(name), gateway, tester, **options).run()
    if result.stop_reason is StopReason.INTERRUPTED:
        raise KeyboardInterrupt
    return result


def baseline_budget(target: DFA, score: Callable[[DFA], float], limit: int) -> int:
    """The queries after which the baseline first has a hypothesis that scores 70%."""
    result = run_learner(
        BASELINE,
        target.accepts,
        "".join(target.alphabet),
        limit,
        on_hypothesis=lambda hypothesis: score(hypothesis) >= BASELINE_ACCURACY,
    )
    if result.stop_reason is not StopReason.REQUESTED:
        raise LimitError(f"the baseline stays below {BASELINE_ACCURACY}%; give the task a budget")
    return result.cost.resets
