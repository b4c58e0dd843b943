"""Systems that contradict themselves: noise is outvoted, and anything worse is named."""

import collections
import itertools
import random
import re
import time

import pytest
from recording import RecordingFunction, RecordingSystem
from unruly import Noise, NoisyFunction, NoisySystem

import querist
from querist import DFA, ExactEquivalence, NondeterminismError
from querist.queries.errors import TakeBack
from querist.queries.gateway import open_gateway

LEARNERS = ["auto", "rivest-schapire"]

pytestmark = pytest.mark.usefixtures("clock")


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("garbage", [False, True])
def test_one_percent_of_wrong_outputs_is_outvoted_and_reported(learner, garbage):
    for seed in range(2):
        target = querist.random_mealy(10, "abc", "xy", seed=seed)
        clean = querist.learn(target, learner=learner)
        system = NoisySystem(target, Noise("xy", seed, garbage=garbage))
        result = querist.learn(system, "abc", learner)
        assert result.converged
        assert result.model.equivalent(target)
        assert result.cost.total <= 5 * clean.cost.total
        assert result.cost.total == len(system.words) + sum(map(len, system.words))
        report = result.evidence.instability
        assert 0.002 < report.overruled / report.answers < 0.03
        assert report.kept == target.answer(report.word) != report.dropped
        assert "unstable" in repr(result)
        assert clean.evidence.instability is None


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("garbage", [False, True])
def test_a_noisy_function_gives_the_right_dfa(learner, garbage):
    target = querist.random_dfa(8, "abc", seed=1)
    function = NoisyFunction(target, Noise([False, True], 1, garbage=garbage))
    result = querist.learn(function, "abc", learner)
    assert type(result.model) is DFA
    assert result.model.equivalent(target)
    assert result.evidence.instability is not None
    assert result.cost.resets == len(function.words)


def test_a_sound_system_with_many_outputs_is_learned():
    target = querist.random_mealy(15, "abc", range(1000), seed=1)
    result = querist.learn(RecordingSystem(target), "abc", effort=0.1)
    assert result.model.equivalent(target)
    assert result.cost.by_kind.get("repeat", 0) <= 3


def test_a_large_sound_function_has_few_words_asked_twice():
    function = RecordingFunction(querist.random_dfa(70, "ab", seed=1))
    result = querist.learn(function, "ab", "ttt")
    assert result.cost.by_kind["repeat"] == len(function.words) - len(set(function.words)) <= 16


@pytest.mark.parametrize("box", [NoisySystem, NoisyFunction])
def test_any_single_wrong_answer_is_repaired_under_an_exact_teacher(box):
    target = querist.random_mealy(4, "ab", [0, 1], seed=2)
    for wrong in range(40):
        calls = itertools.count()
        system = box(target, lambda answer, c=calls, w=wrong: answer ^ (next(c) == w))
        teacher = ExactEquivalence(target)
        result = querist.learn(system, "ab", "ttt", equivalence=teacher, outputs_on="transitions")
        assert result.model.equivalent(target)


def test_every_budget_is_kept_while_voting():
    target = querist.random_mealy(4, "ab", "xy", seed=2)
    for budget in range(0, 120, 3):
        system = NoisySystem(target, Noise("xy", budget, rate=0.04))
        result = querist.learn(system, "ab", "rivest-schapire", max_queries=budget)
        assert len(system.words) == result.cost.resets <= budget
        assert result.model.is_complete


def test_noise_with_several_workers():
    target = querist.random_mealy(6, "ab", "xy", seed=3)
    result = querist.learn(NoisySystem(target, Noise("xy", 0)), "ab", workers=3)
    assert result.model.equivalent(target)
    assert result.evidence.instability is not None


def test_without_a_driver_an_answer_is_simply_corrected():
    answers = iter("yxxxxxxxx")
    with open_gateway(lambda word: next(answers), "a") as gateway:
        values = gateway.tree.outputs.values
        assert values[gateway.tree.label[gateway.ask((0,))]] == "y"
        assert values[gateway.tree.label[gateway.confirm((0,))]] == "x"


class Session:
    """`status` after `login` gives whatever `reply` says."""

    alphabet = ("noop", "logout", "login", "status")

    def __init__(self, reply):
        self.reply = reply

    def reset(self):
        self.inside = False

    def step(self, symbol):
        self.inside = symbol == "login" or (self.inside and symbol != "logout")
        return self.reply() if symbol == "status" and self.inside else "ok"


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("workers", [1, 2])
def test_a_timestamp_is_named_quickly(learner, workers):
    system = Session(lambda: f"up since {time.time_ns()}")
    system.spawn = lambda index: Session(system.reply)
    with pytest.raises(NondeterminismError, match="contains a timestamp") as caught:
        querist.learn(system, learner=learner, workers=workers)
    assert caught.value.word == ("login", "status")
    assert caught.value.result.cost.resets < 200
    assert caught.value.result.model.is_complete


