import csv
import os
from pathlib import Path

import pytest

import querist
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
        ('p -> q [label="0,1"]; p -> p [label=1]', ("0,1", "1")),
        ('p -> q [label="f(a,b)"]; q -> q [label="g(a,b)"]', ("f(a,b)", "g(a,b)")),
        ('p -> q [label="a/0"]; p -> p [label="a/1"]', ("a/0", "a/1")),
        ('p -> q [label="a&#47;0"]', ("a/0",)),
        ('q -> p [label="GET /z"]; p -> q [label="GET /a"]', ("GET /z", "GET /a")),
    ],
)
def test_dfa_labels(edges, alphabet):
    model = loads(f"digraph {{ p; q [shape=doublecircle]; {edges} }}")
    assert isinstance(model, DFA)
    assert model.alphabet == alphabet


def test_the_start_is_the_marked_state_or_else_the_first():
    marked = loads(TIDY.replace("__start0 -> s0", "__start0 -> s1"))
    unmarked = loads('digraph { s7 -> s0 [label="a/1"] }')
    assert (marked.name(marked.initial), unmarked.name(unmarked.initial)) == ("s1", "s7")


def test_our_own_file_can_be_edited():
    text = dumps(Mealy([1, 2], [[0, None]], [[200, None]]))
    edited = loads(text.replace("__start0 [", 's0 -> s0 [label="2 / new"];\n__start0 ['))
    assert edited.run([1, 2]) == (200, "new")


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ('s0 -> s0 [label="a/1"]', "state s0 has two transitions on a: to s. and to s."),
        ('s0 -> s1 [label="a/2"]', "with outputs 1 and 2"),
        ("s1 -> s1", "s1 -> s1 has no label"),
        ("s1 -> s1 [label=b]", "has no output"),
        ("s0 [shape=doublecircle]", "the states have double circles"),
        ('s0 [label="0/x"]; s1 [label="1/y"]', "the states have outputs"),
        ("__start1 -> s1", "both s0 and s1"),
        ("s1 -> [", "syntax error in line 6"),
        ("s1 -> s1 [label=1b]", "badly delimited number"),
        ("s1 -> {s0 s1}", "line 6: an edge leads to a group"),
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
        loads(f"digraph {{ {edges} }}")


@needs_corpus
def test_every_file_of_the_corpus_loads_at_its_known_size():
    models = {path.relative_to(CORPUS).as_posix(): load(path) for path in CORPUS.glob("*/*.dot")}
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


def test_bad_files_leave_no_descriptor_open(tmp_path):
    (tmp_path / "bad.dot").write_text("digraph {")
    before = len(os.listdir("/dev/fd"))
    for _ in range(20):
        with pytest.raises(querist.FormatError, match="not valid DOT"):
            querist.load(tmp_path / "bad.dot")
    assert len(os.listdir("/dev/fd")) < before + 10
