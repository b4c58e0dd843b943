import random

import pytest
from brute import levenshtein, words_up_to

import querist
from querist import ExactEquivalence
from querist.automata.balls import Ball
from querist.automata.regex import regex_dfa
from querist.learners.corrections import CorrectionLStar
from querist.learners.discrimination import TTT
from querist.learners.table import LStar
from querist.queries.oracles import Teacher


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("inner", [lambda: None, LStar, TTT])
def test_suffix_corrections_learn_random_targets(inner, ordered):
    for seed in range(20):
        target = querist.random_dfa(1 + seed, "abc", accepting=0.25, seed=seed)
        learner = CorrectionLStar(inner(), ordered=ordered)
        result = querist.learn(target, learner=learner, equivalence=ExactEquivalence(target))
        assert result.converged
        assert result.model.equivalent(target)


def test_corrections_save_queries_and_open_a_lock():
    target = regex_dfa("abcabbaccb(ca)*", "abc")
    plain, corrected = (
        querist.learn(target, learner=name, equivalence=ExactEquivalence(target)).cost.resets
        for name in ("rivest-schapire", "corrections")
    )
    assert corrected < plain / 2
    result = querist.learn(target, learner="corrections")
    assert result.model.equivalent(target)


def test_any_shortest_suffix_will_do():
    target, suffixes = querist.random_dfa(9, "ab", accepting=0.15, seed=4), words_up_to("ab", 8)

    def correct(word):
        if Teacher(target).completion(word) is None:
            return None
        length = len(Teacher(target).completion(word)) - len(word)
        options = [s for s in suffixes if len(s) == length and target.accepts((*word, *s))]
        return word + "".join(random.Random(word).choice(options))

    result = querist.learn(correct, "ab", "corrections", effort=0.1)
    assert result.converged
    assert result.model.equivalent(target)


def test_a_bare_suffix_is_refused():
    with pytest.raises(querist.UsageError, match="must start with it"):
        querist.learn(lambda word: "b", "ab", "corrections")


@pytest.mark.parametrize("pick", [0, -1, "any"])
def test_balls_whichever_nearest_word_is_picked(pick):
    rng = random.Random(0)
    for centre in words_up_to("ab", 3):
        for radius in range(3):
            near = words_up_to("ab", len(centre) + radius)
            members = [word for word in near if levenshtein(word, centre) <= radius]

            def correct(word, members=members):
                distances = [levenshtein(word, member) for member in members]
                nearest = [m for m, d in zip(members, distances) if d == min(distances)]
                return rng.choice(nearest) if pick == "any" else nearest[pick]

            ball = querist.learn(correct, "ab", "ball", effort=0.02).model
            assert (ball.centre, ball.radius) == (centre, radius)


@pytest.mark.parametrize(("alphabet", "length", "radius"), [("ab", 120, 60), ("abcdef", 5, 40)])
def test_large_balls_take_linearly_many_queries(alphabet, length, radius):
    target = Ball(alphabet, random.Random(1).choices(alphabet, k=length), radius)
    result = querist.learn(target, learner="ball", equivalence=ExactEquivalence(target))
    assert (result.model.centre, result.model.radius) == (target.centre, radius)
    assert result.cost.resets <= 2 * (length + radius) + 10


@pytest.mark.parametrize(("length", "radius"), [(0, 0), (5, 2), (2, 2), (1, 4)])
def test_balls_over_one_symbol(length, radius):
    target = Ball("a", "a" * length, radius)
    result = querist.learn(target.to_dfa(), learner="ball")
    assert result.converged
    assert result.model.equivalent(target)


def test_what_is_no_ball_is_reported():
    finite = querist.learn(regex_dfa("ab|bbbb|aaa", "ab"), learner="ball")
    assert not finite.converged
    assert "not a ball" in finite.message
    assert querist.learn(lambda word: True, "ab", "ball").stop_reason == "growing"


def test_a_ball_is_checked_exactly_against_a_dfa():
    target = querist.Ball("ab", "abba", 1).to_dfa()
    result = querist.learn(target, learner="ball", equivalence=ExactEquivalence(target))
    assert result.evidence.exact
    assert result.model.to_dfa().equivalent(target)
