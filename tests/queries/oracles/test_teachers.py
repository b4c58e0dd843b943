import random
import re

import pytest
from brute import levenshtein, words_up_to

import querist
from querist.automata.probabilistic import PFA, EmptyLanguageError, random_pfa
from querist.automata.regex import regex_dfa
from querist.automata.transducers import random_transducer
from querist.queries.budget import Budget, Meter, Stop
from querist.queries.oracles import Metered, Prefix, Teacher, finite_dfa

WORDS = words_up_to("ab", 7)
TARGETS = [querist.random_dfa(4, "ab", accepting=0.3, seed=seed) for seed in range(6)]
TARGETS.append(finite_dfa(["ab", "bba"], "ab"))
every_target = pytest.mark.parametrize("target", TARGETS)


@every_target
def test_samples_carry_the_right_labels(target):
    oracle = Metered(Teacher(target))
    for _ in range(30):
        word, label = oracle.example()
        assert label == target.accepts(word)
        assert target.accepts(oracle.positive())
        assert not target.accepts(oracle.negative())


@pytest.mark.parametrize("language", ["ab.*", regex_dfa("ab.*", "ab"), Prefix("ab")])
def test_specific_samples_follow_the_conditional_distribution(language):
    pfa, rng = random_pfa(4, "ab", branching=2, mean_length=2), random.Random(0)
    teacher = Teacher(pfa)
    words = [teacher.example_from(language, rng).word for _ in range(3000)]
    assert all(re.fullmatch("ab.*", "".join(word)) for word in words)
    for word in ("ab", "aba", "abb"):
        expected = 3000 * pfa.probability(word) / pfa.prefix_probability("ab")
        assert abs(words.count(tuple(word)) - expected) < 5 * expected**0.5


def test_an_empty_language_is_a_clear_error():
    nothing = Metered(Teacher(finite_dfa([], "ab"), PFA("ab", [(0, "a", 0.5, 0)], [0.5])))
    for ask in (nothing.positive, lambda: nothing.text(0)):
        with pytest.raises(EmptyLanguageError, match="the language is empty"):
            ask()
    for language in ("b", Prefix("ab")):
        with pytest.raises(EmptyLanguageError, match="probability 0"):
            nothing.example_from(language)


@every_target
def test_presentations_list_words_in_order(target):
    teacher, members = Teacher(target), list(filter(target.accepts, WORDS))
    assert [teacher.text(index) for index in range(len(members))] == members
    assert [teacher.informed(i) for i in range(len(WORDS))] == [
        (word, target.accepts(word)) for word in WORDS
    ]
    assert target.accepts(teacher.text(200))
    assert len(teacher.informed(2**100).word) == 100


@every_target
def test_corrections_are_the_closest_there_are(target):
    teacher, members = Teacher(target), list(filter(target.accepts, WORDS))
    for word in words_up_to("ab", 3):
        assert teacher.completion(word) == next(
            (m for m in members if m[: len(word)] == word), None
        )
        nearest = teacher.nearest(word)
        assert target.accepts(nearest)
        assert levenshtein(word, nearest) == min(levenshtein(word, member) for member in members)


def test_comparisons_give_witnesses_and_every_kind_is_counted():
    oracle = Metered(Teacher(regex_dfa("a*b", "ab")))
    smaller, larger = regex_dfa("a?b", "ab"), regex_dfa("a*b|bbbb", "ab")
    assert (oracle.excess(smaller), oracle.missing(smaller)) == (None, tuple("aab"))
    assert (oracle.excess(larger), oracle.missing(larger)) == (tuple("bbbb"), None)
    assert not oracle.is_equivalent(smaller)
    assert oracle.counterexample(smaller) == tuple("aab")
    assert (oracle.completion(("a",)), oracle.nearest(())) == (("a", "b"), ("b",))
    cost = oracle.meter.cost()
    assert (cost.resets, cost.longest_answer) == (8, 4)
    assert cost.by_kind == {
        "subset": 2,
        "superset": 2,
        "weak equivalence": 1,
        "strong equivalence": 1,
        "suffix correction": 1,
        "edit correction": 1,
    }


def test_transducers_and_pfas_answer_for_themselves():
    transducer, pfa = random_transducer(3, "ab", "xy"), random_pfa(3, "ab")
    assert Metered(transducer).translate(("a",)) == transducer.translate("a")
    assert Metered(pfa).probability(("a",)) == pfa.probability("a")
    with pytest.raises(querist.UsageError, match="answers no subset queries"):
        Metered(pfa).excess(TARGETS[0])


def test_the_budget_stops_a_query_before_it_is_asked():
    class Broken:
        asked = 0

        def positive(self, rng):
            self.asked += 1
            raise OSError("gone")

    broken = Broken()
    oracle = Metered(broken, Meter(Budget(max_queries=1)))
    with pytest.raises(querist.SystemFault, match="OSError on a positive sampling query"):
        oracle.positive()
    with pytest.raises(Stop):
        oracle.positive()
    assert broken.asked == 1