def test_a_clock_that_ticks_seldom_is_not_taken_for_noise():
    calls = itertools.count()
    with pytest.raises(NondeterminismError, match="timestamp"):
        querist.learn(Session(lambda: f"12:00:{next(calls) // 40:02}"))


def test_a_coin_is_named():
    rng = random.Random(0)
    with pytest.raises(NondeterminismError, match="at random") as caught:
        querist.learn(Session(lambda: rng.choice(["heads", "tails"])))
    assert caught.value.word == ("login", "status")
    assert caught.value.result.cost.resets < 500


def test_a_function_that_never_repeats_itself_is_named():
    with pytest.raises(NondeterminismError) as caught:
        querist.learn(lambda word: time.time_ns(), "ab")
    assert caught.value.word == ()
    assert caught.value.result.cost.resets < 200


def ending(*arguments):
    """The result of a run that must not converge."""
    try:
        result = querist.learn(*arguments)
    except NondeterminismError as error:
        result = error.result
    assert not result.converged
    return result


class Leaky:
    """A machine whose reset does nothing."""

    def __init__(self, machine):
        self.inner = RecordingSystem(machine)
        self.inner.reset()
        self.step = self.inner.step

    def reset(self):
        pass


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seed", range(4))
def test_a_reset_that_does_nothing_is_named_quickly(learner, seed):
    result = ending(Leaky(querist.random_mealy(5, "abc", "xyz", seed=seed)), "abc", learner)
    assert re.search("reset leaves state behind|its reset brings it back", result.message)
    assert result.cost.resets < 400


class Store:
    """The reset forgets the session, but not the stored key."""

    def __init__(self):
        self.key = False

    def reset(self):
        self.inside = False

    def step(self, symbol):
        self.inside |= symbol == "login"
        if self.inside and symbol in ("set", "delete"):
            self.key = symbol == "set"
        return ("found" if self.key else "missing") if symbol == "get" else self.inside


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("inputs", [["get", "login", "set", "delete"], ["get", "login", "set"]])
def test_a_key_that_outlives_the_reset_is_named(learner, inputs):
    with pytest.raises(NondeterminismError, match="the reset leaves state behind") as caught:
        querist.learn(Store(), inputs, learner)
    assert caught.value.word == ("get",)


def test_a_lone_answer_that_never_comes_again_is_outvoted_and_reported():
    calls = itertools.count()
    result = querist.learn(Session(lambda: "exists" if next(calls) else "created"))
    assert result.converged
    assert result.model.run(["login", "status"]) == ("ok", "exists")
    assert "gave created as well as exists" in str(result.evidence)


def test_one_wrong_answer_in_a_whole_run_is_repaired():
    target = querist.Mealy("ab", [[1, 1], [2, 0], [3, 1], [0, 0]], [[0, 0], [1, 1], [0, 1], [1, 0]])
    for wrong in range(0, 30, 2):  # The early ones hide the first sight of an output.
        calls = itertools.count()
        system = NoisySystem(target, lambda answer, c=calls, w=wrong: answer ^ (next(c) == w))
        assert querist.learn(system, "ab", effort=0.1).model.equivalent(target)


def test_an_odd_first_answer_is_noise_if_another_comes_much_later():
    calls = itertools.count()
    system = Session(lambda: "timeout" if next(calls) % 200 == 0 else "up")
    result = querist.learn(system, effort=0.1)
    assert result.converged
    assert result.model.run(["login", "status"]) == ("ok", "up")


def test_one_wrong_answer_does_not_stop_a_check():
    target = querist.Mealy("ab", [[1, 0], [0, 1]], ["xy", "zy"])
    for wrong in range(4):
        calls = itertools.count()
        system = NoisySystem(target, lambda out, c=calls, w=wrong: "?" if next(c) == w else out)
        assert querist.check(target, system, effort=0.1).stop_reason == "converged"


def test_a_system_that_is_never_reset_and_gets_stuck_is_named():
    assert "reset" in ending(Leaky(querist.random_mealy(5, "ab", "xy", seed=15)), "ab").message


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("wrong", [0, 1, 2, 3, 4, 5, 10, 25, 32, 42])
def test_one_wrong_answer_of_a_function_does_not_become_a_state(learner, wrong):
    target, calls = querist.random_dfa(3, "ab", seed=2), itertools.count()
    function = NoisyFunction(target, lambda answer: answer ^ (next(calls) == wrong))
    result = querist.learn(function, "ab", learner, effort=0.1)
    assert result.model.equivalent(target)
    assert result.evidence.instability.overruled == 1


def test_a_word_that_really_is_special_costs_few_repeats():
    result = querist.learn("abba".__eq__, "ab", examples=["abba"], effort=0.1)
    assert len(result.model) == 6
    assert result.cost.by_kind["repeat"] <= 1 + 2 * len("abba" + "?")


