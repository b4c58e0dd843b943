"""Files that a release wrote must open in every later one. Never rewrite those in `stored`."""

from pathlib import Path

import pytest

import querist
from querist import DFA, PFA, Ball, Grammar, Mealy, Moore, Transducer, TreeAutomaton
from querist.automata.choosing import MDP, NondeterministicMealy
from querist.automata.formats.envelope import KINDS, to_document
from querist.automata.languages import NestedAutomaton
from querist.automata.nfa import NFA
from querist.automata.text import TEXT

STORED = Path(__file__).parent / "stored"
EDGES = [(0, "a", 0.5, 1), (1, 7, 0.25, 0)]
OUTCOMES = [(0, "a", "x", 1, 0.25, 1), (0, "a", None, 0, 0.75, 3), (1, 7, "x", 0, 1, 0)]
MODELS = {
    "dfa": DFA(["a", 7], [[1, None], [0, 1]], [1], 1, names=["even", "odd"]),
    "nfa": NFA(["a", 7], [[[0, 1], []], [[], [1]]], [1], [0, 1]),
    "moore": Moore(["a", 7], [[1, None], [0, 1]], [None, ("x", b"\xff")]),
    "mealy": Mealy(["a", 7], [[1, 0], [None, 0]], [["ok", 1.5], [None, True]]),
    "nondeterministic": NondeterministicMealy.from_weighted_edges(OUTCOMES, 0),
    "product": querist.MealyProduct(
        [Mealy(["a"], [[1], [0]], [["x"], [None]]), Mealy([7], [[0]], [[1.5]])]
    ),
    "mdp": MDP.from_weighted_edges(OUTCOMES, 0),
    "transducer": Transducer("ab", [[1, 0], [0, None]], [["x", ""], ["yy", ""]], [None, ">"], "<"),
    "pfa": PFA(["a", 7], EDGES, [0.5, 0.75]),
    "weighted": querist.WeightedAutomaton(["a", 7], EDGES, [-1.0, 2.0], {0: 1.0, 1: -3.0}),
    "ball": Ball(["a", 7], ["a", 7, 7], 1),
    "tree": TreeAutomaton({"z": 0, "s": 1}, [("z", [], 0), ("s", [0], 1), ("s", [1], 0)], [0]),
    "text": querist.regex_dfa("[a-zé]+", TEXT),
    "nested": NestedAutomaton.from_edges(
        [(0, 7, 1)], calls=[(0, "(", "x", 0)], returns=[(1, ")", "x", 1)], initial=0, accepting=[1]
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_version_1_of_every_kind_opens(kind):
    loaded = querist.load(STORED / f"{kind}-1.json")
    assert loaded.kind == kind
    assert to_document(loaded) == to_document(MODELS[kind])


def test_a_grammar_is_saved_and_loaded_as_lark(tmp_path):
    grammar = Grammar.from_lark('start: "a" start "b" | "a" "b"')
    querist.save(grammar, tmp_path / "g.lark")
    assert querist.load(tmp_path / "g.lark").equivalent(grammar)
    with pytest.raises(querist.FormatError, match="lark cannot hold a DFA"):
        querist.save(MODELS["dfa"], tmp_path / "g.lark")
