import csv
from pathlib import Path

import pytest

from querist.automata.errors import FormatError, LimitError
from querist.automata.formats import load
from querist.automata.formats.dot.reader import loads
from querist.automata.formats.dot.writer import dumps
from querist.automata.machines import DFA, Mealy, Moore

CORPUS = Path(__file__).parents[4].parent / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is absent")

TIDY = """digraph g {
s0 -> s1 [label="a/1"];
s0 -> s0 [label="b/0"];
s1 -> s0 [label="a/0"];
__start0 -> s0;
}
"""
EXPECTED = Mealy("ab", [[1, 0], [0, None]], ["10", "0-"])


@pytest.mark.parametrize(
    "text",
    [
        TIDY,
        TIDY.replace("label=", "label = "),
        TIDY.replace("/", " / "),
        TIDY.replace("a/", "a / "),
        TIDY.replace("\n", " "),
        TIDY.replace("\n", "\r\n"),
        TIDY.replace("\n", "\r"),
        "\ufeff" + TIDY,
        "strict " + TIDY,
        "# a title\n\n" + TIDY + "\n// the end",
        TIDY.replace("__start0", '// s1 -> s1 [label="b/1"];\n/* s1 -> s2 */ __start0'),
        TIDY.replace("__start0", "init [shape=point]; init"),
        TIDY.replace("__start0", '""'),
        TIDY.replace("__start0 -> s0", 'init [shape=point]; init -> s0 [label="start"]'),
        TIDY.replace("__start0 -> s0", 'init [style=invis]; init -> s0 [label="start"]'),
        TIDY.replace("__start0 -> s0", 'init [label=""]; init -> s0 [label="start"]'),
        TIDY.replace("__start0 -> s0", "s0 -> init [dir=back]"),
        TIDY.replace("__start0 -> s0;", "").replace("{", '{ title [label="On / off"];'),
        TIDY.replace("__start0 -> s0;", "").replace("{", "{ node [shape=plaintext];"),
        TIDY.replace("__start0", "s1 -> s1 [style=invis]; __start0"),
        TIDY.replace("s1 -> s0 [", "s0 -> s1 [dir=back, "),
        TIDY.replace("s1 -> s0 [", "s0 -> s1 [dir=both, arrowhead=none, "),
        TIDY.replace("label=", "xlabel="),
        TIDY.replace("s1 -> s0", "s1:n -> s0:f0:sw"),
        TIDY.replace('s1 -> s0 [label="a/0"];', 'subgraph { edge [label="a/0"]; s1 -> s0 }'),
        TIDY.replace("__start0 -> s0;", ""),
        TIDY.replace('"a/1"', "<a<br />1>").replace('"b/0"', "<<b>b</b> / 0>"),
        TIDY.replace('"a/1"', "<<table><tr><td>a</td><td>/</td><td>1</td></tr></table>>"),
    ],
)
def test_an_untidy_file_gives_the_same_model(text, tmp_path):
    (tmp_path / "m.gv").write_bytes(text.encode())
    model = load(tmp_path / "m.gv")
    assert (model.alphabet, model.transitions) == (EXPECTED.alphabet, EXPECTED.transitions)
    assert model.equivalent(EXPECTED)
    assert not model.is_complete


@pytest.mark.parametrize(
    ("label", "steps"),
    [
        ("<a | b<br />x / y>", {"a": "x / y", "b": "x / y"}),
        ('"GET /x / 200"', {"GET /x": "200"}),
        ('"GET /x/200"', {"GET /x": "200"}),
        ('"007/a/b"', {"007": "a/b"}),
        ('"a / "', {"a": ""}),
        (r'"a/1\nb/2"', {"a": "1", "b": "2"}),
        (r'"a\"b/&lt;c&copy"', {'a"b': "<c&copy"}),
        ('"<br>/<b>"', {"<br>": "<b>"}),
        ("<<b>i</b>/o>", {"i": "o"}),
        ('<<b>i</b>/o>]; p -> p [label="<b>i</b>/o"', {"i": "o", "<b>i</b>": "o"}),
        ('"x,y/0"', {"x": "0", "y": "0"}),
        ('"x, y / 0,1"', {"x": "0,1", "y": "0,1"}),
        ('"x/0, y/1"', {"x": "0", "y": "1"}),
        ('"x / 0; y,z / 1"', {"x": "0", "y": "1", "z": "1"}),
        (r'"x/0,\ny/1"', {"x": "0", "y": "1"}),
        ('"GET / text/html, text/plain"', {"GET": "text/html, text/plain"}),
        ('"SYN(V,V,0) / ACK(1,2)"', {"SYN(V,V,0)": "ACK(1,2)"}),
        (r'"to \H/from \T"', {"to p": "from p"}),
        (r'"\\H/1"', {r"\H": "1"}),
        ('"", xlabel="a/1"', {"a": "1"}),
        ('"a/" + "1"', {"a": "1"}),
    ],
)
def test_mealy_labels(label, steps):
    model = loads(f"strict digraph {{ p -> p [label={label}] }}")
    assert {symbol: model.output(0, symbol) for symbol in model.alphabet} == steps


