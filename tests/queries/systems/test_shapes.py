"""Asynchronous systems, functions that answer every step, and what is slow in each."""

import asyncio
import re
import time

import pytest
from recording import RecordingSystem

import querist

TARGET = querist.random_mealy(5, "ab", "xy", seed=1)
LANGUAGE = querist.random_dfa(4, "ab", seed=1)


class Asynchronous:
    def __init__(self):
        self.loop, self.inner = asyncio.get_running_loop(), RecordingSystem(TARGET)

    async def reset(self):
        self.inner.reset()

    async def step(self, symbol):
        await asyncio.sleep(0)
        assert asyncio.get_running_loop() is self.loop
        return self.inner.step(symbol)


@pytest.mark.parametrize("workers", [1, 2])
def test_each_instance_is_awaited_on_one_loop_even_from_a_notebook(workers):
    async def cell():
        return querist.learn(Asynchronous, "ab", effort=0.3, workers=workers)

    assert asyncio.run(cell()).model.equivalent(TARGET)


def test_an_asynchronous_function():
    async def accepts(word):
        return LANGUAGE.accepts(word)

    assert querist.learn(accepts, "ab", effort=0.1).model.equivalent(LANGUAGE)
    with pytest.raises(querist.UsageError, match="async def"):
        querist.learn(lambda word: accepts(word), "ab")


@pytest.mark.parametrize("container", [list, tuple, "".join])
@pytest.mark.parametrize("learner", ["auto", "lstar"])
def test_a_function_that_gives_every_output_is_a_mealy_machine(container, learner, tmp_path):
    calls = []

    def outputs(word):
        calls.append(word)
        return container(TARGET.run(word))

    options = {"journal": tmp_path / "journal", "effort": 0.1}
    first = querist.learn(outputs, "ab", learner, max_queries=15, **options)
    result = querist.learn(outputs, "ab", learner, **options)
    assert result.converged
    assert result.model.equivalent(TARGET)
    assert first.cost.resets + result.cost.resets == result.whole_cost.resets == len(calls)


def test_a_function_that_echoes_only_short_words_is_a_moore_machine():
    assert len(querist.learn(lambda word: word[:2], "ab", effort=0.1).model) == 7


def test_a_sul_that_overrides_query():
    base = pytest.importorskip("aalpy.base")

    class Batched(base.SUL):
        def pre(self):
            pass

        post = pre

        def step(self, letter):
            pass

        def query(self, word):
            return list(TARGET.run(word))

    for system in (Batched, Batched()):
        assert querist.learn(system, "ab", effort=0.1).model.equivalent(TARGET)


def test_the_time_limit_holds_in_code_that_lets_no_thread_run():
    result = querist.learn(lambda _: re.match(r"(a+)+$", "a" * 60 + "b"), "a", step_timeout=0.3)
    assert "no answer within 0.3 s" in result.message


def test_a_slow_reset_is_priced_and_the_price_can_be_given():
    class SlowReset(RecordingSystem):
        def reset(self):
            time.sleep(0.012)
            super().reset()

    assert querist.learn(SlowReset(TARGET), "ab", "lstar", max_queries=12).cost.reset_cost >= 16
    assert querist.learn(RecordingSystem(TARGET), "ab", effort=0.1).cost.reset_cost == 1
    given = querist.learn(SlowReset(TARGET), "ab", reset_cost=7, max_queries=12)
    assert given.cost.reset_cost == 7
