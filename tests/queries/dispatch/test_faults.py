"""A hang, a crash or Ctrl-C: clean-up runs once, answers stay, and there is a model."""

import signal
import socket
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from recording import RecordingSystem
from unruly import Failing

import querist
from querist import SystemFault

TARGET = querist.random_mealy(6, "ab", "xy", seed=1)
LIMIT = 0.6  # Long enough for a sound step on a loaded machine.


def spin():
    while True:
        with suppress(Exception):
            sum(range(100))


def block():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.recv(1)


def drop():
    raise SystemFault("the connection was closed")


def assert_salvaged(result, system):
    assert not result.converged
    assert system.closed == 1
    assert len(result.model) > 1
    assert result.model.is_complete
    tree = result.observations
    for word in system.words[: system.at - 1]:
        assert tree.outputs.values[tree.known(tree.alphabet.encode(word))] == TARGET.answer(word)


@pytest.mark.parametrize("journal", [False, True])
@pytest.mark.parametrize(
    ("failure", "reason", "message"),
    [
        (lambda: 1 / 0, "fault", "raised ZeroDivisionError on "),
        (lambda: sys.exit(2), "fault", "raised SystemExit"),
        (drop, "fault", ": the connection was closed"),
        (block, "fault", "no answer within 0.6 s"),
        (lambda: signal.raise_signal(signal.SIGINT), "interrupted", "interrupted"),
    ],
)
def test_the_run_ends_in_good_order(failure, reason, message, journal, tmp_path):
    system, handler = Failing(TARGET, 25, failure), signal.getsignal(signal.SIGURG)
    path = tmp_path / "journal" if journal else None
    result = querist.learn(system, "ab", step_timeout=LIMIT, journal=path)
    assert result.stop_reason == reason
    assert message in result.message
    assert result.cost.resets == len(system.words)
    assert signal.getsignal(signal.SIGURG) == handler
    assert_salvaged(result, system)


def test_a_loop_that_swallows_exceptions_is_ended_outside_the_main_thread():
    system = Failing(TARGET, 25, spin)
    system.step_timeout = LIMIT
    with ThreadPoolExecutor(1) as elsewhere:
        result = elsewhere.submit(querist.learn, system, "ab").result()
    assert "no answer within" in result.message
    assert_salvaged(result, system)


def test_a_hung_function_names_its_word():
    result = querist.learn(lambda word: word == "b" and block(), "ab", step_timeout=LIMIT)
    assert "no answer within 0.6 s on b;" in result.message


def test_max_seconds_ends_a_step_that_is_within_its_own_limit():
    system = Failing(TARGET, 1, block)
    assert querist.learn(system, "ab", max_seconds=0.3).stop_reason == "max_seconds"
    assert system.closed <= 1


def test_time_spent_outside_the_system_is_not_a_hang():
    def ponder(hypothesis):
        time.sleep(2 * LIMIT)
        return True

    result = querist.learn(TARGET, step_timeout=LIMIT, on_hypothesis=ponder)
    assert result.stop_reason == "requested"


@pytest.mark.parametrize("failure", ["hang", "raise", "interrupt"])
def test_one_failing_worker_ends_the_run_and_every_instance_is_closed_once(failure):
    released, instances = threading.Event(), []
    main = threading.main_thread().ident
    failures = {
        "hang": released.wait,
        "raise": lambda: 1 / 0,
        "interrupt": lambda: (signal.pthread_kill(main, signal.SIGINT), released.wait()),
    }
    once = threading.Lock()

    class Template(RecordingSystem):
        def spawn(self, index):
            fail = lambda: once.acquire(blocking=False) and failures[failure]()  # noqa: E731
            instances.append(Failing(TARGET, 30, fail))
            return instances[-1]

    limit = 30 if failure == "interrupt" else LIMIT
    result = querist.learn(Template(TARGET), "ab", workers=3, step_timeout=limit, effort=100)
    released.set()
    assert result.stop_reason == ("interrupted" if failure == "interrupt" else "fault")
    assert [instance.closed for instance in instances] == [1, 1, 1]
    assert result.cost.resets == sum(len(instance.words) for instance in instances)
    assert len(result.model) > 1


@pytest.mark.parametrize("failure", [lambda: 1 / 0, block])
def test_a_failing_clean_up_does_not_cost_the_result(failure, caplog):
    system = RecordingSystem(TARGET)
    system.close = failure
    assert querist.learn(system, "ab", step_timeout=LIMIT).converged
    assert "close()" in caplog.text


@pytest.mark.parametrize("workers", [1, 2])
def test_a_system_that_cannot_be_made_is_a_clear_error(workers):
    with pytest.raises(SystemFault, match="raised TypeError before any input"):
        querist.learn(RecordingSystem, "ab", workers=workers)


class Database:
    def __init__(self):
        self.connection = sqlite3.connect(":memory:")

    def reset(self):
        self.connection.rollback()

    def step(self, statement):
        with suppress(sqlite3.OperationalError):
            self.connection.execute(statement)
            return "ok"
        return "refused"

    def close(self):
        self.connection.close()


@pytest.mark.parametrize("workers", [1, 3])
def test_an_instance_stays_in_the_thread_that_made_it(workers, caplog):
    with ThreadPoolExecutor(3) as threads:
        for executor in (None, threads):
            inputs = ["begin", "commit"]
            result = querist.learn(Database, inputs, workers=workers, executor=executor, effort=0.1)
            assert result.converged
            assert len(result.model) == 2
    assert not caplog.text