def test_moore_labels():
    model = loads('digraph { p [label="0 / a"]; q [label="{ A | beep }"]; p -> q [label=1] }')
    assert isinstance(model, Moore)
    assert (model.answer([]), model.answer(["1"])) == ("a", "beep")


@pytest.mark.parametrize(
    ("edges", "alphabet"),
    [
        ('p -> q [label="0, 1"]; q -> q [label=1]', ("0", "1")),
        ('p -> q [label="a,b"]', ("a", "b")),
        ('p -> q [label="a&#44;b"]', ("a,b",)),
        ('p -> q [label="SELECT a, b FROM t"]', ("SELECT a, b FROM t",)),
        ('p -> q [label="0,1"]; p -> p [label="1,1"]', ("0,1", "1,1")),
        ('p -> q [label="f(a,b)"]; q -> q [label="g(a,b)"]', ("f(a,b)", "g(a,b)")),
        ('p -> q [label="a/0"]; p -> p [label="a/1"]', ("a/0", "a/1")),
        ('p -> q [label="a&#47;0"]', ("a/0",)),
        ('q -> p [label="GET /z"]; p -> q [label="GET /a"]', ("GET /z", "GET /a")),
    ],
)
def test_dfa_labels(edges, alphabet):
    model = loads(f"digraph {{ __start0 -> p; q [shape=doublecircle]; {edges} }}")
    assert isinstance(model, DFA)
    assert model.alphabet == alphabet


def test_record_ports_are_not_drawn():
    model = loads("""digraph { node [shape=record]; p [label="<f0> \\N|<f1> red"];
        q [label="{<f0> go|<f1> \\<green\\>}"]; p:f1 -> q:f0 [label=t] }""")
    assert (model.names, model.answer(""), model.answer("t")) == (("p", "go"), "red", "<green>")


def test_an_arrow_at_both_ends_is_two_transitions():
    assert loads('digraph { p -> q [label="t/1", dir=both] }').transitions == ((1,), (0,))


TOGGLE = 'p [label="off"]; q [label="on"]; p -> q [label="t"]; q -> p [label="t"]'


def test_a_graph_without_outputs_or_accepting_states_must_say_its_kind():
    with pytest.raises(FormatError, match="querist=moore if the states' labels"):
        loads(f"digraph {{ {TOGGLE} }}")
    assert loads(f"digraph {{ querist=moore; {TOGGLE} }}").run("tt") == ("on", "off")
    assert loads(f"digraph {{ querist=dfa; {TOGGLE} }}").shortest_accepted() is None
    assert loads("digraph { s0 -> s0 [label=a] }").shortest_accepted() is None


@pytest.mark.parametrize("path", ["/t", "GET /t"])
def test_a_path_is_not_taken_for_an_output(path):
    toggle = TOGGLE.replace('"t"', f'"{path}"')
    with pytest.raises(FormatError, match="querist=moore"):
        loads(f"digraph {{ {toggle} }}")
    assert loads(f"digraph {{ querist=moore; {toggle} }}").answer([path]) == "on"


def test_an_nfa_is_not_taken_for_a_dfa_whose_inputs_have_commas():
    with pytest.raises(ValueError, match="two transitions on 1"):
        loads('digraph { p -> p [label="0,1"]; p -> q [label=1]; q [shape=doublecircle] }')


@pytest.mark.parametrize(
    ("rest", "start"),
    [
        ('init [shape=point]; init -> a [label="start"]; a -> b; b -> a', "a"),
        ("a -> b; b -> b", "a"),
        ("b -> a; a -> b", "b"),
        ("a -> b; b -> a", "it could be b or a"),
        ("b -> b; a -> b", "cannot be reached from b"),
    ],
)
def test_an_accepting_state_that_is_declared_ahead_need_not_be_the_start(rest, start):
    text = (
        f"digraph {{ node [shape=doublecircle]; b; node [shape=circle]; edge [label=x]; {rest} }}"
    )
    if len(start) > 1:
        with pytest.raises(FormatError, match=start):
            loads(text)
    else:
        model = loads(text)
        assert (model.name(model.initial), model.alphabet) == (start, ("x",))


