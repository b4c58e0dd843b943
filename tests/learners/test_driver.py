"""How a run ends, and what it then says."""

import itertools
import math

import pytest
from recording import RecordingSystem

import querist
from querist import ExactEquivalence, UsageError
from querist.queries.gateway import open_gateway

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
    assert "if it accepts any word, give one in examples" in blind.message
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


def test_a_learner_that_makes_no_progress_is_an_error():
    def stubborn(queries):
        while True:
            yield querist.Mealy("ab", [[0, 0]], ["xx"])

    with pytest.raises(UsageError, match="stubborn makes no progress"):
        querist.learn(TARGET, learner=stubborn)


def test_a_generator_of_tests_in_the_users_symbols():
    def short_words(hypothesis, rng):
        yield from itertools.product("ab", repeat=9)

    result = querist.learn(TARGET, learner="ttt", equivalence=short_words)
    assert result.model.equivalent(TARGET)
    assert (result.learner, result.evidence.methods) == ("ttt", ("short words",))


def test_a_word_that_is_not_encoded_is_named():
    for system in (TARGET, TARGET.answer):
        with open_gateway(system, "ab") as gateway, pytest.raises(UsageError, match="encode"):
            gateway.ask("ab")


def test_auto_reads_the_kind_of_a_model():
    target = querist.random_transducer(4, "ab", "xy", seed=1)
    assert querist.learn(target, effort=0.1).learner == "vilar"
    assert querist.learn(TARGET, effort=0.1).learner == "walker"


def test_pac_testing_samples_a_pfa():
    oracle = querist.PACEquivalence(distribution=querist.random_pfa(3, "ab", seed=1))
    assert querist.learn(TARGET, equivalence=oracle).evidence.epsilon == 0.01
    with pytest.raises(UsageError, match="samples"):
        querist.PACEquivalence(1e-320)
