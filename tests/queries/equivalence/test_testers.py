"""What all testers share, and what each simple one promises."""

import itertools
import math

import pytest
from recording import RecordingFunction, RecordingSystem
from trials import counterexample

import querist
from querist import DFA, Mealy
from querist.queries.equivalence import (
    Chain,
    DefaultTester,
    GivenWords,
    HybridADS,
    PACEquivalence,
    RandomWalk,
    RandomWords,
    RandomWp,
    ShortWords,
    WMethod,
    WpMethod,
)

TESTERS = [
    WMethod(3),
    WpMethod(3),
    HybridADS(3),
    RandomWp(200),
    RandomWords(200),
    RandomWalk(500),
    ShortWords(7),
    GivenWords(itertools.product("ab", repeat=7)),
    PACEquivalence(0.02),
    Chain(ShortWords(1), RandomWords(200)),
    DefaultTester(),
]
every_tester = pytest.mark.parametrize("tester", TESTERS, ids=lambda t: type(t).__name__)
every_box = pytest.mark.parametrize("box", [RecordingSystem, RecordingFunction])
SILENT = Mealy("ab", [[0, 0]], [[0, 0]])
THIRD_STEP = Mealy("ab", [[1, 1], [2, 2], [2, 2]], [[0, 0], [0, 0], [1, 1]])


def run(target, box, tester, **options):
    system = box(target)
    outputs_on = "transitions" if target.labels_edges else "states"
    result = querist.learn(
        system, target.alphabet, "ttt", equivalence=tester, outputs_on=outputs_on, **options
    )
    return result, system.words


@every_tester
@every_box
def test_one_tester_serves_three_runs_alike(tester, box):
    target = querist.random_mealy(5, "ab", "xy", seed=2)
    first, second, third = (run(target, box, tester, effort=0.3) for _ in range(3))
    assert first[0].model.equivalent(target)
    assert first[0].evidence.methods
    assert first[1] == second[1] == third[1]


@every_tester
def test_stored_answers_are_checked_before_anything_is_asked(tester):
    assert counterexample(tester, THIRD_STEP, SILENT, known=["bab"]) == (("b", "a", "b"), 0)


@every_tester
def test_a_test_stops_at_its_first_mismatch(tester):
    system = RecordingSystem(THIRD_STEP)
    word, _ = counterexample(tester, system, SILENT)
    assert len(word) == max(map(len, system.words)) == 3


@pytest.mark.parametrize("tester", [RandomWp(), RandomWords(), RandomWalk(), DefaultTester()])
@pytest.mark.parametrize("alphabet", ["", "a", "ab"])
def test_endless_effort_is_never_a_loop_that_no_budget_ends(tester, alphabet):
    result = querist.learn(
        lambda word: True, alphabet, "ttt", equivalence=tester, effort=math.inf, max_queries=400
    )
    has_new_words = alphabet == "ab" or (alphabet and isinstance(tester, DefaultTester))
    otherwise = "one_answer" if alphabet else "converged"
    assert result.stop_reason == ("max_queries" if has_new_words else otherwise)


@every_box
def test_short_words_are_all_answered(box):
    _, words = run(SILENT, box, ShortWords(4))
    lengths = [4] if box is RecordingSystem else [1, 2, 3, 4]
    assert {w for n in lengths for w in itertools.product("ab", repeat=n)} <= set(words)
    assert max(map(len, words)) == 4


def test_random_words_keep_to_their_lengths_and_scale_with_effort():
    _, words = run(SILENT, RecordingFunction, RandomWords(50, 30, 33), effort=2)
    tests = [word for word in words if len(word) > 1]
    assert len(tests) == 100
    assert set(map(len, tests)) == {30, 31, 32, 33}


def test_a_random_walk_takes_its_steps_and_resets_as_often_as_stated():
    result, _ = run(SILENT, RecordingSystem, RandomWalk(5000, reset_probability=0.01))
    assert 4950 < result.evidence.symbols <= 5000
    assert 30 < result.evidence.resets < 70


def test_a_chain_reports_all_that_its_members_established():
    result, _ = run(SILENT, RecordingSystem, Chain(WMethod(2), WpMethod(1), PACEquivalence()))
    evidence = result.evidence
    assert evidence.methods == ("W method", "Wp method", "PAC sampling")
    assert (evidence.extra_states, evidence.epsilon) == (2, 0.01)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: RandomWords(0), "tests"),
        (lambda: RandomWords(5, 4, 3), "max_length"),
        (lambda: RandomWalk(reset_probability=0), "reset_probability"),
        (lambda: RandomWp(min_length=5), "mean_length"),
        (lambda: ShortWords(-1), "max_length"),
        (lambda: GivenWords("abc"), "list"),
        (lambda: GivenWords([]), "at least one"),
        (Chain, "at least one"),
        (lambda: Chain(RandomWp), "made of oracles"),
        (lambda: PACEquivalence(epsilon=1), "epsilon"),
    ],
)
def test_bad_settings_are_refused(make, cause):
    with pytest.raises(querist.UsageError, match=cause):
        make()


def test_pac_guarantee_holds_for_whole_runs_under_the_users_distribution():
    # Each of eight words is worth just over epsilon, so a model that misses any is a failure.
    words = ["a" * length for length in range(2, 18, 2)]
    weight, epsilon, delta, runs = 0.051, 0.05, 0.2, 150
    target = DFA("a", [[min(n + 1, 17)] for n in range(18)], map(len, words))

    def draw(rng):
        return rng.choices([*words, "a"], [weight] * 8 + [1 - 8 * weight])[0]

    def failures(oracle):
        models = (
            querist.learn(target, learner="kv", equivalence=oracle, seed=seed).model
            for seed in range(runs)
        )
        return sum(not all(map(model.accepts, words)) for model in models)

    class Careless(PACEquivalence):
        def samples(self, round_):
            return 2

    assert failures(PACEquivalence(epsilon, delta, draw)) <= delta * runs
    assert failures(Careless(epsilon, delta, draw)) > delta * runs


def test_pac_rounds_share_delta_between_them():
    oracle = PACEquivalence(0.1, 0.05)
    assert 0.02 < sum(0.9 ** oracle.samples(round_) for round_ in range(1, 5000)) <= 0.05


@pytest.mark.parametrize("generate", [querist.random_moore, querist.random_mealy])
def test_the_teacher_of_a_large_machine_gives_the_shortest_only_if_asked(generate):
    target = generate(300, "abc", "xy", seed=1)

    def excess(**options):
        teacher, lengths = querist.ExactEquivalence(target, **options), []

        class Watched:
            def find_counterexample(self, hypothesis, trial):
                word = teacher.find_counterexample(hypothesis, trial)
                lengths.append(len(word or ()) - len(target.shortest_difference(hypothesis) or ()))
                return word

        assert querist.learn(target, None, "kv", equivalence=Watched()).model.equivalent(target)
        return max(lengths)

    assert excess(always_shortest=True) == 0 < excess() < 10
