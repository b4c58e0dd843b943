import collections
import io
import json
import queue

import pytest

import querist
from querist import UsageError
from querist.queries.systems.aalpy_sul import AalpySystem
from querist.queries.systems.methods import Methods
from querist.queries.systems.parser import Parser


def run(system, *word):
    system.reset()
    return [system.step(symbol) for symbol in word]


def test_a_zero_argument_is_passed_and_exceptions_are_outputs():
    system = Methods(lambda: io.StringIO("x"), ["read", "seek(0)", "close()", "closed"])
    model = querist.learn(system).model
    assert len(model) == 3
    word = ["read", "read", "seek(0)", "read", "closed", "close()", "read"]
    assert model.run(word) == ("x", "", 0, "x", False, None, "ValueError")


def test_calls_with_names_keywords_and_functions():
    calls = {"put": "put('a', block=False)", "take": lambda box: box.get_nowait()}
    system = Methods(lambda: queue.Queue(1), calls)
    assert run(system, "take", "put", "put", "take") == ["Empty", None, "Full", "a"]


def test_nothing_survives_a_reset():
    calls = {"set": "setdefault('k', [])", "grow": lambda table: table["k"].append(1)}
    system = Methods({}, calls)
    assert (
        run(system, "set", "grow", "set") == run(system, "set", "grow", "set") == [(), None, (1,)]
    )


def test_results_become_values_that_can_be_stored():
    system = Methods(collections.deque([1]), ["copy", "__iter__"])
    assert run(system, "copy", "__iter__") == ["deque([1])", "<_deque_iterator>"]


@pytest.mark.parametrize("call", ["seek(open('x'))", "a.b()", "seek(", "f(**{})", ""])
def test_a_call_is_never_evaluated_as_code(call):
    with pytest.raises(UsageError, match="literal arguments"):
        Methods(io.StringIO, [call])


def test_a_misspelt_method_is_not_an_output():
    with pytest.raises(UsageError, match="has no 'raed'"):
        Methods(io.StringIO, ["raed"]).reset()


def test_a_parser_rejects_only_with_the_named_exceptions():
    assert [Parser(json.loads)(text) for text in ("null", "[")] == [True, False]
    with pytest.raises(TypeError):
        Parser(json.loads)(())


@pytest.mark.parametrize("kind", ["dfa", "moore", "mealy"])
def test_aalpy_systems_are_learned_unchanged(kind):
    pytest.importorskip("aalpy")
    from aalpy.SULs import AutomatonSUL

    from querist.automata.formats.aalpy import to_aalpy

    outputs = () if kind == "dfa" else ("xy",)
    target = getattr(querist, f"random_{kind}")(6, "ab", *outputs, seed=1)
    sul = AutomatonSUL(to_aalpy(target))
    assert querist.learn(AalpySystem(sul)).model.equivalent(target)


def test_every_pre_of_a_sul_has_its_post():
    calls = []

    class Sul:
        def pre(self):
            calls.append("pre")

        def post(self):
            calls.append("post")

        def step(self, letter):
            return letter

    result = querist.learn(AalpySystem(Sul()), "ab", effort=0.01)
    assert calls == ["pre", "post"] * result.cost.resets


def test_a_parser_keeps_the_copies_and_the_name_of_what_it_wraps():
    closed = []

    class Reader:
        def __init__(self, index=None):
            self.index, self.fingerprint = index, "reader 2.1"

        def __call__(self, text):
            assert self.index is not None
            return int(text)

        def spawn(self, index):
            return Reader(index)

        def close(self):
            closed.append(self.index)

    assert querist.learn(Parser(Reader()), "1-", workers=2, effort=0.1).converged
    assert sorted(closed, key=str) == [0, 1, None]
    assert Parser(Reader()).fingerprint.startswith("reader 2.1")
    assert not hasattr(Parser(int), "spawn")
