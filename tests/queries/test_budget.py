import math

import pytest

from querist import UsageError
from querist.queries.budget import Budget, Meter, Stop


def test_the_first_query_past_the_budget_is_refused_and_not_counted():
    meter = Meter(Budget(max_queries=2))
    meter.charge(3)
    meter.charge(4, "repeat")
    meter.note("equivalence")
    with pytest.raises(Stop, match="2 queries") as caught:
        meter.charge(5)
    cost = meter.cost()
    assert caught.value.reason == "max_queries"
    assert (cost.resets, cost.symbols, cost.total, meter.queries_left) == (2, 7, 9, 0)
    assert cost.by_kind == {"membership": 1, "repeat": 1, "equivalence": 1}


def test_limits_on_time_and_states():
    meter = Meter(Budget(max_states=3, max_seconds=0))
    meter.admit_states(3)
    with pytest.raises(Stop, match="more than 3 states"):
        meter.admit_states(4)
    with pytest.raises(Stop, match="0 seconds"):
        meter.charge()
    assert (meter.states, meter.resets) == (3, 0)


@pytest.mark.parametrize("name", ["max_queries", "max_states", "max_seconds"])
@pytest.mark.parametrize("value", [-1, "5", math.nan])
def test_a_bad_limit_is_named(name, value):
    with pytest.raises(UsageError, match=name):
        Budget(**{name: value})
