import itertools

import pytest

import querist
from querist import DFA, LimitError, Teacher, UsageError
from querist.learners.limits import (
    FingerprintAdversary,
    LockAdversary,
    eliminate,
    halve,
    locks,
    majority,
    matching_halves,
)
from querist.queries.oracles import ProperEquivalence


def words_of(length):
    return list(itertools.product("01", repeat=length))


def test_the_class_is_as_defined():
    for dfa, (i, j) in zip(matching_halves(2), itertools.product(range(2), repeat=2), strict=True):
        for w in words_of(8):
            assert dfa.accepts(w) == (w[i] == w[2 + i] and w[4 + j] == w[6 + j])
        assert not any(map(dfa.accepts, words_of(7) + words_of(9)))


@pytest.mark.parametrize(("width", "blocks"), [(2, 2), (3, 1), (4, 1)])
def test_the_counterexample_rules_out_the_fewest_languages(width, blocks):
    words, candidates = words_of(2 * width * blocks), matching_halves(width, blocks)
    length = querist.regex_dfa(f".{{{2 * width * blocks}}}", "01")
    everywhere, anywhere = candidates[0], candidates[0]
    for other in candidates:
        everywhere, anywhere = (everywhere & other).minimize(), (anywhere | other).minimize()
    hypotheses = [majority(candidates), candidates[1], anywhere, everywhere, length]
    hypotheses += [everywhere | (querist.random_dfa(4, "01", seed=s) & anywhere) for s in range(3)]
    for first in range(len(hypotheses)):
        adversary = FingerprintAdversary(width, blocks)
        for hypothesis in (hypotheses[first], hypotheses[first - 1]):
            if len(before := adversary.remaining) == 1:
                break
            fewest = min(sum(c.accepts(w) == hypothesis.accepts(w) for c in before) for w in words)
            word = adversary.counterexample(hypothesis)
            assert adversary.ruled_out[-1] == fewest == len(before) - len(adversary.remaining)
            assert all(c.accepts(word) != hypothesis.accepts(word) for c in adversary.remaining)


def test_small_dfas_gain_little_although_they_open_a_lock():
    nothing = DFA("01", [[0, 0]], [])
    lock = LockAdversary(5)
    assert [lock.counterexample(nothing)] == lock.remaining
    adversary = FingerprintAdversary(3)
    for hypothesis in [nothing, *(querist.random_dfa(20, "01", seed=s) for s in range(10))]:
        word = adversary.counterexample(hypothesis)
        assert all(c.accepts(word) != hypothesis.accepts(word) for c in adversary.remaining)
    assert adversary.ruled_out == [0] * 11


@pytest.mark.parametrize(
    ("make_class", "make_adversary", "size"),
    [(locks, LockAdversary, 4), (matching_halves, FingerprintAdversary, 3)],
)
def test_proper_queries_take_all_but_one_and_halving_few(make_class, make_adversary, size):
    candidates, strict, lenient = make_class(size), make_adversary(size), make_adversary(size)
    found = eliminate(candidates, ProperEquivalence(strict, candidates))
    assert strict.queries == len(candidates) - 1
    assert strict.counterexample(found) is None
    assert lenient.counterexample(halve(candidates, lenient)) is None
    assert 2**lenient.queries <= len(candidates)
    with pytest.raises(UsageError, match="not proper"):
        halve(candidates, ProperEquivalence(make_adversary(size), candidates))


def test_elimination_finds_every_target():
    candidates = matching_halves(2, 3)
    assert all(eliminate(candidates, Teacher(dfa)).equivalent(dfa) for dfa in candidates)


def test_a_class_holds_languages_and_not_tables():
    target, other = querist.regex_dfa("01", "01"), querist.regex_dfa("011", "01")
    for hypotheses in (locks(2), 4):
        oracle = ProperEquivalence(Teacher(target), hypotheses)
        assert oracle.counterexample((target & target).with_alphabet("10")) is None
        assert oracle.counterexample(locks(2)[0]) == ("0", "0")
        with pytest.raises(UsageError, match="not proper"):
            oracle.counterexample(other)


def test_bad_arguments_are_refused():
    for bad in (0, [], None, True):
        with pytest.raises(UsageError, match="a class is"):
            ProperEquivalence(LockAdversary(2), bad)
    with pytest.raises(UsageError):
        matching_halves(0)
    with pytest.raises(LimitError):
        FingerprintAdversary(2, 10**12)
    with pytest.raises(querist.ModelError, match="alphabets differ"):
        FingerprintAdversary(2).counterexample(querist.random_dfa(2, "ab"))
