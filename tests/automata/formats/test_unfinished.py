"""The mark of a model whose learning stopped early, and writes that fail."""

import os
import pickle
import subprocess
import sys

import pytest

import querist
from querist.automata.balls import Ball
from querist.automata.errors import FormatError
from querist.automata.formats import check_destination, holds_finished_model
from querist.automata.machines import random_dfa, random_mealy, random_moore
from querist.automata.probabilistic import random_pfa
from querist.automata.transducers import Transducer
from querist.automata.trees import Grammar

REASON = 'the budget of "10" queries */ was spent -> label'
DFA, MEALY, MOORE = random_dfa(3, "ab"), random_mealy(3, "ab", "xy"), random_moore(3, "ab", "xy")
PFA, BALL = random_pfa(2, "ab"), Ball("ab", "ab", 1)
TRANSDUCER = Transducer("a", [[0]], [["x"]], [""])
GRAMMAR = Grammar.from_lark('start: "a" start | "b"')
MODELS = [DFA, MEALY, MOORE, PFA, BALL, TRANSDUCER, GRAMMAR]


@pytest.mark.parametrize(
    ("model", "suffix"),
    [*((m, "json") for m in MODELS), *((m, "dot") for m in MODELS[:3]), (GRAMMAR, "lark")],
    ids=repr,
)
def test_files_keep_the_mark(model, suffix, tmp_path):
    path = tmp_path / f"m.{suffix}"
    assert querist.save(model.as_unfinished(REASON), path) == path
    assert querist.load(path).unfinished == REASON
    assert not holds_finished_model(path)
    querist.save(model, path)
    assert holds_finished_model(path)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_pictures_and_copies_keep_the_mark(model):
    marked = pickle.loads(pickle.dumps(model.as_unfinished(REASON)))
    assert "unfinished" in repr(marked)
    assert [note for note in marked.diagram().notes if REASON in note]
    assert marked.diagram().notes[:-1] == model.diagram().notes


@pytest.mark.parametrize(
    ("model", "derive"),
    [
        (DFA, lambda m: m.minimize()),
        (DFA, lambda m: m.with_alphabet("abc").complete()),
        (DFA, lambda m: m.with_alphabet("abc").minimize()),
        (DFA, lambda m: m.trim()),
        (DFA, lambda m: ~m),
        (DFA, lambda m: DFA & m),
        (DFA, lambda m: PFA.given(m)),
        (MEALY, lambda m: MEALY.product(other=m)),
        (MOORE, lambda m: m.product(MOORE)),
        (PFA, lambda m: m.after("").normalized().support()),
        (BALL, lambda m: m.to_dfa()),
        (TRANSDUCER, lambda m: m.onward().minimize().domain()),
        (GRAMMAR, lambda m: m.minimize()),
    ],
)
def test_derived_models_keep_the_mark(model, derive):
    assert derive(model.as_unfinished(REASON)).unfinished == REASON
    assert derive(model).unfinished is None


def test_an_unfinished_model_is_saved_beside_a_finished_one(tmp_path):
    path = querist.save(MEALY, tmp_path / "good.json")
    with pytest.warns(UserWarning, match="good.partial.json"):
        beside = querist.save(DFA.as_unfinished(REASON), path)
    assert querist.load(path).equivalent(MEALY)
    assert querist.load(beside).equivalent(DFA)


def test_a_name_that_is_too_long_is_refused_up_front(tmp_path):
    with pytest.raises(FormatError, match="too long"):
        check_destination(tmp_path / ("n" * 300 + ".json"))


def test_a_write_that_runs_out_of_room_leaves_the_old_file_and_no_other(tmp_path):
    querist.save(DFA, tmp_path / "m.json")
    program = """
import resource, querist
model = querist.random_dfa(500, "ab")
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    querist.save(model, "m.json")
except querist.FormatError as error:
    print(error)
"""
    said = subprocess.check_output([sys.executable, "-B", "-c", program], cwd=tmp_path, text=True)
    assert said.startswith("cannot write m.json")
    assert os.listdir(tmp_path) == ["m.json"]
    assert querist.load(tmp_path / "m.json").equivalent(DFA)