@pytest.mark.parametrize("journal", [False, True])
@pytest.mark.parametrize("slips", [1, 2])
def test_a_function_takes_answers_back(journal, slips, tmp_path):
    target, asked = querist.random_dfa(4, "ab", seed=1), []

    def person(word):
        asked.append(word)
        if 6 <= len(asked) < 6 + slips:
            raise TakeBack
        return target.accepts(word) ^ (5 - slips < len(asked) <= 5)

    options = {"journal": tmp_path / "journal" if journal else None}
    result = querist.learn(person, "ab", "lstar", effort=0.1, **options)
    assert result.model.equivalent(target)
    assert result.evidence.instability is None
    assert asked[5 + slips : 5 + 2 * slips] == asked[5 - slips : 5]
    assert result.cost.resets == len(asked)
    if journal:
        again = querist.learn(person, "ab", reuse_answers=True, max_queries=0, **options)
        assert again.observations.first_conflict(target) is None
        assert all(again.observations.known(target.alphabet.encode(word)) for word in asked)


@pytest.mark.parametrize("journal", [False, True])
def test_any_step_can_be_taken_back_whether_it_was_new_or_not(journal, tmp_path):
    target = querist.random_mealy(4, "ab", [0, 1], seed=2)
    for wrong in range(20):
        calls = itertools.count()

        def slip(answer, calls=calls, wrong=wrong):
            call = next(calls)
            if call == wrong + 1:
                raise TakeBack
            return answer ^ (call == wrong)

        path = tmp_path / str(wrong) if journal else None
        result = querist.learn(NoisySystem(target, slip), "ab", "lstar", journal=path, effort=0.05)
        assert result.model.equivalent(target)
        assert result.evidence.instability is None


def test_an_oracle_takes_the_last_answer_back():
    answers = iter([False, True, True, False])  # About ε, a, aa, and aa again.

    class Judge:
        def find_counterexample(self, hypothesis, trial):
            if hypothesis.accepts("aa"):
                raise TakeBack

    result = querist.learn(lambda word: next(answers), "a", "lstar", equivalence=Judge())
    assert result.model.run("aa") == (True, False)


def test_answers_that_equal_only_themselves_are_named_as_the_cause():
    with pytest.raises(querist.NondeterminismError, match="return bool"):
        querist.learn(re.compile("a*b").fullmatch, "ab")


def test_confirming_the_answers_that_look_wrong_is_not_taken_for_chance():
    target = querist.random_dfa(5, "abc", seed=5)
    for seed in range(8):
        function = NoisyFunction(target, Noise([False, True], f"noise {seed}", rate=0.03))
        assert querist.learn(function, "abc", seed=seed).converged


class Registry:
    """The reset keeps the name, which a new instance has not got."""

    alphabet = ("login", "create")

    def __init__(self):
        self.name = False

    def reset(self):
        self.inside = False

    def step(self, symbol):
        self.inside |= symbol == "login"
        if symbol == "login" or not self.inside:
            return self.inside
        known, self.name = self.name, True
        return "exists" if known else "created"


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_first_answer_that_a_new_instance_gives_again_is_a_leak(learner):
    with pytest.raises(NondeterminismError, match=r"created and then exists.*reset") as caught:
        querist.learn(Registry, learner=learner, effort=0.1)
    assert caught.value.word[-1] == "create"


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_first_answer_that_a_new_instance_does_not_give_was_wrong(learner):
    calls, closed = itertools.count(), []

    class Glitching(Session):
        def __init__(self):
            super().__init__(lambda: "exists" if next(calls) else "created")

        def close(self):
            closed.append(self)

    result = querist.learn(Glitching, learner=learner, effort=0.1)
    assert result.converged
    assert result.model.run(["login", "status"]) == ("ok", "exists")
    assert len(closed) == len(set(closed)) == 2


def test_a_wrong_answer_at_the_end_of_a_long_test_does_not_become_a_chain_of_states():
    target, word = querist.random_mealy(4, "ab", "xy", seed=2), tuple("ab" * 5 + "b" * 30 + "a")
    for learner in ("auto", "ttt"):
        calls = itertools.count()

        class Once(RecordingSystem):
            def step(self, symbol, calls=calls):
                output = super().step(symbol)
                return "?" if tuple(self.words[-1]) == word and not next(calls) else output

        result = querist.learn(Once(target), "ab", learner, examples=[word], effort=0.1)
        assert result.model.equivalent(target)
        assert max(size for size, *_ in result.rounds) < 20


@pytest.mark.parametrize("times", [2, 3, 4])
def test_a_word_that_was_wrong_again_and_again_does_not_keep_states_of_its_own(times):
    # Two of this machine's states differ in their own answer alone.
    target = DFA("ab", [[1, 2], [3, 1], [3, 1], [1, 3]], [1])
    calls = collections.Counter()

    def function(word):
        calls[word] += 1
        wrong = (word == "b" and calls[word] <= times) or calls.total() % 50 == 0
        return target.accepts(word) ^ wrong

    result = querist.learn(function, "ab", effort=0.3)
    assert result.model.equivalent(target)
