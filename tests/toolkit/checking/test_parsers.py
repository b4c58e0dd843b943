import re

import pytest

import querist
from querist import TEXT, Parser
from querist.automata.languages import NestedAutomaton

INTEGER = querist.regex_dfa(r"[+-]?[0-9]+", TEXT)
LISTS = NestedAutomaton.from_edges(
    [(0, "x", 1), (1, ",", 0)],
    calls=[(0, "(", 0, 0)],
    returns=[(1, ")", 0, 1)],
    initial=0,
    accepting=[1],
)


def lists(word, deepest=1000):
    for _ in range(deepest):
        word, count = re.subn(r"\(x(,x)*\)", "x", word)
        if not count:
            break
    return bool(re.fullmatch("x(,x)*", word))


def test_diff_gives_a_short_word_for_each_cause_on_either_side(tmp_path):
    other = querist.regex_dfa(r"-?\d+(\.0)?", TEXT)
    found = querist.diff(INTEGER, other)
    words = ["".join(cause.witness.word) for cause in found.causes]
    assert all(INTEGER.accepts(word) != other.accepts(word) for word in words)
    assert {"\u0660", "+0", "0.0"} <= set(words)
    assert "Only A accepts '+0'." in found.text()
    querist.save(found.diagram(), tmp_path / "diff.svg")
    querist.report(found, tmp_path / "diff.html")
    assert querist.diff(other, other.minimize()).equivalent


def test_diff_of_a_nested_model_and_a_dfa():
    flat = querist.regex_dfa(r"(x|\(x(,x)*\))(,(x|\(x(,x)*\)))*", "x,()")
    assert "".join(querist.diff(flat, LISTS).causes[0].witness.word) == "((x))"


def test_a_system_is_checked_against_a_model_of_text():
    assert querist.check(INTEGER, lambda text: bool(re.fullmatch("[+-]?[0-9]+", text)))
    one_more = querist.check(INTEGER, lambda text: bool(re.fullmatch("[~+-]?[0-9]+", text)))
    assert re.fullmatch(r"~\d", "".join(one_more.mismatch.word))
    assert querist.check(INTEGER, Parser(int)).failed
    cut_short = querist.check(INTEGER, INTEGER.accepts, max_queries=5)
    assert not cut_short.passed
    assert not cut_short.failed


def test_a_system_is_checked_against_a_nested_model():
    assert querist.check(LISTS, lists, effort=0.2)
    outcome = querist.check(LISTS, lambda word: lists(word, deepest=20), effort=0.2)
    assert "".join(outcome.mismatch.word) == "(" * 21 + "x" + ")" * 21


def test_properties_speak_of_accepted_words():
    assert querist.check(INTEGER, never=r"\s", always=r".?\d+")
    assert querist.check(LISTS, never=r"\(\)|^,")
    outcome = querist.check(INTEGER, INTEGER.accepts, never="(?i)^-0", effort=0.1)
    [violation] = outcome.verdicts[0].violations
    assert ("".join(violation.trace.word), violation.confirmed) == ("-0", True)
    with pytest.raises(querist.UsageError, match="no temporal formula"):
        querist.check(LISTS, ltl="G x")
