"""The budgeted learner, through `learn`."""

import itertools
import random
from statistics import fmean

import pytest
from recording import RecordingFunction, RecordingSystem

import querist
from querist import ExactEquivalence, RandomWp
from querist.automata.regex import regex_dfa
from querist.learners.budgeted import Budgeted, constants
from querist.zulu import Setting, Task


def learn(system, alphabet, **options):
    return querist.learn(system, alphabet, "budgeted", **options)


def accuracy(task, name):
    model = querist.learn(task.target.accepts, task.alphabet, name, max_queries=task.budget).model
    return task.score(list(map(model.accepts, task.tests)))


@pytest.mark.parametrize(("share", "least"), [(0.7, 85), (1.3, 99)])
def test_near_the_information_bound_it_beats_an_exact_learner(share, least):
    budget = round(share * Setting("", 3, 30).information_bound)
    tasks = [Setting("", 3, 30, budget).task(seed) for seed in range(3)]
    ours, theirs = (fmean(accuracy(task, name) for task in tasks) for name in ("budgeted", "kv"))
    assert ours >= least
    assert ours > theirs


def test_it_learns_a_pattern_from_few_queries():
    task = Task.of(regex_dfa("s?(d+p?d*|pd+)(es?d+)?", "dpse"), 150)
    assert accuracy(task, "budgeted") >= 99


@pytest.mark.parametrize("oracle", ["exact", "random Wp", "default"])
@pytest.mark.parametrize("outputs", [[False, True], [0, None, "0"], range(40)])
def test_with_queries_to_spare_it_is_exact_and_stops(oracle, outputs):
    target = querist.random_moore(24, "abc", outputs, seed=1)
    system = RecordingFunction(target)
    equivalence = {"exact": ExactEquivalence(target), "random Wp": RandomWp(), "default": None}
    result = learn(system, "abc", equivalence=equivalence[oracle], max_queries=10**6)
    assert result.converged
    assert result.model.equivalent(target)
    assert len(set(system.words)) == len(system.words) == result.cost.resets < 50_000


def test_float_under_a_safety_cap():
    def parses(text):
        try:
            float(text)
        except ValueError:
            return False
        return True

    result = learn(parses, "1.e-_ inf", max_queries=10**6)
    assert result.converged
    assert len(result.model) == 14
    assert result.cost.resets < 200_000
    for word in map("".join, itertools.product("1.e-_ inf", repeat=4)):
        assert result.model.accepts(word) == parses(word)


def test_every_budget_gives_a_complete_model_and_is_never_exceeded():
    target = querist.random_moore(5, "ab", "xyz", seed=1)
    for budget in itertools.count():
        system = RecordingFunction(target)
        result = learn(system, "ab", equivalence=ExactEquivalence(target), max_queries=budget)
        assert len(system.words) <= budget
        assert result.model.is_complete
        if result.converged:
            break
        assert result.stop_reason == "max_queries"
    assert result.model.equivalent(target)


@pytest.mark.parametrize("budget", [7, 8, 12, 60, 200])
def test_examples_are_honoured_whatever_the_budget(budget):
    target, rng = querist.random_dfa(60, "abc", seed=2), random.Random(budget)
    examples = ["".join(rng.choices("abc", k=length)) for length in (1, 2, 9, 9, 14, 20)]
    result = learn(target.accepts, "abc", examples=examples, max_queries=budget)
    assert list(map(result.model.accepts, examples)) == list(map(target.accepts, examples))


@pytest.mark.parametrize("limit", [1, 2, 7])
def test_max_states_holds_even_against_examples(limit):
    target = querist.random_dfa(12, "abc", seed=2)
    examples = list(itertools.product("ab", repeat=3))
    result = learn(target.accepts, "abc", examples=examples, max_states=limit, max_queries=500)
    assert result.stop_reason == "max_states"
    assert len(result.model) <= limit


def test_looking_at_the_model_changes_no_query():
    target, learner = querist.random_dfa(12, "abc", seed=3), Budgeted()
    plain, watched = RecordingFunction(target), RecordingFunction(target)

    def look_and_answer(word):
        if len(watched.words) % 10 == 9:
            assert learner.hypothesis().is_complete
        return watched(word)

    learn(plain, "abc", max_queries=120)
    assert querist.learn(look_and_answer, "abc", learner, max_queries=120).error is None
    assert watched.words == plain.words


def test_an_interruption_keeps_most_of_the_model():
    target, calls = querist.random_dfa(40, "abc", seed=4), itertools.count()

    def answer(word):
        if next(calls) == 400:
            raise KeyboardInterrupt
        return target.accepts(word)

    result = learn(answer, "abc", max_queries=10_000)
    assert result.stop_reason == "interrupted"
    assert len(result.model) > 20


def test_a_second_budget_builds_on_the_first():
    task = Setting("", 3, 30, 280).task(5)
    system = RecordingFunction(task.target)
    first = learn(system, "abc", max_queries=task.budget)
    second = learn(system, "abc", max_queries=task.budget, resume=first)
    assert len(system.words) - len(set(system.words)) == second.cost.by_kind["spot-check"]
    assert task.score(list(map(second.model.accepts, task.tests))) > 97


def test_a_model_that_outgrows_the_table_is_finished_by_ttt(monkeypatch):
    monkeypatch.setattr(constants, "MAX_PAIRS", 200)
    target = querist.random_dfa(20, "abc", seed=6)
    options = {"equivalence": ExactEquivalence(target)}
    assert learn(target.accepts, "abc", **options).model.equivalent(target)
    sizes = [len(learn(target.accepts, "abc", max_queries=n, **options).model) for n in (70, 90)]
    assert min(sizes) >= 7


def test_a_system_that_answers_every_step_is_learned_too():
    target = querist.random_mealy(6, "ab", "xy", seed=7)
    assert learn(RecordingSystem(target), "ab", max_queries=10**6).model.equivalent(target)


def test_an_example_that_was_answered_before_a_resume_is_honoured():
    target, word = querist.random_dfa(60, "abc", seed=3), "abcabcabbcca"
    for example in (word, word + "a", word + "b", word + "c"):
        first = querist.learn(target.accepts, "abc", examples=[example], max_queries=30)
        second = querist.learn(
            target.accepts, "abc", examples=[example], max_queries=60, resume=first
        )
        assert second.model.accepts(example) == target.accepts(example)
