import pytest
from cli import querist_command

import querist

EVEN = "word,label\n,1\na,0\naa,1\naaa,0\naaaa,1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "even.csv").write_text(EVEN)


def test_a_model_is_written_and_scored(tmp_path):
    (tmp_path / "test.txt").write_text("+ a a a a a a\n+ a\n- b\n")
    status, out, _ = querist_command("infer", "even.csv", "-o", "m.json", "--test", "test.txt")
    assert status == 0
    assert "3 accepted, 2 rejected" in out
    assert "1 of 3 right" in out
    assert querist.load("m.json").equivalent(querist.DFA("a", [[1], [0]], [0]))


def test_translations_and_words_alone(tmp_path):
    (tmp_path / "twice.csv").write_text("input,output\nε,ε\na,xx\naa,xxxx\n")
    (tmp_path / "coin.csv").write_text("word,count\nh,500\nt,500\n")
    assert (
        "3 of 3" in querist_command("infer", "twice.csv", "-o", "t.json", "--test", "twice.csv").out
    )
    assert querist.load("t.json").translate("aaa") == "xxxxxx"
    out = querist_command("infer", "coin.csv", "--alpha", "0.01", "--test", "coin.csv").out
    assert "perplexity 1.4142" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "cannot read absent.csv"),
        (["even.csv", "-l", "kv"], "does not learn from samples"),
        (["even.csv", "--alpha", "0.1"], "is for alergia"),
        (["even.csv", "--format", "xml"], "the format is one of"),
        (["even.csv", "-o", "missing/m.json"], "no folder"),
    ],
)
def test_bad_input_is_one_line(arguments, message):
    status, out, err = querist_command("infer", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_large_counts_are_scored_without_being_spelled_out(tmp_path):
    (tmp_path / "coin.csv").write_text("word,count\nh,5.000E+11\nt,500000000000\n")
    out = querist_command("infer", "coin.csv", "--test", "coin.csv").out
    assert "perplexity 1.4142 per symbol on 1,000,000,000,000 words" in out


def test_a_log_gives_a_mealy_machine_and_a_picture_with_counts(tmp_path):
    (tmp_path / "log.csv").write_text("user,input,output\n1,a,x\n2,a,x\n1,a,y\n1,a,x\n2,a,y\n")
    arguments = "--column", "case=user", "-o", "m.json", "-o", "m.svg", "--test", "log.csv"
    status, out, _ = querist_command("infer", "log.csv", *arguments)
    assert status == 0
    assert "2 sessions, 5 steps" in out
    assert "case=user, input=input, output=output; steps in the order of the file" in out
    assert "2 of 2 right" in out
    assert querist.load("m.json").run("aaaa") == tuple("xyxy")
    assert "×3" in (tmp_path / "m.svg").read_text()


def test_a_log_that_contradicts_itself_names_the_learners_for_it(tmp_path):
    rows = "".join(f"{n},flip,{'ht'[n % 2]}\n{n},stop,ok\n" for n in range(40))
    (tmp_path / "log.csv").write_text("case,input,output\n" + rows)
    status, _, err = querist_command("infer", "log.csv")
    assert status == 2
    assert "flip stop" not in err
    assert "flip gives h in session 0 but t in session 1" in err
    out = querist_command("infer", "log.csv", "-l", "ioalergia", "--test", "log.csv").out
    assert "40 of 40 sessions possible; perplexity 1.4142" in out


def test_overruled_words_are_listed(tmp_path):
    rows = "".join(f"{'a' * n},{(n % 2 == 0) != (n == 21)}\n" for n in range(60))
    (tmp_path / "noisy.csv").write_text("word,label\n" + rows)
    assert "2 states explains all but 1 label" in querist_command("infer", "noisy.csv").out
    out = querist_command("infer", "noisy.csv", "-l", "tolerant").out
    assert f"{' '.join('a' * 21)}: yes in the file, no in the model" in out
