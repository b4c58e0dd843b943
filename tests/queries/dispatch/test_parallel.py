"""Workers in threads, in processes and on a Dask cluster."""

import multiprocessing
import os
import random
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from recording import RecordingFunction, RecordingSystem
from unruly import Logged

import querist
from querist import UsageError
from querist.queries.budget import Meter
from querist.queries.dispatch import Job, Reply
from querist.queries.dispatch.pool import Pool
from querist.queries.gateway import open_gateway

TARGET = querist.random_mealy(7, "abc", "xy", seed=1)


class Jittery(RecordingSystem):
    """Its instances finish in no particular order, and share a list of themselves."""

    def __init__(self, machine, instances):
        super().__init__(machine)
        self.instances = instances

    def spawn(self, index):
        self.instances[index] = Jittery(self._machine, self.instances)
        return self.instances[index]

    def reset(self):
        time.sleep(random.random() / 2000)
        return super().reset()


def run(target, workers, learner="auto", **options):
    instances = {}
    system = Jittery(target, instances)
    result = querist.learn(system, "abc", learner, workers=workers, effort=0.2, **options)
    assert sorted(instances) == list(range(workers))
    words = sorted(word for instance in instances.values() for word in instance.words)
    assert (result.cost.resets, result.cost.symbols) == (len(words), sum(map(len, words)))
    return result, words


@pytest.mark.parametrize("learner", ["auto", "lstar", "ttt"])
def test_queries_depend_on_the_seed_alone_and_the_model_not_on_the_workers(learner):
    (first, asked), (_, again) = run(TARGET, 4, learner), run(TARGET, 4, learner)
    assert asked == again
    alone = querist.learn(TARGET, learner=learner, effort=0.2).model
    assert first.model.equivalent(TARGET)
    assert first.model.transitions == alone.transitions


def test_outputs_on_states():
    target = querist.random_moore(5, "abc", [0, None, "0"], seed=1)
    assert run(target, 3, outputs_on="states")[0].model.equivalent(target)


def test_the_budget_is_kept_and_every_query_paid_for_is_stored():
    for budget in (0, 1, 5, 17):
        result, words = run(TARGET, 4, "lstar", max_queries=budget)
        assert len(words) == budget
        assert all(result.observations.known(TARGET.alphabet.encode(word)) for word in words)


def test_a_function_is_shared_and_asked_no_word_twice():
    target = querist.random_dfa(8, "abc", seed=2)
    function = RecordingFunction(target)
    result = querist.learn(function, "abc", workers=4, effort=0.3)
    assert result.model.equivalent(target)
    assert result.cost.resets == len(function.words) == len(set(function.words))


def test_all_workers_are_in_the_system_at_once():
    barrier = multiprocessing.Barrier(4)
    with open_gateway(lambda word: barrier.wait(20) >= 0, "abcd", workers=4) as gateway:
        assert len(set(gateway.ask_all([((code,), 0) for code in range(4)]))) == 4


def test_a_walk_that_runs_alone_can_be_continued():
    meter = Meter()
    with open_gateway(TARGET, "abc", meter, workers=4) as gateway:
        node = 0
        for code in (0, 1, 2, 1):
            node = gateway.ask((code,), node)
            assert gateway.position == node
        assert (meter.resets, meter.symbols) == (1, 4)
        assert gateway.tree.outputs.values[gateway.tree.label[node]] == TARGET.answer("abcb")
        list(gateway.walk_all([((1,), (0,), 0), ((2,), (0,), 0)]))
        assert gateway.position is None


def test_one_instance_cannot_serve_several_workers():
    with pytest.raises(UsageError, match="2 workers cannot share one RecordingSystem"):
        querist.learn(RecordingSystem(TARGET), "abc", workers=2)


def assert_each_instance_closed_once(system):
    opened = system.events("open")
    assert len({index for index, _ in opened}) == len(opened)
    assert sorted(system.events("close")) == sorted(opened)


def test_a_thread_executor_gives_the_same_queries_as_any_other(tmp_path):
    system = Logged(TARGET, tmp_path / "log")
    with ThreadPoolExecutor(3) as executor:
        result = querist.learn(system, "abc", executor=executor, effort=0.2)
    assert result.model.equivalent(TARGET)
    assert {index for index, _ in system.events("open")} <= {"0", "1", "2"}
    assert_each_instance_closed_once(system)

    system = Logged(TARGET, tmp_path / "other log")
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as executor:
        remote = querist.learn(system, "abc", executor=executor, effort=0.2)
        failed = querist.learn(lambda word: True, "a", executor=executor)
    assert remote.cost == result.cost
    assert remote.cost.resets == len(system.events("reset"))
    assert os.getpid() not in {pid for _, pid in system.events("reset")}
    assert_each_instance_closed_once(system)
    assert "must be picklable" in failed.message
    assert failed.cost.resets == 0


def test_a_dask_cluster_survives_the_death_of_a_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    system, killed = Logged(TARGET, tmp_path / "log", delay=0.002), []

    def kill_a_worker(hypothesis):
        if not killed:
            killed.append(system.events("reset")[-1][1])
            assert killed != [os.getpid()]
            os.kill(killed[0], signal.SIGKILL)

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path,
        silence_logs=50,
    ) as cluster:
        address = cluster.scheduler_address
        result = querist.learn(
            system, "abc", "ttt", executor=address, effort=0.1, on_hypothesis=kill_a_worker
        )
    assert result.converged
    assert result.model.equivalent(TARGET)
    retries = result.cost.by_kind["retry"]
    assert 0 <= result.cost.resets - len(system.events("reset")) <= retries
    survivors = [event for event in system.events("open") if event[1] not in killed]
    assert sorted(system.events("close")) == sorted(survivors)


def test_a_job_that_goes_on_from_the_last_gets_its_instance_however_threads_race():
    class Worker:
        def run(self, job):
            played.append((self, job.continues))
            return Reply(job)

    played, waiting = [], []
    pool = Pool([Worker(), Worker()], Meter(), threading.Event())
    pool.submit(Job(("a",)), lambda reply: None)()
    pool._threads.submit = lambda *call: waiting.append(call)
    pool.submit(Job(("b",), continues=True), lambda reply: None)
    pool.submit(Job(("b",)), lambda reply: None)
    for task, *arguments in reversed(waiting):  # The later job's thread wins the race.
        task(*arguments)
    pool.close()
    (first, _), (other, _), (continued, done) = played
    assert done
    assert continued is first
    assert other is not first
