"""A system that is down for a while costs a pause, and leaves no trace in the model."""

import itertools
import random

import pytest
from recording import RecordingFunction, RecordingSystem

import querist
from querist import NondeterminismError, Unavailable

MEALY = querist.random_mealy(8, "abc", "xyz", seed=3)
LANGUAGE = querist.random_dfa(8, "abc", seed=3)

pytestmark = pytest.mark.usefixtures("clock")


class Service(RecordingSystem):
    """While `down(self)` holds, each step gives `symptom(symbol)`."""

    def __init__(self, down, symptom=lambda symbol: "503", machine=MEALY):
        super().__init__(machine)
        self.down, self.symptom = down, symptom

    def step(self, symbol):
        output = super().step(symbol)
        return self.symptom(symbol) if self.down(self) else output


def queries(start, count):
    return lambda system: start <= len(system.words) < start + count


def assert_right(result, target=MEALY):
    assert result.converged, result.message
    assert result.model.equivalent(target)


@pytest.mark.parametrize("learner", ["auto", "rivest-schapire", "ttt"])
@pytest.mark.parametrize("symptom", [lambda _: "503", lambda _: "x", "cannot {}".format])
@pytest.mark.parametrize("start", [12, 25, 40])
def test_six_queries_in_a_row(learner, symptom, start):
    system = Service(queries(start, 6), symptom)
    result = querist.learn(system, "abc", learner, effort=0.3)
    assert_right(result)
    assert result.cost.resets == len(system.words)


@pytest.mark.parametrize("symptom", ["error", False])
@pytest.mark.parametrize("start", [20, 60, 300])
def test_a_function_that_is_down(symptom, start):
    function = RecordingFunction(LANGUAGE)

    def flaky(word):
        answer = function(word)
        return symptom if queries(start, 6)(function) else answer

    result = querist.learn(flaky, "abc", effort=0.3)
    assert_right(result, LANGUAGE)
    assert type(result.model) is querist.DFA


def for_seconds(clock, start, seconds):
    began = []

    def down(system):
        if len(system.words) >= start and not began:
            began.append(clock.now)
        return bool(began) and clock.now < began[0] + seconds

    return down


def test_three_seconds_are_waited_out_and_reported(clock):
    result = querist.learn(Service(for_seconds(clock, 20, 3)), "abc", effort=0.3)
    assert_right(result)
    assert result.evidence.instability is None
    assert "was down 1 time;" in str(result.evidence)
    assert 3 <= clock.now < 7


def test_a_system_may_say_how_long_it_is_down(clock):
    def refuse(symbol):
        raise Unavailable("503", retry_after=3)

    system = Service(for_seconds(clock, 20, 3), refuse)
    result = querist.learn(system, "abc", effort=0.3)
    assert_right(result)
    assert (clock.now, result.cost.by_kind["retry"]) == (3, 1)
    assert result.cost.total == len(system.words) + sum(map(len, system.words))


def test_a_rate_limit(clock):
    allowance = {"left": 300.0, "at": 0.0}

    def exhausted(system):
        gained, allowance["at"] = 200 * (clock.now - allowance["at"]), clock.now
        allowance["left"] = max(-1, min(300, allowance["left"] + gained) - 1)
        return allowance["left"] < 0

    assert_right(querist.learn(Service(exhausted, lambda _: "429"), "abc", effort=0.3))


@pytest.mark.parametrize("seed", [0, 9, 13])
def test_a_rate_limit_that_is_shorter_than_the_longest_walk(clock, seed):
    admitted, target = [-1.0] * 60, querist.random_mealy(6, "abc", "xyz", seed=seed)

    def refused(system):
        clock.now += 0.002
        if admitted[-60] > clock.now - 1:
            return True
        admitted.append(clock.now)
        return False

    system = Service(refused, lambda _: "429", target)
    result = querist.learn(system, "abc", effort=0.3, reset_cost=1, max_queries=1000)
    assert_right(result, target)
    assert max(map(len, system.words)) > 60


