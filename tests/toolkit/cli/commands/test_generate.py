import json
import re

import lark
from cli import querist_command

import querist

LINES = r"\w+(\n\w+)*"


def saved(tmp_path, pattern=LINES):
    return querist.save(querist.regex_dfa(pattern, querist.TEXT), tmp_path / "model.json")


def test_printed_words_fill_one_line_each(tmp_path):
    status, out, _ = querist_command("generate", saved(tmp_path), "-n", 50)
    assert (status, len(set(out.splitlines()))) == (0, 50)
    assert all(re.fullmatch(LINES, line) for line in out.splitlines())
    _, out, _ = querist_command("generate", saved(tmp_path), "-n", 50, "--rejected")
    assert len(out.splitlines()) == 50
    assert not any(re.fullmatch(LINES, line) for line in out.splitlines())


def test_json_and_folders_hold_any_word(tmp_path):
    _, out, _ = querist_command("generate", saved(tmp_path), "-n", 20, "--json")
    words = set(map(json.loads, out.splitlines()))
    assert any("\n" in word for word in words)
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    (corpus / "mine").write_text("kept")
    querist_command("generate", saved(tmp_path), "-n", 20, "-o", corpus)
    assert {file.read_bytes().decode() for file in corpus.iterdir()} == words | {"kept"}


def test_too_few_words_and_other_models_are_named(tmp_path):
    assert "only 2 words" in querist_command("generate", saved(tmp_path, "a|b"), "-n", 5).err
    path = querist.save(querist.random_mealy(2, "a", "xy"), tmp_path / "mealy.json")
    status, _, err = querist_command("generate", path)
    assert status == 2
    assert "is a Mealy" in err


def test_render_prints_the_pattern(tmp_path):
    assert querist_command("render", saved(tmp_path, r"\d+-"), "--regex").out == "\\d+-\n"


def test_infer_takes_brackets_and_writes_a_grammar(tmp_path):
    good, bad = ["x", "(x)", "((x))", "(((x)))"], ["xx", "()", "(x)x", "x(x)", "(xx)", "(x)()", ""]
    rows = [f"{word},{word in good}" for word in good + bad]
    (tmp_path / "words.csv").write_text("\n".join(["word,label", *rows]))
    grammar = tmp_path / "found.lark"
    status, *_ = querist_command("infer", tmp_path / "words.csv", "--brackets", "()", "-o", grammar)
    assert status == 0
    lark.Lark(grammar.read_text()).parse("(" * 9 + "x" + ")" * 9)
