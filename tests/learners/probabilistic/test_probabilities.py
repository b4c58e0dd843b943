import random
from fractions import Fraction

import numpy
import pytest
from brute import words_up_to
from pytest import approx  # noqa: PT013

import querist
from querist import ExactEquivalence
from querist.automata.probabilistic import END, PFA, WeightedAutomaton, random_pfa
from querist.learners.probabilistic import NextSymbolLearner, PDFALearner, WeightedLearner


def worst_error(model, target):
    return max(abs(model.weight(w) / target.weight(w) - 1) for w in target.sample(200, seed=99))


@pytest.mark.parametrize(
    ("learner", "branching", "density", "exact"),
    [
        ("pdfa", 1, 1, False),
        ("pdfa", 1, 0.2, False),
        ("next-symbol", 1, 0.5, False),
        ("weighted", 3, 1, False),
        ("weighted", 2, 0.2, True),
        ("weighted", 300, 1, True),
    ],
)
def test_fifty_states_to_one_part_in_a_million(learner, branching, density, exact):
    target = random_pfa(50, "ab", branching=branching, density=density, seed=1)
    teacher = ExactEquivalence(target) if exact else None
    result = querist.learn(target, learner=learner, equivalence=teacher)
    assert result.converged
    assert len(result.model) <= 50
    assert isinstance(result.model, PFA) == (not result.model.is_signed)
    assert worst_error(result.model, target) < 1e-6


def test_rounding_on_very_rare_words_is_no_counterexample():
    target = random_pfa(50, "abc", branching=3, density=0.3, seed=100)
    result = querist.learn(target, learner="weighted", effort=0.3)
    assert result.converged
    assert worst_error(result.model, target) < 1e-6


def test_an_unstable_hypothesis_does_not_pass_for_rounding():
    target = random_pfa(50, "a", seed=1)
    model = querist.learn(target, learner="weighted", equivalence=ExactEquivalence(target)).model
    assert worst_error(model, target) < 1e-6


@pytest.mark.parametrize("learner", ["pdfa", "next-symbol", "weighted"])
def test_small_random_targets(learner):
    for seed in range(24):
        branching = 1 + seed % 2 * (learner == "weighted")
        target = random_pfa(
            1 + seed // 3, "ab", branching=branching, density=seed % 3 / 2, seed=seed
        )
        result = querist.learn(target, learner=learner, equivalence=ExactEquivalence(target))
        assert result.converged
        assert len(result.model) <= len(target)
        for word in words_up_to("ab", 4):
            assert result.model.weight(word) == approx(target.weight(word), rel=1e-8, abs=1e-14)


@pytest.mark.parametrize("learner", ["pdfa", "next-symbol"])
def test_states_that_only_their_future_tells_apart(learner):
    final = [0.2] * 6 + [0.6]
    edges = [(s, a, (1 - final[s]) / 2, (s + (a == "a")) % 7) for s in range(7) for a in "ab"]
    target = PFA("ab", edges, final)
    for teacher in (ExactEquivalence(target), None):
        model = querist.learn(target, learner=learner, equivalence=teacher, effort=0.2).model
        assert len(model) == 7
        assert model.equivalent(target)


@pytest.mark.parametrize("learner", [PDFALearner, NextSymbolLearner, WeightedLearner])
def test_a_tolerance_absorbs_single_precision(learner):
    target = random_pfa(8, "ab", mean_length=4, seed=2)
    exact = learner().teacher(target)

    def rounded(word):
        mantissas, exponents = numpy.frexp(exact(word))
        return numpy.ldexp(mantissas.astype("float32").astype(float), exponents)

    result = querist.learn(rounded, "ab", learner(tolerance=1e-3), effort=0.2)
    assert result.converged
    assert len(result.model) == 8
    assert worst_error(result.model, target) < 1e-3


def test_a_language_model_is_never_asked_the_impossible():
    def predict(prefix):
        assert "qq" not in prefix
        assert "qa" not in prefix
        if prefix.endswith("q"):
            return {"u": 1}
        return {"q": Fraction(1, 4), "a": numpy.float32(0.25), "u": 0.25, END: 0.25}

    result = querist.learn(predict, "aqu", "next-symbol", effort=0.2)
    assert result.converged
    assert len(result.model) == 2
    assert result.model.probability("aqu") == 1 / 64


def test_fading_memory_becomes_few_states_within_the_tolerance():
    def predict(prefix):
        chance = 0.5
        for symbol in prefix:
            chance = 0.6 * chance + 0.4 * (0.8 if symbol == "a" else 0.2)
        return [chance, 1 - chance]

    result = querist.learn(predict, "ab", NextSymbolLearner(absolute=0.05), effort=0.3)
    assert result.converged
    rng = random.Random(0)
    words = [rng.choices("ab", k=20) for _ in range(200)]
    gaps = [abs(result.model.next_probabilities(w)[0] - predict(w)[0]) for w in words]
    assert sorted(gaps)[-5] < 0.05


def test_weights_that_are_no_distribution_are_not_called_a_pfa():
    result = querist.learn(lambda w: w.count("a") - w.count("b"), "ab", "weighted", effort=0.2)
    assert result.converged
    assert type(result.model) is WeightedAutomaton
    assert len(result.model) == 2
    assert result.model.weight("a" * 40 + "b") == approx(39)
    doubled = querist.learn(lambda word: 0.5 ** len(word), "a", "pdfa")
    assert type(doubled.model) is WeightedAutomaton
    assert "add up to 2" in str(doubled.evidence)


@pytest.mark.parametrize(
    ("learner", "answer", "message"),
    [
        ("pdfa", -2.3, "logarithm"),
        ("weighted", float("nan"), "finite"),
        ("weighted", "0.5", "is a number"),
        ("next-symbol", {"a": 0.5}, "add up to 0.5"),
        ("next-symbol", {"a": 0.5, "<eos>": 0.5}, "'<eos>', which is not in the alphabet"),
        ("next-symbol", [0.25] * 4, "2 probabilities"),
    ],
)
def test_a_bad_answer_is_named(learner, answer, message):
    with pytest.raises(querist.UsageError, match=message):
        querist.learn(lambda word: answer, "ab", learner)


@pytest.mark.parametrize("learner", ["pdfa", "weighted"])
def test_a_model_that_misses_words_has_not_converged(learner):
    chances = {"a": 0.5, "abbababbabbbaabababbbbab": 0.5}
    result = querist.learn(lambda w: chances.get(w, 0), "ab", learner, effort=0.005)
    assert not result.converged
    assert "add up to 0.5" in result.message
    assert querist.learn(lambda w: chances.get(w, 0), "ab", learner, examples=chances).converged


def test_a_sum_that_diverges_is_not_given_as_a_number():
    result = querist.learn(lambda w: int("0" + w, 2), "01", "weighted", effort=0.1)
    assert result.converged
    assert "no finite sum" in str(result.evidence)


def test_rounded_answers_end_the_run_early_and_name_the_tolerance():
    hidden = random_pfa(5, "ab")
    result = querist.learn(lambda w: float(numpy.float32(hidden.probability(w))), "ab", "pdfa")
    assert result.stop_reason == "growing"
    assert "tolerance" in result.message
    assert result.cost.resets < 1000
