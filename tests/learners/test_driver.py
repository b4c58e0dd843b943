"""How a run ends, and what it then says."""

import math

import pytest
from recording import RecordingSystem

import querist
from querist import ExactEquivalence, UsageError

TARGET = querist.random_mealy(8, "ab", "xy", seed=1)


def test_on_hypothesis_stops_with_that_hypothesis():
    seen = []
    result = querist.learn(TARGET, on_hypothesis=lambda model: seen.append(model) or len(seen) == 2)
    assert result.stop_reason == "requested"
    assert result.model.equivalent(seen[-1])
    assert [states for states, _, _ in result.rounds] == list(map(len, seen))


def test_endless_effort_ends_at_the_time_limit():
    result = querist.learn(TARGET, effort=math.inf, max_seconds=0.1)
    assert (result.stop_reason, result.converged) == ("max_seconds", False)


def test_the_evidence_counts_only_the_tests_of_the_last_hypothesis():
    result = querist.learn(TARGET, learner="ttt")
    assert 0 < result.evidence.resets == result.cost.resets - result.rounds[-1].resets


def test_examples_are_honoured_and_their_absence_is_noted():
    secret = "abbabaabbbabbbaaab"
    blind = querist.learn(secret.__eq__, "ab", "ttt", effort=0.1)
    assert len(blind.model) == 1
    assert "No accepted word was seen" in str(blind.evidence)
    assert querist.learn(secret.__eq__, "ab", examples=[secret], effort=0.1).model.accepts(secret)


def test_a_teacher_for_another_system_is_an_error():
    teacher = ExactEquivalence(querist.random_mealy(8, "ab", "xy", seed=2))
    with pytest.raises(UsageError, match="do they describe one system"):
        querist.learn(TARGET, equivalence=teacher)


def test_an_error_in_a_callback_passes_through_after_clean_up():
    system, closed = RecordingSystem(TARGET), []
    system.close = lambda: closed.append(True)
    with pytest.raises(ZeroDivisionError):
        querist.learn(system, "ab", on_hypothesis=lambda model: 1 / 0)
    assert closed == [True]
