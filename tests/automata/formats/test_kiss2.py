import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import querist
from querist import FormatError, LimitError, QueristError
from querist.automata.formats.kiss2 import loads

CORPUS = Path(__file__).parents[4] / "shared" / "corpus" / "kiss2"
LATCH = ".i 2\n.o 2\n.p 4\n.s 2\n.r off\n0- on on 1-\n1- * off 00\n01 off on 11\n00 on * -0\n.e\n"


def test_cubes_are_spelled_out_and_overlapping_rows_combine():
    machine = loads(LATCH)
    assert machine.alphabet == ("00", "01", "10", "11")
    assert machine.name(machine.initial) == "off"
    assert machine.run(["01", "01", "00", "10", "11"]) == ("11", "1-", "10", "00", "00")
    with pytest.raises(QueristError, match="no transition on 00"):
        machine.run(["00"])


def test_a_step_to_any_state_keeps_its_output():
    machine = loads(".s 1\n0 a * 1\n1 a \\ # continued\n  a 0")
    assert machine.run("110") == ("0", "0", "1")
    with pytest.raises(QueristError, match=r"state \* has no transition"):
        machine.run("00")
    assert len(loads("0 a * -\n1 a a 0")) == 1


def test_an_untidy_file_gives_the_same_machine(tmp_path):
    untidy = "\ufeffA latch\n\n" + LATCH.replace(" ", " \t").replace(".i", ".I") + "junk"
    (tmp_path / "latch.KISS2").write_bytes(untidy.replace("\n", " # note\r\n").encode())
    assert querist.load(tmp_path / "latch.KISS2").equivalent(loads(LATCH))


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("- a a 0\n1 a b 0", FormatError, "lines 1 and 2 disagree"),
        ("- a a 0\n1 a a 1", FormatError, "lines 1 and 2 disagree"),
        (".i 2\n1 a a 0", FormatError, "line 2: 1 is not 2 of"),
        (".p 2\n1 a a 0", FormatError, "promises 2 rows"),
        (".s 2\n1 a a 0", FormatError, "promises 2 states"),
        (".r b\n1 a a 0", FormatError, "reset state b"),
        (".i 1\n1 a a", FormatError, "line 2 must have"),
        ("", FormatError, "no transitions"),
        ("-" * 40 + " a a 0", LimitError, "40 input bits"),
        (("-" * 16 + " a a 0\n") * 100, LimitError, "expands past"),
    ],
    ids=range(10),
)
def test_errors_name_the_cause(text, error, message):
    with pytest.raises(error, match=message):
        loads(text)


FIELD = st.sampled_from(["0", "1", "-", "0-", "a", "b", "*", ".i", ".o", ".r", ".p", "2", "#", ""])
ROWS = st.lists(st.lists(FIELD, min_size=2, max_size=4).map(" ".join), max_size=5).map("\n".join)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(ROWS | st.text())
def test_any_text_gives_a_machine_or_one_of_our_errors(text):
    with contextlib.suppress(QueristError):
        assert len(loads(text)) > 0


@pytest.mark.skipif(not CORPUS.exists(), reason="the public circuits are not beside the checkout")
def test_the_public_circuits_have_their_stated_sizes():
    for path in CORPUS.iterdir():
        stated = dict(
            line.split() for line in path.read_text().split("\n") if len(line.split()) == 2
        )
        machine = querist.load(path)
        assert (len(machine), len(machine.alphabet)) == (int(stated[".s"]), 2 ** int(stated[".i"]))