@pytest.mark.parametrize("learner", ["auto", "ttt"])
def test_a_rate_limit_that_lets_some_requests_through(clock, learner):
    bucket = {"left": 20.0, "at": 0.0}

    def refused(system):
        clock.now += 0.002
        gained, bucket["at"] = 300 * (clock.now - bucket["at"]), clock.now
        left = min(20, bucket["left"] + gained)
        bucket["left"] = left - (left >= 1)
        return left < 1

    result = querist.learn(Service(refused, lambda _: "429"), "abc", learner, effort=0.3)
    assert_right(result)
    assert result.evidence.instability is None


@pytest.mark.parametrize("budget", [24, 25, 26])
def test_a_budget_that_ends_during_an_outage_counts_each_input_once(budget):
    sent, resets = [], itertools.count()

    class Refusing(RecordingSystem):
        def __init__(self):
            super().__init__(MEALY)

        def reset(self):
            self.number = next(resets)
            super().reset()

        def step(self, symbol):
            sent.append(symbol)
            if self.number >= 20:
                raise Unavailable("busy")
            return super().step(symbol)

    result = querist.learn(Refusing, "abc", workers=2, max_queries=budget)
    assert result.stop_reason == "max_queries"
    assert "unavailable: busy" in result.evidence.notes[-1]
    assert (result.cost.resets, result.cost.symbols) == (next(resets), len(sent))


def test_an_answer_that_was_once_an_outage_can_still_be_learned():
    steps = [[1, 0], [2, 0], [3, 0], [4, 0], [5, 0], [5, 5]]
    lock = querist.Mealy("ab", steps, [["401", "200"]] * 5 + [["429", "429"]])
    system = Service(queries(4, 8), lambda _: "429", lock)
    assert_right(querist.learn(system, "ab", "rivest-schapire", effort=0.3), lock)


def test_an_outage_that_lasts_is_a_fault_that_can_be_resumed(tmp_path):
    journal = tmp_path / "journal"
    first = querist.learn(Service(queries(30, 10**9)), "abc", journal=journal)
    assert first.stop_reason == "fault"
    assert "is down (known words now give 503)" in first.message
    still = querist.learn(Service(lambda _: True), "abc", journal=journal)
    assert "is down" in still.message
    assert len(still.model) >= len(first.model) - 1 > 1
    system = Service(lambda _: False)
    assert_right(result := querist.learn(system, "abc", journal=journal, effort=0.3))
    assert result.evidence.instability is None
    assert result.cost.by_kind["spot-check"]


class Crashing(Service):
    """Says "closed" from input number `at` on, and then refuses so many resets."""

    def __init__(self, at, refusals):
        super().__init__(lambda _: self.refusals and sum(map(len, self.words)) >= at)
        self.refusals, self.symptom = refusals, lambda _: "closed"

    def reset(self):
        if self.down(self):
            self.refusals -= 1
            raise Unavailable("refused")
        super().reset()


@pytest.mark.parametrize("at", [40, 90, 150, 400])
@pytest.mark.parametrize("refusals", [3, 100])
def test_a_crash_in_the_middle_of_a_walk_is_neither_noise_nor_a_change(at, refusals, tmp_path):
    settings = {"journal": tmp_path / "journal", "effort": 0.3, "reset_cost": 1}
    result = querist.learn(Crashing(at, refusals), "abc", **settings)
    if refusals == 100:
        assert result.stop_reason == "fault"
        result = querist.learn(Crashing(at, 0), "abc", **settings)
    assert_right(result)
    assert result.evidence.instability is None


def test_with_workers():
    resets = itertools.count()

    class Shared(Service):
        def __init__(self):
            super().__init__(lambda system: 30 <= system.number < 45)

        def reset(self):
            self.number = next(resets)
            super().reset()

    assert_right(querist.learn(Shared, "abc", workers=3, effort=0.3))