def test_the_start_is_the_marked_state_or_else_the_first():
    marked = loads(TIDY.replace("__start0 -> s0", "__start0 -> s1"))
    unmarked = loads('digraph { s7 -> s0 [label="a/1"] }')
    assert (marked.name(marked.initial), unmarked.name(unmarked.initial)) == ("s1", "s7")


def test_our_own_file_can_be_edited():
    text = dumps(Mealy([1, 2], [[0, None]], [[200, None]]))
    edited = loads(text.replace("__start0 [", 's0 -> s0 [label="2 / new"];\n__start0 ['))
    assert edited.run([1, 2]) == (200, "new")
    assert loads(text.replace('"1/200"]', '"1, 2/200"]')).run([1, 2]) == (200, 200)


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ('s0 -> s0 [label="a/1"]', "state s0 has two transitions on a: to s. and to s."),
        ("s1 -> s1", "s1 -> s1 has no label"),
        ("s1 -> s1 [label=b]", "has no output"),
        ("s0 [shape=doublecircle]", "the states have double circles"),
        ('s0 [label="0/x"]; s1 [label="1/y"]', "the states have outputs"),
        ("__start1 -> s1", "both s0 and s1"),
        ("s1 -> [", "line 6: a \\[ is never closed"),
        ("s1 -> s1 [label=1b]", "line 6: unexpected '1b'"),
        ('s1 -> {s0 s1} [label="b/1"]', "two transitions on b"),
        ('s1 -> s1 [label="b/1", dir=none]', "no arrow at either end"),
        ('s1 -> s1 [label="ε/1"]', "no steps on the empty word"),
        ('s1 -> s1 [label="/1"]', "no steps on the empty word"),
        ("querist=petri", "must be one of dfa, moore"),
        ("/* s1", "a comment is never closed"),
        ('} s1 -> s1 [label="b/0"]', "line 6: text follows the end"),
        ('s1 [label="', "never closed"),
    ],
)
def test_nothing_is_dropped_or_guessed(addition, message, tmp_path, capfd):
    (tmp_path / "m.dot").write_text("strict " + TIDY.replace("}", addition + "}"))
    with pytest.raises(FormatError, match=message):
        load(tmp_path / "m.dot")
    assert capfd.readouterr().err == ""


def test_files_named_in_the_graph_are_not_opened(capfd):
    # Graphviz would complain of the missing file if it looked.
    assert loads(TIDY.replace("}", 's0 [image="gone.png", shapefile="gone.png"] }')).equivalent(
        EXPECTED
    )
    assert capfd.readouterr().err == ""


def test_the_source_of_a_picture_is_not_taken_for_the_model():
    with pytest.raises(FormatError, match="source of a picture"):
        loads(EXPECTED.to_graphviz().source)


def test_a_small_file_cannot_ask_for_a_huge_table():
    edges = "".join(f"{n} -> {n + 1} [label=a{n}];" for n in range(7100))
    with pytest.raises(LimitError, match="50,000,000 transitions"):
        loads(f"digraph {{ querist=dfa; {edges} }}")


@needs_corpus
def test_every_file_of_the_corpus_loads_at_its_known_size():
    models = {
        path.relative_to(CORPUS).as_posix(): load(path)
        for path in CORPUS.glob("*/*.dot")
        if "flexfringe" not in path.name
    }
    with pytest.raises(FormatError, match="no state is accepting"):
        load(CORPUS / "dialects/flexfringe_simple1.dot")
    assert {m.kind for name, m in models.items() if name.startswith("stochastic")} == {"mdp"}
    with open(CORPUS / "reference.tsv") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            model = models[row["file"]]
            assert (len(model), len(model.alphabet)) == (int(row["states"]), int(row["inputs"]))
            assert model.is_complete
    assert models["dialects/OpenSSH_table.dot"].equivalent(models["protocols/ssh-OpenSSH.dot"])
    assert models["dialects/JSSE_1.8.0_25_server_regular.dot"].run(["ClientHelloRSA"]) == (
        "ServerHello / Certificate / ServerHelloDone",
    )
    assert models["tomita/tomita_2.dot"].accepts("1010")
