"""Systems that wait for silence: hurried steps, and replies that come late."""

import random

import pytest
from recording import RecordingSystem

import querist
from querist import LateReply
from querist.queries.budget import Meter
from querist.queries.conflicts.audit import transition_tour
from querist.queries.dispatch import Job
from querist.queries.dispatch.opening import DispatchSettings, open_dispatcher
from querist.queries.systems.source import Source

TARGET = querist.random_mealy(10, "abc", ["x", "y", "silence"], seed=4)


class Waiting(RecordingSystem):
    """A hurried step that expects silence leaves any real reply to the step after it."""

    waits_for_silence = True

    def __init__(self, machine=TARGET):
        super().__init__(machine)
        self.waits = self.listens = 0
        self.waited_at = set()

    def reset(self):
        self.unread = ""
        super().reset()

    def reply(self, symbol):
        output, self.unread = self.unread + super().step(symbol).replace("silence", ""), ""
        return output

    def step(self, symbol):
        self.waits += 1
        self.waited_at.add((self._state, symbol))
        return self.reply(symbol) or "silence"

    def step_expecting(self, symbol, expected):
        output = self.reply(symbol)
        if expected == "silence":
            self.unread = output
            return expected
        self.waits += output != expected
        return output or "silence"

    def listen(self):
        self.listens += 1


@pytest.mark.parametrize("learner", ["auto", "ttt"])
def test_few_steps_wait_and_each_transition_is_among_them(learner):
    edges = [
        (state, symbol, output if output == "silence" else symbol + output, to)
        for state, row in enumerate(TARGET.transitions)
        for symbol, to, label in zip("abc", row, TARGET.labels[state])
        for output in [TARGET.values[label]]
    ]
    target = querist.Mealy.from_edges(edges, TARGET.initial)
    result = querist.learn(system := Waiting(target), "abc", learner)
    assert result.converged
    assert result.model.equivalent(target)
    assert result.evidence.instability is None
    assert result.cost.total == len(system.words) + sum(map(len, system.words))
    assert system.waits < result.cost.symbols / 3
    assert len(system.waited_at) == 30
    assert system.listens


@pytest.mark.parametrize("seed", range(8))
def test_a_reply_that_a_later_step_took_for_its_own_is_not_reported_as_noise(seed):
    target = querist.random_mealy(6, "abc", ["x", "silence"], seed=seed)
    result = querist.learn(Waiting(target), "abc")
    assert result.model.equivalent(target)
    assert result.evidence.instability is None


class Touchy(Waiting):
    hurried = 0

    def step_expecting(self, symbol, expected):
        self.hurried += 1
        self.reply(symbol)
        return "busy" if self.hurried % 3 == 0 else expected


class Limited(Waiting):
    """Refuses everything until the next reset, once so many steps in a row were hurried."""

    def __init__(self, limit=2, refusal="busy"):
        super().__init__()
        self.limit, self.refusal = limit, refusal

    def reset(self):
        self.hurried = 0
        super().reset()

    def reply(self, symbol):
        return self.refusal if self.hurried > self.limit else super().reply(symbol)

    def step(self, symbol):
        self.hurried *= self.hurried > self.limit
        return super().step(symbol)

    def step_expecting(self, symbol, expected):
        self.hurried += 1
        return super().step_expecting(symbol, expected)


def test_finding_that_hurry_harms_keeps_the_work_of_an_earlier_leg(tmp_path):
    options = {"journal": tmp_path / "journal", "effort": 3}
    first = querist.learn(Limited(), "abc", max_queries=150, **options)
    second = querist.learn(Limited(), "abc", max_queries=40, **options)
    assert "differently when hurried" in str(second.evidence)
    assert len(second.observations.answered) >= len(first.observations.answered)


def test_a_system_that_differs_when_hurried_is_no_longer_hurried():
    result = querist.learn(system := Touchy(), "abc", effort=0.3)
    assert result.model.equivalent(TARGET)
    assert "differently when hurried" in str(result.evidence)
    assert system.hurried < 100