@pytest.mark.parametrize("seed", range(8))
def test_one_step_that_chooses_is_outvoted_or_named_with_its_frequencies(seed):
    rng, state = random.Random(seed), MEALY.state_after("ab")

    class Choosing(RecordingSystem):
        def step(self, symbol):
            here, output = self._state == state and symbol == "c", super().step(symbol)
            return "other" if here and rng.random() < 0.15 else output

    try:
        result = querist.learn(Choosing(MEALY), "abc", seed=seed)
        assert_right(result)
        word = result.evidence.instability.word
    except NondeterminismError as error:
        word, (usual, other, tries) = error.word, error.counts
        assert f"other in {other} of {tries} tries" in str(error)  # noqa: PT017
        assert usual > other
    assert (MEALY.state_after(word[:-1]), word[-1]) == (state, "c")


@pytest.mark.parametrize("system", [Service(lambda _: True), lambda word: len(word) <= 255])
def test_one_answer_to_everything_is_no_model(system):
    result = querist.learn(system, "abc", effort=0.1)
    assert (result.converged, result.stop_reason) == (False, "one_answer")
    assert result.model.unfinished.startswith(
        ("the system's only answer was 503", "the system's only answer was True")
    )


def test_a_system_that_was_down_from_the_start_is_learned_once_it_is_up(tmp_path):
    querist.learn(Service(lambda _: True), "abc", journal=tmp_path / "journal", effort=0.1)
    assert_right(querist.learn(Service(lambda _: False), "abc", journal=tmp_path / "journal"))


@pytest.mark.parametrize("journal", [False, True])
def test_what_still_holds_is_reused_once_a_timestamp_is_masked(journal, tmp_path):
    ticks = itertools.count(10**6)

    class Stamped(RecordingSystem):
        def __init__(self, masked):
            super().__init__(MEALY)
            self.masked, self.fingerprint = masked, str(masked)

        def step(self, symbol):
            if symbol != "time":
                return super().step(symbol)
            return "*" if self.masked else next(ticks)

    path = tmp_path / "journal" if journal else None
    earlier = querist.learn(Stamped(False), "abc", "ttt", journal=path, max_queries=200)
    options = {"journal": path} if journal else {"resume": earlier}
    with pytest.raises(NondeterminismError, match="timestamp") as caught:
        querist.learn(Stamped(False), [*"abc", "time"], "ttt", **options)
    options = {"journal": path} if journal else {"resume": caught.value.result}
    result = querist.learn(Stamped(True), [*"abc", "time"], "ttt", max_queries=0, **options)
    assert len(result.observations.answered) >= len(earlier.observations.answered)
    result = querist.learn(Stamped(True), [*"abc", "time"], "ttt", **options)
    assert result.converged
    assert result.model.with_alphabet("abc").equivalent(MEALY)
    assert len(result.model) == len(MEALY)


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("seconds", [0.01, 0.06, 3])
def test_an_outage_that_gives_an_ordinary_output_and_takes_no_step(clock, workers, seconds):
    for seed, start in enumerate([17, 20, 94, 175, 450, 820]):
        target, steps, began = querist.random_mealy(6, "abc", "xyz", seed=seed), [], []

        class Stalling(RecordingSystem):
            def __init__(self, target=target):
                super().__init__(target)

            def step(self, symbol, start=start, steps=steps, began=began):
                steps.append(symbol)
                clock.now += 0.002
                began += [clock.now] * (len(steps) >= start and not began)
                return "y" if began and clock.now < began[0] + seconds else super().step(symbol)

        try:
            result = querist.learn(Stalling, "abc", workers=workers, effort=0.3, reset_cost=1)
        except NondeterminismError:
            if workers == 1:  # With threads, the outage may cover all of the first answers.
                raise
        else:
            assert_right(result, target)
