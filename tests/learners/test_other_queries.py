"""What the learners for queries other than membership all owe their users."""

import itertools

import pytest
from cli import querist_command

import querist
from querist import ExactEquivalence
from querist.automata.balls import Ball
from querist.automata.probabilistic import random_pfa
from querist.automata.transducers import random_transducer
from querist.learners.registry import make_learner

TARGETS = {
    "vilar": random_transducer(4, "ab", "xy", final=0.7, seed=1),
    "pdfa": random_pfa(4, "ab", density=0.7, seed=1),
    "next-symbol": random_pfa(4, "ab", density=0.7, seed=1),
    "weighted": random_pfa(4, "ab", branching=2, seed=1),
    "corrections": querist.random_dfa(6, "ab", accepting=0.3, seed=1),
    "ball": Ball("ab", "abba", 1),
}
every_learner = pytest.mark.parametrize("name", TARGETS)


def black_box(name, asked):
    answer = make_learner(name).teacher(TARGETS[name])

    def system(word):
        asked.append(word)
        result = answer(word)
        return list(result) if isinstance(result, tuple) else result

    return system


@every_learner
def test_every_budget_gives_a_usable_model(name, tmp_path):
    target = TARGETS[name]
    for budget in itertools.count():
        asked = []
        result = querist.learn(
            black_box(name, asked),
            "ab",
            name,
            equivalence=ExactEquivalence(target),
            max_queries=budget,
        )
        assert len(set(asked)) == len(asked) == result.cost.resets <= budget
        assert result.model.agrees("abba", result.model.answer("abba"))
        querist.save(result.model, tmp_path / "m.json")
        assert querist.load(tmp_path / "m.json").equivalent(result.model)
        if result.converged:
            break
        assert result.stop_reason == "max_queries"
    assert result.model.equivalent(target)
    assert result.cost.by_kind[make_learner(name).asks] == budget


@every_learner
def test_max_states_is_never_exceeded(name):
    for limit in (1, 2, 3):
        result = querist.learn(TARGETS[name], learner=name, max_states=limit)
        assert result.stop_reason == "max_states"
        assert len(result.model) <= limit


@every_learner
def test_a_journal_resumes_and_workers_change_nothing(name, tmp_path):
    def run(**options):
        asked = []
        result = querist.learn(black_box(name, asked), "ab", name, effort=0.1, **options)
        return result, asked

    whole, _ = run()
    assert whole.converged
    assert whole.model.equivalent(TARGETS[name])
    _, first = run(journal=tmp_path / "j.db", max_queries=whole.cost.resets // 2)
    resumed, second = run(journal=tmp_path / "j.db")
    assert resumed.model.equivalent(whole.model)
    assert len(first) + len(second) <= whole.cost.resets + 20  # It checks a few answers again.
    assert run(workers=2)[0].model.equivalent(whole.model)
    assert run(resume=whole)[0].model.equivalent(whole.model)


def test_a_journal_holds_answers_that_are_mappings(tmp_path):
    asked = []

    def model(word):
        asked.append(word)
        return {"a": 0.25, "b": 0.25, None: 0.5}

    options = {"journal": tmp_path / "j.db", "effort": 0.02}
    first = querist.learn(model, "ab", "next-symbol", **options)
    asked.clear()
    second = querist.learn(model, "ab", "next-symbol", reuse_answers=True, **options)
    assert second.model.equivalent(first.model)
    assert len(asked) == second.cost.by_kind["spot-check"] < first.cost.resets


@every_learner
def test_the_command_line_learns_a_model_file(name, tmp_path):
    querist.save(TARGETS[name], tmp_path / "target.json")
    files = tmp_path / "target.json", "-o", tmp_path / "m.json", "-o", tmp_path / "m.svg"
    outcome = querist_command("learn", *files, "--learner", name, "--equivalence", "exact")
    assert outcome.status == 0, outcome.err
    assert querist.load(tmp_path / "m.json").equivalent(TARGETS[name])


@every_learner
def test_the_wrong_kind_of_system_is_a_clear_error(name):
    class Stepper:
        def reset(self): ...
        def step(self, symbol): ...

    for system in (Stepper, querist.random_moore(2, "ab", [2, 3]), lambda word: False):
        with pytest.raises(querist.UsageError):
            querist.learn(system, "ab", name)


@every_learner
def test_an_empty_alphabet_gives_one_state(name):
    answer = {"vilar": "x", "next-symbol": [1.0], "corrections": True, "ball": ""}.get(name, 1.0)
    result = querist.learn(lambda word: answer, "", name)
    assert result.converged
    assert len(result.model) == 1
