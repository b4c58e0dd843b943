"""What a gateway asks of the system, by the direct route and by the one through a journal."""

import random
from contextlib import ExitStack

import pytest
from recording import RecordingFunction, RecordingSystem

import querist
from querist.queries.gateway import open_gateway
from querist.queries.tree import ROOT

TARGET = querist.random_mealy(5, "ab", "xy", seed=1)
A, B = 0, 1


@pytest.fixture(params=["direct", "journalled"])
def connect(request, tmp_path):
    journal = tmp_path / "journal" if request.param == "journalled" else None
    with ExitStack() as stack:
        yield lambda system: stack.enter_context(open_gateway(system, "ab", journal=journal))


def spelled(system):
    return ["".join(word) for word in system.words]


def test_steps_answer_prefixes_and_go_on_without_a_reset(connect):
    gateway = connect(system := RecordingSystem(TARGET))
    for word in [(A, B), (A,), (A, B, B), (B,), (A, B, B), (A, A)]:
        assert gateway.tree.word(gateway.ask(word)) == word
    assert spelled(system) == ["abb", "b", "aa"]
    assert (gateway.meter.resets, gateway.meter.symbols) == (3, 6)


def test_a_batch_asks_no_prefix_of_another_word(connect):
    gateway = connect(system := RecordingSystem(TARGET))
    nodes = gateway.ask_all([((A,), ROOT), ((B,), ROOT), ((A, B), ROOT), ((A,), ROOT)])
    assert sorted(spelled(system)) == ["ab", "b"]
    assert list(map(gateway.tree.word, nodes)) == [(A,), (B,), (A, B), (A,)]


def test_a_walk_ends_at_the_first_surprise(connect):
    gateway = connect(system := RecordingSystem(TARGET))
    expected = [gateway.tree.outputs.code(v) for v in (TARGET.answer("a"), "z", "z")]
    for _ in range(2):
        assert gateway.tree.word(gateway.walk((A, B, A), expected)) == (A, B)
    assert spelled(system) == ["ab"]
    assert gateway.position == gateway.tree.find((A, B))


def test_a_word_says_nothing_about_its_prefixes(connect):
    gateway = connect(function := RecordingFunction(TARGET))
    gateway.ask((A, B))
    [row] = gateway.ask_grid([gateway.tree.find((A,))], [(), (B,), (B, B)])
    assert spelled(function) == ["ab", "a", "abb"]
    values = [gateway.tree.outputs.values[gateway.tree.label[node]] for node in row]
    assert values == [TARGET.answer(word) for word in ("a", "ab", "abb")]


def test_outputs_that_python_calls_equal_stay_apart(connect):
    cycle = querist.Mealy(
        "ab", [[(q + 1) % 4, q] for q in range(4)], [[v, v] for v in (1, True, 1.0, "1")]
    )
    gateway = connect(RecordingSystem(cycle))
    assert len(set(gateway.tree.labels_above(gateway.ask((A,) * 4), 4))) == 4


def test_both_routes_put_the_same_queries(tmp_path):
    asked = []
    for journal in (None, tmp_path / "journal"):
        system, rng = RecordingSystem(TARGET), random.Random(0)
        with open_gateway(system, "ab", journal=journal) as gateway:
            labels, end = [0, 0, *map(gateway.tree.outputs.code, "xy")], ROOT
            for _ in range(300):
                size, start = rng.randrange(5), rng.choice([end, rng.randrange(len(gateway.tree))])
                word = tuple(rng.choices((A, B), k=size))
                end = gateway.walk(word, rng.choices(labels, k=size), start)
        asked.append((system.words, gateway.tree.label, gateway.meter.cost()))
    assert asked[0] == asked[1]
