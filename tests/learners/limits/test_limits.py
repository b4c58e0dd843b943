import itertools
import math
import random

import pytest
from brute import words_up_to

import querist
from querist.learners.limits import Elimination, Halving, LockAdversary, halve, locks, majority
from querist.learners.limits.elimination import QUERIES
from querist.queries.oracles import Metered, Teacher, finite_dfa

WORDS = words_up_to("ab", 2)[:5]
SUBSETS = [finite_dfa(words, "ab") for n in range(6) for words in itertools.combinations(WORDS, n)]
SMALL = [querist.random_dfa(2 + seed % 2, "ab", seed=seed) for seed in range(8)]


@pytest.mark.parametrize("queries", [QUERIES, *([kind] for kind in QUERIES)])
def test_the_adversary_forces_all_but_one_query(queries):
    adversary = LockAdversary(5)
    result = querist.learn(adversary, learner=Elimination(locks(5), adversary, queries), effort=0.1)
    assert result.converged
    assert result.model.equivalent(finite_dfa(adversary.remaining, "01"))
    assert adversary.queries == 31 <= result.cost.resets


def test_the_adversary_never_lies_and_gives_up_one_lock_at_most():
    rng, words = random.Random(0), words_up_to("01", 3)
    for _ in range(10):
        adversary, transcript = LockAdversary(3), []
        for _ in range(60):
            before, method = len(adversary.remaining), rng.choice(["member", "excess", "weak"])
            language = finite_dfa(rng.sample(words, rng.randrange(3)), "01")
            question = rng.choice(words) if method == "member" else language
            method = method.replace("weak", "is_equivalent")
            transcript.append((method, question, getattr(adversary, method)(question)))
            assert len(adversary.remaining) >= max(1, before - 1)
        for key in adversary.remaining:
            honest = Teacher(finite_dfa([key], "01"))
            assert all(getattr(honest, m)(question) == answer for m, question, answer in transcript)


@pytest.mark.parametrize("candidates", [SUBSETS, SMALL, locks(4)])
def test_halving_stays_within_the_logarithm(candidates):
    vote = majority(candidates)
    for word in words_up_to(vote.alphabet, 5):
        assert vote.accepts(word) == (
            2 * sum(c.accepts(word) for c in candidates) > len(candidates)
        )
    for target in candidates:
        oracle = Metered(Teacher(target))
        assert halve(candidates, oracle).equivalent(target)
        assert oracle.meter.resets <= math.log2(len(candidates))


@pytest.mark.parametrize("learner", [Halving, Elimination])
@pytest.mark.parametrize("known", [False, True])
def test_every_candidate_is_found(learner, known):
    for candidates in (SUBSETS[::3], SMALL):
        for target in candidates:
            system = target if known else target.accepts
            result = querist.learn(system, "ba", learner(candidates), effort=0.02)
            assert result.stop_reason == "converged" or len(target.minimize()) == 1
            assert result.model.equivalent(target)


@pytest.mark.parametrize("learner", [Halving, Elimination])
def test_a_target_outside_the_class_is_reported(learner):
    result = querist.learn(querist.random_dfa(5, "ab"), learner=learner(SUBSETS))
    assert not result.converged
    assert "not in the class" in result.message


def test_too_many_locks_are_refused():
    with pytest.raises(querist.LimitError):
        LockAdversary(40)
