"""What every learner of machines owes its users, on every kind of target and system."""

import itertools
import random

import pytest
from recording import RecordingFunction, RecordingSystem

import querist
from querist import DFA, ExactEquivalence, Mealy

LEARNERS = [
    "auto",
    "budgeted",
    "lstar",
    "maler-pnueli",
    "rivest-schapire",
    "kv",
    "ttt",
    "lsharp",
    "lsharp-ads",
]
TARGETS = {
    "dfa": lambda n, seed: querist.random_dfa(n, "abc", seed=seed),
    "moore": lambda n, seed: querist.random_moore(n, "abc", [0, None, "0"], seed=seed),
    "mealy": lambda n, seed: querist.random_mealy(n, "abc", [1, True], seed=seed),
}
BOXES = {"steps": RecordingSystem, "words": RecordingFunction}

every_learner = pytest.mark.parametrize("learner", LEARNERS)
every_kind = pytest.mark.parametrize("kind", TARGETS)
every_box = pytest.mark.parametrize("box", BOXES)


def run(learner, target, box, alphabet=None, **options):
    system = BOXES[box](target)
    outputs_on = "transitions" if target.labels_edges else "states"
    inputs = alphabet or target.alphabet
    return querist.learn(system, inputs, learner, outputs_on=outputs_on, **options), system.words


def assert_nothing_asked_twice(words, box):
    answered = set()
    for word in words:
        assert word not in answered
        answered.update([word[:i] for i in range(len(word) + 1)] if box == "steps" else [word])


@every_learner
@every_kind
@every_box
def test_result_is_minimal_equivalent_and_honestly_counted(learner, kind, box):
    for seed, states in enumerate([1, 2, 3, 5, 8, 13, 30]):
        target, sizes = TARGETS[kind](states, seed), []
        result, words = run(
            learner,
            target,
            box,
            equivalence=ExactEquivalence(target),
            on_hypothesis=lambda hypothesis, sizes=sizes: sizes.append(len(hypothesis)),
        )
        assert result.converged
        assert result.evidence.exact
        assert type(result.model) is type(target)
        assert result.model.equivalent(target)
        assert sizes[-1] == len(result.model) == states
        assert (result.cost.resets, result.cost.symbols) == (len(words), sum(map(len, words)))
        assert_nothing_asked_twice(words, box)


@every_learner
@every_kind
@every_box
def test_default_tester_finds_the_target(learner, kind, box):
    target = TARGETS[kind](9, 4)
    result, words = run(learner, target, box)
    assert result.converged
    assert not result.evidence.exact
    assert result.model.equivalent(target)
    assert_nothing_asked_twice(words, box)


@every_learner
@every_kind
@every_box
def test_every_budget_gives_a_usable_model(learner, kind, box):
    target = TARGETS[kind](5, 1)
    for budget in itertools.count():
        result, words = run(
            learner, target, box, equivalence=ExactEquivalence(target), max_queries=budget
        )
        assert len(words) <= budget
        assert result.model.is_complete
        assert len(result.model.run("abcabcca")) == 8
        if result.converged:
            break
        assert result.stop_reason == "max_queries"
    assert result.model.equivalent(target)


@every_learner
@every_kind
@every_box
def test_max_states_is_never_exceeded(learner, kind, box):
    target = TARGETS[kind](8, 2)
    for limit in range(1, 9):
        result, _ = run(
            learner, target, box, equivalence=ExactEquivalence(target), max_states=limit
        )
        assert len(result.model) <= limit
        assert result.stop_reason == ("converged" if limit == 8 else "max_states")


class PaddedCounterexamples:
    def __init__(self, target, length):
        self.target, self.length = target, length

    def find_counterexample(self, hypothesis, trial):
        rng = random.Random(trial.round)
        while not self.target.equivalent(hypothesis):
            word = rng.choices("ab", k=self.length + rng.randrange(9))
            if self.target.answer(word) != hypothesis.answer(word):
                return word
        return None


@every_learner
@every_box
@pytest.mark.parametrize("length", [30, 20_000])
def test_padded_counterexamples_cost_little_more_than_their_length(learner, box, length):
    counter = DFA("ab", [[(state + 1) % 5, state] for state in range(5)], [4])
    system = querist.queries.systems.source.Simulator(counter) if box == "steps" else counter
    teacher = PaddedCounterexamples(counter, length)
    result = querist.learn(system, "ab", learner, equivalence=teacher, outputs_on="states")
    assert result.model.equivalent(counter)
    assert result.cost.symbols < 60 * length + 30_000


@every_learner
@every_box
def test_a_new_input_repeats_no_query(learner, box):
    target = TARGETS["mealy"](7, 3)
    first, before = run(learner, target, box, alphabet="ca", effort=0.2)
    second, after = run(learner, target, box, resume=first, effort=0.2)
    assert second.model.equivalent(target)
    repeats = [second.cost.by_kind.get(kind, 0) for kind in ("spot-check", "repeat")]
    if box == "steps":
        assert_nothing_asked_twice(before + after, box)
    else:
        assert len(set(before) & set(after)) <= sum(repeats) <= 40


@every_learner
@pytest.mark.parametrize("exact", [False, True])
def test_queries_do_not_depend_on_state_numbers(learner, exact):
    target = TARGETS["mealy"](7, 5)
    edges = [
        (state, symbol, target.output(state, symbol), target.successor(state, symbol))
        for state in range(7)
        for symbol in "abc"
    ]
    renumbered = Mealy.from_edges(edges, 0, states=[3, 6, 1, 0, 5, 2, 4])
    asked = []
    for machine in (target, renumbered):
        teacher = ExactEquivalence(machine) if exact else None
        asked.append(run(learner, machine, "steps", equivalence=teacher, effort=0.2)[1])
    assert asked[0] == asked[1]


@every_learner
@every_kind
@every_box
def test_empty_alphabet_gives_one_state(learner, kind, box):
    result, _ = run(learner, TARGETS[kind](1, 0).with_alphabet([]), box)
    assert result.converged
    assert len(result.model) == 1


@every_learner
def test_unhashable_outputs_get_one_clear_error(learner):
    with pytest.raises(querist.QueristError, match="outputs must be hashable, but one is a set"):
        querist.learn(lambda word: {len(word) % 2}, "ab", learner)
