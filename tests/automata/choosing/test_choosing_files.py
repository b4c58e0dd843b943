import json
from pathlib import Path

import pytest
from aalpy.utils import load_automaton_from_file, save_automaton_to_file

from querist.automata.choosing import MDP, NondeterministicMealy
from querist.automata.choosing.generate import with_second_outcomes
from querist.automata.errors import FormatError
from querist.automata.formats import load, save
from querist.automata.formats.aalpy import from_aalpy, to_aalpy
from querist.automata.machines import random_mealy

CORPUS = Path(__file__).parents[4] / "shared" / "corpus"
AWKWARD = ["a:0.5", 'x*/"y', "label -> b", 7, ("t", None), "&#58;"]
PLAIN = with_second_outcomes(random_mealy(5, "ab", "xyz", seed=2), 4)


@pytest.mark.parametrize("kind", [MDP, NondeterministicMealy])
@pytest.mark.parametrize("suffix", [".json", ".dot"])
def test_a_file_holds_the_whole_model(tmp_path, kind, suffix):
    edges = [
        (state, symbol, output, "q" if seen == 1 else "p", seen / 21, seen)
        for state in "pq"
        for symbol in AWKWARD
        for seen, output in enumerate(AWKWARD, 1)
    ]
    model = kind.from_weighted_edges(edges, "q").as_unfinished("interrupted")
    loaded = load(save(model, tmp_path / f"model{suffix}"))
    assert (type(loaded), loaded.unfinished) == (kind, "interrupted")
    assert loaded.equivalent(model)
    assert loaded.name(loaded.initial) == "q"
    assert [loaded.outcome(0, "a:0.5", output).seen for output in AWKWARD] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(("model", "dialect"), [(PLAIN, "smm"), (PLAIN.without_chances(), "onfsm")])
def test_aalpy_and_querist_read_each_other(tmp_path, model, dialect):
    assert from_aalpy(to_aalpy(model)).equivalent(model)
    path = save(model, tmp_path / "ours.dot")
    assert from_aalpy(load_automaton_from_file(path, dialect)).equivalent(model)
    save_automaton_to_file(to_aalpy(model), tmp_path / "theirs")
    loaded = load(tmp_path / "theirs.dot")
    assert type(loaded) is type(model)
    assert loaded.equivalent(model)


def test_an_mdp_with_outputs_on_states(tmp_path):
    peer = to_aalpy(PLAIN).to_mdp()
    save_automaton_to_file(peer, tmp_path / "theirs")
    assert load(tmp_path / "theirs.dot").equivalent(PLAIN)
    assert from_aalpy(peer).equivalent(PLAIN)


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
@pytest.mark.parametrize("name", ["first_grid", "faulty_car_alarm", "mqtt"])
def test_published_mdps_load_as_in_aalpy(name):
    path = CORPUS / "stochastic" / f"{name}.dot"
    assert load(path).equivalent(from_aalpy(load_automaton_from_file(path, "mdp")))


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (["a/x:0.33", "a/y:0.33", "a/z:0.33"], "mdp"),
        (["a:1.0", "b:1.0"], "mdp"),
        (["a:1", "b:0"], "dfa"),
        (["a/x:1", "b/y:1"], "mealy"),
        (["a/x", "a/x"], "mealy"),
        (["a/x", "a/y"], "nondeterministic"),
        (["get/HTTP:1.1"], "mealy"),
    ],
)
def test_the_labels_decide_the_kind(tmp_path, labels, kind):
    edges = "".join(f's -> s [label="{label}"];' for label in labels)
    (tmp_path / "m.dot").write_text(f"digraph g {{ {edges} }}")
    assert load(tmp_path / "m.dot").kind == kind


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"to": 9}, '"to" is 9, but there are 5 states'),
        ({"chance": None}, "None for a probability"),
        ({"chance": 0.01}, "add up to"),
        ({"seen": -1}, "-1 for a count"),
    ],
)
def test_damaged_json_is_refused(tmp_path, change, message):
    path = save(PLAIN, tmp_path / "m.json")
    document = json.loads(path.read_text())
    document["outcomes"][0][0][0] |= change
    path.write_text(json.dumps(document))
    with pytest.raises(FormatError, match=message):
        load(path)


def test_prism_export(tmp_path):
    edges = [(0, "go on", "a\nb", 1, 0.25), (0, "go on", "a b", 0, 0.75), (1, "go-on", "a b", 0, 1)]
    lines = save(MDP.from_edges(edges, 0), tmp_path / "m.prism").read_text().splitlines()
    assert [line for line in lines if "->" in line or line.startswith("label")] == [
        "  [in_go_on] state=0 -> 0.25:(state'=1)&(last'=1) + 0.75:(state'=0)&(last'=2);",
        "  [in_go_on_1] state=1 -> (state'=0)&(last'=2);",
        'label "out_a_nb" = last=1; // the output "\'a\\\\nb\'"',
        "label \"out_a_b\" = last=2; // the output 'a b'",
    ]
