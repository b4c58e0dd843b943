"""The learners from samples within `learn`, where they draw their own words."""

import html

import pytest
from recording import RecordingFunction, RecordingSystem

import querist
from querist import ExactEquivalence, UsageError
from querist.automata.probabilistic import kl_divergence, random_pfa, uniform_pfa
from querist.automata.transducers import random_transducer
from querist.learners.merging import EDSM, OSTIA, RPNI, Alergia
from querist.queries.oracles import Teacher


@pytest.mark.parametrize(
    ("learner", "kinds"),
    [
        ("rpni", {"sampling"}),
        ("edsm", {"sampling"}),
        ("rpni-informed", {"informed presentation"}),
        ("rpni-text", {"text presentation"}),
        (RPNI(queries="balanced"), {"positive sampling", "negative sampling"}),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_each_kind_of_query_identifies_a_dfa(learner, kinds, seed):
    target = querist.random_dfa(3 + 2 * seed, "ab", seed=seed)
    result = querist.learn(target, learner=learner, equivalence=ExactEquivalence(target))
    assert result.converged
    assert result.model.equivalent(target)
    assert set(result.cost.by_kind) - {"membership", "equivalence"} == kinds


@pytest.mark.parametrize("learner", ["rpni", "edsm", "rpni-informed", "rpni-text"])
@pytest.mark.parametrize(
    ("target", "box"),
    [
        (querist.random_dfa(9, "abc", seed=1), RecordingFunction),
        (querist.random_moore(9, "abc", [0, None, "0"], seed=1), RecordingFunction),
        (querist.random_mealy(9, "abc", [1, True], seed=1), RecordingSystem),
    ],
)
def test_a_black_box_is_learned_and_honestly_counted(learner, target, box):
    system = box(target)
    result = querist.learn(system, "abc", learner, effort=0.3)
    assert result.converged
    assert result.model.equivalent(target)
    assert result.cost.resets == len(system.words)


def test_an_oracle_of_ones_own_is_asked():
    target, drawn = querist.random_dfa(6, "ab", seed=2), []
    teacher = Teacher(target, uniform_pfa("ab", 6))

    class Log:
        def example(self, rng):
            drawn.append(teacher.example(rng))
            return drawn[-1]

    result = querist.learn(target.accepts, "ab", EDSM(Log()))
    assert result.model.equivalent(target)
    assert result.cost.by_kind["sampling"] == len(drawn) > 0


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("exact", [False, True])
def test_ostia_learns_random_transducers(seed, exact):
    target = random_transducer(4, "ab", "xy", final=0.8, seed=seed)
    system, teacher = (target, ExactEquivalence(target)) if exact else (target.translate, None)
    result = querist.learn(system, "ab", "ostia", equivalence=teacher)
    assert result.converged
    assert result.model.equivalent(target)


def test_ostia_learns_a_real_function():
    result = querist.learn(html.escape, "a<&'", OSTIA(queries="informed"))
    assert result.model.translate("'a<&") == html.escape("'a<&")


def test_alergia_draws_until_more_words_stop_helping():
    target = random_pfa(25, "abcd", mean_length=6, seed=3)
    result = querist.learn(target, learner="alergia")
    assert result.converged
    assert len(result.rounds) > 1
    assert set(result.cost.by_kind) == {"positive sampling", "equivalence"}
    assert kl_divergence(target, result.model) < 0.1


def test_alergia_does_not_claim_to_equal_an_exact_teacher():
    target = random_pfa(3, "ab", seed=1)
    result = querist.learn(
        target, learner=Alergia(max_words=4000), equivalence=ExactEquivalence(target)
    )
    assert result.stop_reason == "inconclusive"
    assert kl_divergence(target, result.model) < 0.02


def test_alergia_learns_a_function_that_draws_words():
    result = querist.learn(lambda rng: rng.choice(["ab", "ab", "ab", "b"]), "ab", "alergia")
    assert result.converged
    assert result.model.probability("ab") == pytest.approx(0.75, abs=0.03)


def test_alergia_says_what_it_needs():
    with pytest.raises(UsageError, match="and draws a word"):
        querist.learn(len, "ab", "alergia")


TARGETS = {
    "rpni": querist.random_dfa(6, "ab", seed=1),
    "edsm": querist.random_mealy(6, "ab", "xy", seed=1),
    "ostia": random_transducer(4, "ab", "xy", seed=1),
    "alergia": random_pfa(4, "ab", seed=1),
}


@pytest.mark.parametrize("learner", TARGETS)
@pytest.mark.parametrize(
    "budget",
    [*({"max_queries": n} for n in (0, 1, 2, 30, 250)), {"max_states": 2}, {"max_seconds": 0}],
)
def test_every_budget_gives_a_usable_model(learner, budget):
    result = querist.learn(TARGETS[learner], learner=learner, **budget)
    assert result.stop_reason in budget
    assert result.cost.resets <= budget.get("max_queries", result.cost.resets)
    assert len(result.model) <= budget.get("max_states", len(result.model))
    assert type(result.model) is type(TARGETS[learner])
    result.model.answer("abba")


def test_words_paid_for_before_the_budget_ends_are_used():
    target = querist.random_dfa(3, "ab", seed=1)
    assert querist.learn(target, learner="rpni", max_queries=150).model.equivalent(target)
