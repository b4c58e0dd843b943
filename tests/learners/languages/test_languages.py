import pytest

import querist
from querist.automata.probabilistic import PFA
from querist.automata.regex import regex_dfa
from querist.learners.languages import InclusionLearner, SpecificSamplingLearner
from querist.queries.oracles import OracleEquivalence, Teacher


@pytest.mark.parametrize(
    ("learner", "kinds"),
    [(InclusionLearner, {"subset", "superset"}), (SpecificSamplingLearner, {"specific sampling"})],
)
def test_random_targets_need_no_membership_query(learner, kinds):
    for states in (1, 3, 6):
        target = querist.random_dfa(states, "ab", seed=states)
        result = querist.learn(target, learner=learner(), effort=0.2)
        assert result.converged
        assert result.model.equivalent(target)
        assert set(result.cost.by_kind) == {*kinds, "equivalence"}
        assert result.evidence.exact == (learner is InclusionLearner)


def test_an_oracle_of_ones_own_is_counted_and_budgeted():
    class Counting:
        teacher, asked = Teacher(regex_dfa("(ab)*b", "ab")), 0

        def excess(self, language):
            self.asked += 1
            return self.teacher.excess(language)

        def missing(self, language):
            self.asked += 1
            return self.teacher.missing(language)

    for budget in range(40):
        oracle = Counting()
        learner = InclusionLearner(oracle)
        result = querist.learn(learner.system("ab"), "ab", learner, max_queries=budget)
        assert oracle.asked == result.cost.resets <= budget
        assert result.model.is_complete
    assert result.converged


def test_words_that_cannot_be_drawn_are_no_obstacle():
    learner = SpecificSamplingLearner(
        Teacher(regex_dfa("(..)*", "ab"), PFA("ab", [(0, "a", 0.5, 0)], [0.5]))
    )
    result = querist.learn(learner.system("ab"), "ab", learner, effort=0.1)
    assert result.converged
    assert (result.model & regex_dfa("a*", "ab")).equivalent(regex_dfa("(aa)*", "ab"))


def test_an_earlier_teacher_is_not_kept_for_a_black_box():
    learner = InclusionLearner()
    querist.learn(regex_dfa("a*", "ab"), learner=learner)
    with pytest.raises(querist.UsageError, match="need a known DFA"):
        querist.learn(lambda word: True, "ab", learner)


def test_strong_equivalence_serves_any_learner():
    target = querist.random_dfa(8, "ab")
    result = querist.learn(target, learner="ttt", equivalence=OracleEquivalence(Teacher(target)))
    assert result.evidence.exact
    assert result.model.equivalent(target)
    assert result.cost.by_kind["strong equivalence"] == result.cost.by_kind["equivalence"] > 1
