import itertools

import pytest

import querist
from querist import LimitError, Teacher, UsageError
from querist.learners.merging import InformedRPNI

TARGET = querist.regex_dfa("a*b", "ab")


def test_the_chosen_words_come_first_and_then_every_word():
    order = ["aab", "a", "b", "aab"]
    teacher = Teacher(TARGET, order=iter(order))
    every = ["".join(w) for n in range(4) for w in itertools.product("ab", repeat=n)]
    assert teacher.text(3) == ("b",)  # Asking out of turn changes nothing.
    for index, word in enumerate(order + every):
        assert teacher.informed(index) == (tuple(word), TARGET.accepts(word))
    for index, word in enumerate(filter(TARGET.accepts, order + every)):
        assert teacher.text(index) == tuple(word)


def test_an_order_need_not_end():
    teacher = Teacher(TARGET, order=("a" * (n // 2) + "ab"[n % 2] for n in itertools.count()))
    assert teacher.text(50) == tuple("a" * 50 + "b")
    assert teacher.informed(2) == (("a", "a"), False)
    with pytest.raises(LimitError, match="in a row outside the target"):
        Teacher(TARGET, order=itertools.repeat("")).text(0)


def test_a_learner_sees_the_order():
    late = "b" * 30
    oracle = Teacher(TARGET, order=[late])
    result = querist.learn(TARGET, learner=InformedRPNI(oracle), max_queries=1)
    tree = result.observations
    assert tree.label[tree.find(TARGET.alphabet.encode(late))]


def test_bad_orders_are_refused():
    for order in ("ab", 3, sorted):
        with pytest.raises(UsageError, match="order is a list"):
            Teacher(TARGET, order=order)
    teacher = Teacher(TARGET, order=["z", "b"])
    for _ in range(2):
        with pytest.raises(querist.QueristError, match="'z'"):
            teacher.informed(0)
    with pytest.raises(UsageError, match="numbered from 0"):
        Teacher(TARGET, order=["b"]).text(-1)
