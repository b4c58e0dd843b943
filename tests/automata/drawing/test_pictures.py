import string
from xml.etree import ElementTree

import pytest

from querist.automata.drawing import Diagram, Edge, Node, layout, state_id
from querist.automata.errors import LimitError
from querist.automata.formats import save
from querist.automata.machines import DFA, Mealy, Moore, random_dfa
from querist.automata.regex import regex_dfa

SESSION = Mealy(
    ["hello", "ping", "echo", "data"],
    [[1, 0, 0, 2], [2, 1, 1, 2], [2, 2, 2, 2]],
    [["welcome", "pong", "pong", "closed"], ["closed", "pong", "echo", "secret"], ["closed"] * 4],
    names=["new", "open", "gone"],
)


def lines(diagram):
    return {(edge.source, edge.target): edge.lines for edge in diagram.edges}


def texts(svg):
    return [text.text.strip() for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_edges_are_merged_and_the_sink_is_folded_into_notes():
    diagram = SESSION.diagram()
    assert lines(diagram) == {
        (0, 1): (("hello", "welcome"),),
        (0, 0): (("ping, echo", "pong"),),
        (1, 1): (("ping", "pong"), ("echo", "echo")),
    }
    assert [node.lines for node in diagram.nodes] == [("new",), ("open",)]
    assert diagram.notes == (
        "Inputs that are not shown lead to the sink (gone), which always gives closed.",
        "From every state, it is reached by data.",
        "On the way there, data in open gives secret.",
    )


def test_show_all_has_an_edge_for_every_transition():
    diagram = SESSION.diagram(show_all=True)
    assert diagram.notes == ()
    for state in range(3):
        for symbol in SESSION.alphabet:
            assert diagram.edge_for(state, symbol).target == SESSION.successor(state, symbol)


@pytest.mark.parametrize(
    "machine",
    [
        regex_dfa("a[ab]*|b[ab]*"),
        DFA("a", [[0]], []),
        Mealy("ab", [[1, None], [1, 1]], ["xx", "yy"]),
        Moore("a", [[1], [2], [1]], "xyz"),
        DFA("a", [[0], [1]], [0]),
    ],
    ids=["accepting", "initial", "partial", "working cycle", "unreachable"],
)
def test_what_is_not_a_sink_is_not_folded(machine):
    assert len(machine.diagram().nodes) == len(machine)


def test_a_closed_connection_of_two_states_is_one_sink():
    rows = [[state + 1, 6, 7] for state in range(5)] + [[0, 6, 7], [6, 7, 6], [6, 7, 7]]
    outputs = [["ok", "closed", "closed"]] * 6 + [["closed", "closed", last] for last in "xy"]
    diagram = Mealy("abc", rows, outputs).diagram()
    assert len(diagram.nodes) == 6
    assert "(s6, s7)" in diagram.notes[0]


def test_long_lists_of_inputs_are_shortened():
    assert lines(regex_dfa("[a-f0-9.]").diagram()) == {(0, 1): ("'.', 0–9, a–f",)}
    letters = string.ascii_lowercase[::2]
    assert ("(all but a)",) in lines(regex_dfa("[^a]", letters).diagram()).values()
    assert ("(other inputs)",) in lines(regex_dfa(".*a", letters).diagram()).values()


def test_highlighted_steps_are_never_folded_and_everything_has_its_id():
    diagram = SESSION.diagram(highlight=SESSION.steps(["ping", "data"])).highlight(states=[2])
    assert diagram.edge_for(0, "ping").id == "edge-0-0-highlighted"
    assert diagram.edge_for(0, "echo").id == "edge-0-0"
    assert diagram.edge_for(0, "data").highlighted
    assert diagram.edge_for(1, "data") is None
    ids = [element.get("id") for element in ElementTree.fromstring(diagram.to_svg()).iter()]
    for wanted in [*map(state_id, range(3)), *(edge.id for edge in diagram.edges)]:
        assert ids.count(wanted) == 1


def test_symbols_stay_text():
    symbols = ["GET /x", 'a"b', "<Tab>", "a\\b", "\\N", "²", "&amp;", "]", "<img src='x'/>", "-->"]
    symbols += [200, None, ("a", 1), "\n", "\0", ""]
    rows = [[state + 1 if code == state else None for code in range(16)] for state in range(17)]
    shown = texts(Moore(symbols, rows, [*symbols, "007"], names=[*symbols, "z"]).diagram().to_svg())
    for text in [*symbols[:10], "200", "None", "('a', 1)"]:
        assert shown.count(text) == 3  # An input, an output and a name.
    assert {"'\\n'", "'\\x00'", "''", "007"} <= set(shown)


def test_empty_and_huge_labels_are_drawn():
    edges = (Edge(0, 1, ("", ("", ""))), Edge(1, 1, ("x" * 100_000,)), Edge(1, 0, ()))
    diagram = Diagram((Node(0, ()), Node(1, ("",), junction=True)), edges, notes=("",))
    assert "…" in texts(diagram.to_svg())


@pytest.mark.parametrize(
    ("suffix", "magic"), [("SVG", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_pictures_need_no_system_graphviz(suffix, magic, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PATH", "")
    save(SESSION, tmp_path / f"m.{suffix}", show_all=True)
    assert (tmp_path / f"m.{suffix}").read_bytes().startswith(magic)
    assert capfd.readouterr() == ("", "")


def test_notebooks_show_a_picture_if_there_can_be_one():
    assert "open" in texts(SESSION._repr_svg_())
    assert random_dfa(501, "abc")._repr_svg_() is None


@pytest.mark.parametrize(
    ("states", "inputs", "reason"),
    [(501, 3, "501 states"), (200, 9, "edges, and"), (100, 10, "tangled")],
)
def test_a_large_model_is_refused_before_any_layout(states, inputs, reason, tmp_path):
    with pytest.raises(LimitError, match=reason):
        save(random_dfa(states, range(inputs)), tmp_path / "m.svg")
    assert not list(tmp_path.iterdir())


def test_a_slow_layout_is_ended(monkeypatch):
    monkeypatch.setattr(layout, "MAX_SECONDS", 0.001)
    with pytest.raises(LimitError, match="layout took more than"):
        random_dfa(60, "abcde").diagram().to_svg()


def test_the_one_way_into_a_lock_out_is_drawn():
    rows = [[count + 1, 0] for count in range(3)] + [[3, 3]]
    diagram = Mealy(["bad", "good"], rows, [["no", "yes"]] * 3 + [["no", "no"]]).diagram()
    assert lines(diagram)[2, 3] == (("bad", "no"),)
