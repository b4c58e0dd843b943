"""Word files, tidy and as people save them."""

import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from querist import UNKNOWN, FormatError, LimitError, QueristError
from querist.automata.samples import parse_sample, read_sample
from querist.automata.samples.reader import FORMATS

CORPUS = Path(__file__).parents[4] / "shared" / "corpus" / "samples"
LABELLED = {(): True, ("0", "1"): False, ("1", "1", "0"): True}


@pytest.mark.parametrize(
    "text",
    [
        "3 2\n1 0\n0 2 0 1\n1 3 1 1 0\n",
        "\ufeffProblem A\r\n\r\n3  2 \r\n# note\r\n1\t0\r\n\r\n0 2 0 1 \r\n1 3 1 1 0",
        "+ \n- 0 1\n+ 1 1 0\n",
        "training words\r+\r\r-\t0 1\r+ 1 1 0",
        "word,label\n,1\n01,0\n110,1\n",
        'Export; May\n\nID;" Label ";WORD;\n1;TRUE;ε;\n;;;\n2;False; 01 ;\n3;yes;110;\n',
        "Sample of one word\nsequence\tclass\n\t+\n0 1\t-\n1 1 0\t+\n",
        "input,output\n,accept\n01,reject\ninput,output\n110,accept\n",
        "word,label\n,1E+00\n01,0.00\n110,+1\n",
        "word|label\n|1.0\n01|-1\n110|1.0\n",
        ",true\n01,false\n110,true\n",
        "id,word,is_ok\n7,,y\n8,01,n\n9,110,y\n",
        '{"word":"","ok":true}\n{"word":"01","ok":false}\n{"word":"110","ok":true}',
        "1;\n0;01\n1;110\n",
        '{"word": "", "label": true}\n\n{"Label":0,"Word":["0","1"]}\n{"word":"110","label":"+"}',
        '["", true]\n["01", false]\n[["1", "1", "0"], true]\n',
    ],
)
def test_every_spelling_gives_the_same_sample(text, tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes(text.encode())
    sample = read_sample(path)
    assert dict(sample) == LABELLED
    assert sample.is_boolean
    assert sample.alphabet == ("0", "1")


@pytest.mark.parametrize(
    "text",
    [
        "3 2\n2 0 1\n0\n2 0 1\n",
        'word\n01\n""\n\n01\n',
        "01\nλ\n01\n",
        "word,count\n01,2\n,1\n",
        '[]\n"01"\n["0", "1"]\n',
    ],
)
def test_words_alone_keep_their_repetitions(text):
    sample = parse_sample(text)
    assert (sample.counts, sample.answers) == ({(0, 1): 2, (): 1}, {})


def test_a_word_that_could_name_a_column_stays_a_word():
    assert len(parse_sample("one\ntext\ntwo")) == 3
    assert len(parse_sample("word\none\nword")) == 2
    assert len(parse_sample("text,1\none,0").answers) == 2


def test_an_empty_word_under_the_header_is_no_row_of_units():
    assert dict(parse_sample("word,label\n,-\na,+"))[()] is False
    assert dict(parse_sample("word,label\n,0\na,1"))[()] is False
    assert dict(parse_sample("word,label\nε,red\na,blue"))[()] == "red"
    assert dict(parse_sample("input,output\n,xy\na,xyz"))[()] == ("x", "y")


def test_unusual_content_is_kept():
    long = ("a:b/c",) * 3000
    assert dict(parse_sample(f"2 1\n1 3000 {' '.join(long)}\n-1 0")) == {long: True, (): UNKNOWN}
    assert parse_sample("1 12\n2 10 2").alphabet == tuple(map(str, range(12)))
    assert dict(parse_sample("2 1\n2 1 a\n0 0")) == {("a",): "2", (): "0"}
    assert dict(parse_sample("word,label\na,-1\nb,0")) == {("a",): "-1", ("b",): "0"}
    assert dict(parse_sample("word,label\na,NaN\nb,0")) == {("a",): UNKNOWN, ("b",): False}
    assert len(parse_sample('{"word": [1, true, "1"]}').alphabet) == 3
    assert dict(parse_sample("input,output\na,xy\nb,")) == {("a",): ("x", "y"), ("b",): ()}
    assert dict(parse_sample("word\n a b", symbols="characters")) == {tuple(" a b"): UNKNOWN}
    assert dict(parse_sample("word\nopen", symbols="spaces")) == {("open",): UNKNOWN}
    assert dict(parse_sample("word\nopen read\nopen")).keys() == {("open", "read"), ("open",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("+ a\n\n- b\n- a\n", "accepted on line 1 but rejected on line 4"),
        ("3 1\n-1 1 a\n0 1 a\n1 1 a", "rejected on line 3 but accepted on line 4"),
        ("input,output\na,x\na,y", "translated to x on line 2 but translated to y on line 3"),
        ('["a", 1]\n["a", 0]', "line 1 .* line 2"),
        ("3 2\n1 1 0\n0 2 1\n1 1 1", "line 3: the length is 2 but 1 symbols follow"),
        ("3 2\n1 1 0", "promises 3 words but there are 1"),
        ("1 1\n1 2 a b", "promises 1 symbols but the words have 2"),
        ("1 2\n1 0", "fits both"),
        ("+ a\nb c", "line 2 must start with"),
        ("0,1\n1,1", "which column"),
        ("word,label\na,1,b", "line 2 has 3 cells"),
        ("word,label\na", "line 2 has only 1"),
        ('word,label\n"a,1\nb,0', "line 2 is not valid CSV"),
        ("word,input\na,b", "both word and input"),
        ("word,count\na,1.5", "line 2: a count"),
        ("word\n" + "\n".join(f"a {n}{n * 7}" for n in range(30)), "spaces"),
        ('{"word": "a"}\n{"word": }', "line 2: not valid JSON"),
        ('{"label": 1}', 'no key "word"'),
        ('{"word": 101}', "a string or an array"),
        ("\n\n", "no words"),
        ("word,label\na,true\nb,ture\nc,false", "line 3: 'ture' is the only label"),
        ("word,label\na,1\nb,1\nTotal,2", "line 4 looks like a total"),
        ("id,word,count\n1,a,1\n2,b,1\nTotal,,2", "line 4 looks like a total"),
        ("word,label\n,-\na,1\nb,0", "line 2 looks like a row of units"),
        ("word,label\n(text),(0/1 flag)\na,x\nb,y", "line 2 looks like a row of units"),
        ("word,label\n,kind\na,red\nb,blue", "line 2 looks like a row of units"),
        ("input,output\n[-],[bits]\na,xx\nb,y", "line 2 looks like a row of units"),
        ("word,lable\na,good\nb,bad\naa,good\nbb,bad", "'lable' may hold labels"),
        ("word,count\n,1\n,2", "column of words is empty"),
        ("label\n1\n0", "no column of words"),
        ("word\nab\nba\naab\nx y z w v", "spaces"),
        ('[\n{"word": "a"}\n]', "one JSON array"),
        ("word\nab\nba\naab\na b", "spaces"),
        ('[["a", true], ["b", false]]', "one JSON array"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(FormatError, match=message):
        parse_sample(text)


@pytest.mark.parametrize(
    "text",
    ["+ " + "a " * 1_000_001, "1 999999999999\n0", "[" * 100_000],
    ids=["word", "size", "nest"],
)
def test_limits(text):
    with pytest.raises(LimitError):
        parse_sample(text)


PIECES = [
    "\n",
    "\n",
    " ",
    " ",
    ",",
    ";",
    '"',
    "0",
    "1",
    "2",
    "-1",
    "+",
    "-",
    "a",
    "²",
    "\0",
    "[",
    "]",
]
PIECES += ["word", "label", "output", "count", '{"word":', ',"label":', ',"output":', "}", "null"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text())
def test_any_text_gives_a_sample_or_one_of_our_errors(text):
    for format in (None, *FORMATS):
        with contextlib.suppress(QueristError):
            assert len(parse_sample(text, format)) > 0


@pytest.mark.skipif(not CORPUS.exists(), reason="the public samples are not beside the checkout")
def test_the_public_samples_are_read_whole():
    for path in CORPUS.iterdir():
        lines = [line for line in path.read_text().splitlines() if line.strip()]
        assert len(read_sample(path)) == len(lines) - (path.suffix == ".a")


@pytest.mark.parametrize(
    "text",
    ["2 2:1\n1 2 a:0.5 b:1.5\n0 1 a:2", "2:1 2:x/1\n1:7 2 a:0.5/x b/y\n0:3 1:9 a:2"],
)
def test_flexfringe_attributes_are_no_symbols(text):
    assert dict(parse_sample(text)) == {("a", "b"): True, ("a",): False}


def test_a_numeric_header_is_never_a_word():
    with pytest.raises(FormatError, match="line 1 is all numbers"):
        parse_sample("2 2 1\n1 2 a b\n0 1 a")


@pytest.mark.parametrize("typos", [["yse", "on"], ["yess"] * 9, ["x", "x"]])
def test_mistyped_labels_are_no_classes(typos):
    labels = [*typos, *["yes", "no"] * 24]
    with pytest.raises(FormatError, match=f"line 2: '{typos[0]}' is one of {len(typos)} labels"):
        parse_sample("word,label\n" + "\n".join(f"{n:b},{a}" for n, a in enumerate(labels)))


def test_a_third_class_is_no_typo_but_a_letter_for_a_digit_is():
    labels = ["yes", "no", "maybe"] * 5
    sample = parse_sample("word,label\n" + "\n".join(f"{n:b},{a}" for n, a in enumerate(labels)))
    assert set(sample.answers.values()) == {"yes", "no", "maybe"}
    with pytest.raises(FormatError, match="line 4: 'O' is the only label"):
        parse_sample("3 2\n1 1 a\n0 1 b\nO 2 a b")


def test_a_word_in_csv_may_be_as_long_as_any():
    assert dict(parse_sample("word,label\n" + "a" * 200_000 + ",1")) == {("a",) * 200_000: True}
