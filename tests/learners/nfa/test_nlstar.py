import itertools
import random

import pytest

import querist
from querist import DFA, ExactEquivalence, UsageError
from querist.automata.nfa import NFA
from querist.learners.nfa import NLStar
from querist.queries.oracles import OracleEquivalence, Teacher


def random_nfa(seed, size=6):
    rng, states = random.Random(seed), range(size)
    rows = [[rng.sample(states, rng.choice([0, 1, 1, 2])) for _ in "ab"] for _ in states]
    return NFA("ab", rows, rng.sample(states, 2), [0, 1])


def prime_residuals(dfa):
    """By the definition: the states whose language is not the union of those strictly inside."""
    accepting = list(filter(dfa.is_accepting, range(len(dfa))))
    residuals = [DFA("ab", dfa.transitions, accepting, state) for state in range(len(dfa))]
    primes = 0
    for residual in residuals:
        union = DFA("ab", [[0, 0]], [])
        for other in residuals:
            if other is not residual and other.is_subset(residual):
                union = (union | other).minimize()
        primes += not union.equivalent(residual)
    return primes


def test_the_model_has_a_state_for_each_prime_residual():
    smaller = 0
    for target in map(random_nfa, range(40)):
        dfa = target.to_dfa()
        result = querist.learn(target, equivalence=ExactEquivalence(dfa))
        assert result.model.to_dfa().equivalent(dfa)
        assert len(result.model) == max(1, prime_residuals(dfa))
        smaller += len(result.model) < len(dfa) - 1
    assert smaller > 10


def test_the_default_tester_finds_the_target():
    targets = [random_nfa(seed, 10) for seed in range(8)] + [querist.random_dfa(25, "abc", seed=3)]
    for target in targets:
        result = querist.learn(target, learner=NLStar())
        assert result.converged or len(target.to_dfa()) == 1
        assert result.model.equivalent(target)


@pytest.mark.parametrize("n", [1, 5, 16])
def test_the_model_is_exponentially_smaller_than_the_dfa(n):
    result = querist.learn(lambda word: word[-n:][:1] == "a" and len(word) >= n, "ab", NLStar())
    rows = [[[0, 1], [0]], *([[i + 1], [i + 1]] for i in range(1, n)), [[], []]]
    assert result.model.equivalent(NFA("ab", rows, [n]))
    assert len(result.model) == n + 1
    assert result.cost.resets < 6000


def test_an_exception_is_found_where_the_dfa_is_too_large_to_test():
    def system(word):
        return (len(word) >= 12 and word[-12] == "a") or word.startswith("bbabab")

    model = querist.learn(system, "ab", NLStar()).model
    rng = random.Random(0)
    words = ["".join(rng.choices("ab", k=rng.randrange(30))) for _ in range(3000)]
    assert list(map(model.accepts, words)) == list(map(system, words))


def test_every_budget_gives_an_nfa():
    target = random_nfa(3)
    oracle = OracleEquivalence(Teacher(target))
    for budget in itertools.count(0, 3):
        result = querist.learn(target, learner=NLStar(), equivalence=oracle, max_queries=budget)
        assert isinstance(result.model, NFA)
        assert result.cost.resets <= budget
        if result.converged:
            break
    assert budget > 10
    assert result.model.equivalent(target)


@pytest.mark.parametrize("alphabet", ["", "ab"])
@pytest.mark.parametrize("answer", [False, True])
def test_one_answer_to_everything(alphabet, answer):
    model = querist.learn(lambda word: answer, alphabet, NLStar()).model
    assert (len(model), model.accepts(alphabet)) == (1, answer)


def test_other_answers_and_endless_languages():
    with pytest.raises(UsageError, match="needs True or False"):
        querist.learn(len, "ab", NLStar())
    with pytest.raises(UsageError, match="list of inputs"):
        querist.learn(str.isdigit, querist.TEXT, NLStar())
    result = querist.learn(lambda w: w.count("a") == w.count("b"), "ab", NLStar(), max_states=12)
    assert result.stop_reason == "max_states"
