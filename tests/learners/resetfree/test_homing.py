import itertools
import random
import runpy
from pathlib import Path

import pytest
from recording import RecordingSystem

import querist
from querist import ExactEquivalence, Mealy, RandomWp, UsageError

EXAMPLES = Path(__file__).parents[3] / "examples"


def strongly_connected(states, seed):
    """Odd seeds give machines whose inputs permute the states and whose outputs are mostly 0."""
    rng = random.Random(seed)
    other = rng.sample(range(states), states) if seed % 2 else rng.choices(range(states), k=states)
    rows = [[(state + 1) % states, other[state]] for state in range(states)]
    outputs = [[int(rng.random() < (0.2 if seed % 2 else 0.5)) for _ in "ab"] for _ in rows]
    return Mealy("ab", rows, outputs).minimize()


def starting_at(machine, state):
    return Mealy.from_codes(
        machine.alphabet, machine.transitions, machine.labels, machine.values, state
    )


@pytest.mark.parametrize("seed", range(16))
def test_an_exact_teacher_costs_no_second_reset(seed):
    target = strongly_connected(1 + seed, seed)
    system = RecordingSystem(target)
    result = querist.learn(system, "ab", "homing", equivalence=ExactEquivalence(target))
    assert result.converged
    assert result.model.equivalent(target)
    [run] = system.words
    assert (result.cost.resets, result.cost.symbols) == (1, len(run))


@pytest.mark.parametrize("seed", range(12))
def test_a_black_box_is_learned_in_one_run(seed):
    target = strongly_connected(3 + seed, seed)
    system = RecordingSystem(target)
    result = querist.learn(system, "ab", "homing", examples=["abba"])
    model, [run] = result.model, system.words
    assert result.converged
    assert len(model) == len(target)
    assert model.run(run) == target.run(run)
    assert starting_at(model, model.state_after(run)).equivalent(
        starting_at(target, target.state_after(run))
    )
    assert model.equivalent(target) or "may have begun in any of" in str(result.evidence)


def test_every_budget_gives_a_usable_model():
    target = strongly_connected(4, 2)
    options = {"learner": "homing", "equivalence": ExactEquivalence(target)}
    for budget in itertools.count(0, 3):
        result = querist.learn(target, max_queries=budget, **options)
        assert result.cost.by_kind.get("walk", 0) <= budget
        assert len(result.model.run("abba")) == 4
        if result.converged:
            break
    result = querist.learn(target, max_states=len(target) - 1, **options)
    assert result.stop_reason == "max_states"
    assert len(result.model) < len(target)


def test_a_system_that_never_returns_is_not_called_learned():
    grudge = Mealy("CD", [[0, 1], [1, 1]], ["CC", "DD"])
    result = querist.learn(grudge, learner="homing")
    assert not result.converged
    assert "not to be strongly connected" in result.message
    assert result.model.run("CC") == ("D", "D")


@pytest.mark.parametrize("kind", ["noise", "counter"])
def test_a_system_without_a_finite_model_ends_by_itself(kind):
    outputs = itertools.count() if kind == "counter" else iter(random.Random(0).random, None)

    class Endless:
        def reset(self):
            pass

        def step(self, symbol):
            return next(outputs) if kind == "counter" else next(outputs) < 0.1

    result = querist.learn(Endless(), "ab", "homing")
    assert (result.stop_reason, result.cost.resets) == ("growing", 1)


def test_a_tester_that_needs_resets_gets_none():
    with pytest.raises(UsageError, match="homing takes its own tester"):
        querist.learn(strongly_connected(4, 2), learner="homing", equivalence=RandomWp())


def test_a_second_run_with_one_journal_starts_where_the_system_is(tmp_path):
    target = strongly_connected(6, 1)
    system = RecordingSystem(target)
    system.reset()
    system.reset = lambda: None
    options = {"journal": tmp_path / "run.db", "effort": 0.1}
    assert not querist.learn(system, "ab", "homing", max_queries=20, **options).converged
    assert len(querist.learn(system, "ab", "homing", **options).model) == len(target)


def test_a_function_is_refused():
    with pytest.raises(UsageError, match="needs a system that has reset"):
        querist.learn(len, "ab", "homing")


def test_the_robot_maps_the_maze_through_a_noisy_sensor():
    example = runpy.run_path(str(EXAMPLES / "maze_robot.py"))
    result = querist.learn(example["Robot"](noise=0.02), learner="homing", effort=0.1)
    assert example["draw"](result.model) == example["MAZE"]


def test_the_best_response_exploits_a_forgiving_opponent():
    example = runpy.run_path(str(EXAMPLES / "prisoners_dilemma.py"))
    model, payoff = example["exploit"](
        example["Opponent"](example["STRATEGIES"]["tit for two tats"])
    )
    assert len(model) == 3
    assert payoff == pytest.approx(4, abs=0.1)


def test_a_transition_costs_few_inputs():
    target = querist.random_mealy(30, "abcd", "xy", seed=2)
    result = querist.learn(target, learner="homing")
    assert len(result.model) >= 28
    assert result.cost.symbols < 200 * 30 * 4