@pytest.mark.parametrize("limit", [3, 8, 20])
@pytest.mark.parametrize("refusal", ["busy", "x"])
def test_a_limit_on_hurried_steps_stays_out_of_the_model(limit, refusal):
    for seed in range(5):
        result = querist.learn(Limited(limit, refusal), "abc", effort=0.3, seed=seed)
        assert result.converged
        assert result.model.equivalent(TARGET)


def test_one_wrong_answer_does_not_end_hurrying():
    class Slipping(Waiting):
        def reply(self, symbol):
            output = super().reply(symbol)
            return "slip" if self.words == [self.words[0]] and len(self.words[0]) == 2 else output

    result = querist.learn(Slipping(), "abc")
    assert result.model.equivalent(TARGET)
    assert result.evidence.instability is not None
    assert "hurried" not in str(result.evidence)


def test_a_familiar_surprise_is_taken_again_with_two_waits():
    waits, outputs = [], list(TARGET.run(word := "abcabcabcabc"))
    wrong = Job(word, [*outputs[:-1], "other"], hurried=len(word) - 1)
    with open_dispatcher(
        Source(system := Waiting(), "steps"), Meter(), DispatchSettings()
    ) as dispatcher:
        for _ in range(2):
            system.waits = 0
            assert dispatcher.run(wrong).outputs == outputs
            waits.append(system.waits)
    assert waits == [1 + len(word), 1 + 2]


@pytest.mark.parametrize("whole", [True, False])
def test_the_tour_listens_on_entering_each_state_and_after_each_kind_of_step(whole):
    model = querist.random_mealy(40, "abc", "xy", seed=1).minimize()
    entered, kinds, taken = set(), set(), set()
    for word, listen in transition_tour(model, whole=whole):
        states = [model.follow(word[:steps], model.initial) for steps in range(len(word) + 1)]
        entered |= {states[n] for n in listen if not n or states[n] != states[n - 1]}
        kinds |= {(word[n - 1], model.trace(word, model.initial)[n - 1]) for n in listen if n}
        taken |= set(zip(states, word))
    assert (len(entered), len(kinds)) == (len(model), 6)
    assert (len(taken) == 3 * len(model)) == whole


def test_a_system_that_chooses_is_still_diagnosed():
    class Choosing(Waiting):
        def reply(self, symbol):
            output = super().reply(symbol)
            return rng.choice("xy") if symbol == "c" else output

    rng = random.Random(0)
    with pytest.raises(querist.NondeterminismError):
        querist.learn(Choosing(), "abc")


class Shifted(RecordingSystem):
    """Each reply comes one step late, until the system has adapted."""

    waits_for_silence = False

    def __init__(self, adapts):
        super().__init__(TARGET)
        self.adapts, self.adapted = adapts, False

    def reset(self):
        self.unread = "hello"
        super().reset()

    def step(self, symbol):
        output, self.unread = self.unread, super().step(symbol)
        return self.unread if self.adapted else output

    def listen(self):
        if not self.adapted and len(self.words) > 5:
            self.adapted = self.adapts
            raise LateReply("a greeting came: set greeting", corrected=self.adapts)


def test_a_connector_that_adapts_starts_the_run_afresh(tmp_path):
    result = querist.learn(Shifted(True), "abc", effort=0.3, journal=tmp_path / "journal")
    assert result.converged
    assert result.model.equivalent(TARGET)
    assert "set greeting" in str(result.evidence)
    options = {"journal": tmp_path / "journal", "reuse_answers": True, "max_queries": 0}
    assert "hello" not in querist.learn(Shifted(True), "abc", **options).observations.outputs.values


def test_one_that_cannot_ends_the_run_and_names_the_setting():
    result = querist.learn(Shifted(False), "abc")
    assert result.stop_reason == "fault"
    assert "set greeting" in result.message


def test_stored_answers_become_states_without_listening_again():
    first = querist.learn(Waiting(), "abc", "ttt", effort=0.1)
    assert querist.learn(Waiting(), "abc", "ttt", resume=first, max_queries=0).rounds
